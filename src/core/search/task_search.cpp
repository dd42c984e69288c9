#include "core/search/task_search.h"

#include <algorithm>
#include <cmath>

#include "core/search/select.h"

namespace banditclust {
namespace {

constexpr int kRevision = 1;
constexpr double kFirstWidth = 8;
constexpr double kMaxWidth = 1e20;  // enough to fill every rung

}  // namespace

// With `ranked` off, only the arms that beat the goal's gap are looked at.
TaskSearch::Survey TaskSearch::survey(const TaskGoal& goal, bool ranked, const Context& context,
                                      const Tuning& tuning) const {
  const Noise& noise = context.noise;
  Survey found;
  if (ranked) found.candidates.resize(arms_.size());
  double lead_floor = goal.gap;
  for (Index place = 0; place < size_of(arms_); ++place) {
    const auto& [task, first, second] = arms_[place];
    const double price = context.prices[task];
    const double gap = context.prices.worth(noise.gap(first, second), task);
    if ((!ranked && gap <= goal.gap) || !goal.useful(task)) continue;
    found.usable += price;
    if (first.count <= 0 || second.count <= 0) {
      found.unseen.push_back(place);
      continue;
    }
    const double variance = (first.count + second.count) / (first.count * second.count);
    const double error = std::sqrt(variance / price);
    const bool trails = gap + tuning.task_out * error < goal.gap;
    if (ranked)
      found.candidates[place] = {std::max(1.0, arms_[place].draws() / noise.least_draws()),
                                 trails ? kWorst : gap};
    if (gap - tuning.task_follow_up * error > goal.gap) found.promising.push_back(place);
    // With no gap to beat, any task may lead by noise alone, so a wider margin is asked.
    const double doubt = tuning.task_lead + (goal.gap > 0 ? 0 : 1);
    if (gap - doubt * error > lead_floor) {
      lead_floor = gap - doubt * error;
      found.lead = {task, (gap - error) * std::sqrt(price), {kNone, kNone}};
    }
  }
  return found;
}

std::optional<Lead> TaskSearch::propose(Batch& batch, const TaskGoal& goal, const Context& context,
                                        const Tuning& tuning) {
  asked_.clear();
  // Near the end of the allowance, what is left would buy rounds too small to change anything.
  const bool allowed = goal.spent < tuning.task_fill * goal.allowance;
  const Survey found = survey(goal, allowed, context, tuning);
  if (found.lead.task != kNone) return found.lead;

  const auto ask_again = [&](const std::vector<Index>& places) {
    for (const Index place : places) ask(batch, place, arms_[place].draws(), goal);
  };
  if (!allowed) {
    // A promising task is followed up a little past the allowance.
    if (goal.spent < 2 * goal.allowance) ask_again(found.promising);
    return std::nullopt;
  }
  ask_again(found.unseen);
  const Index tasks = context.cells.tasks();
  const auto hopeless = [](const Candidate& candidate) {
    return candidate.draws == 0 || candidate.score == kWorst;
  };
  while (width_ < kMaxWidth) {
    // Widening the ladder by one task costs about 6 queries over all its rungs, so `room` is the
    // widening that the rest of the allowance pays for.
    const double room =
        std::max(1.0, (goal.allowance - goal.spent) / (6 * context.noise.least_draws()));
    const double step = std::max(kFirstWidth, width_ * (tuning.task_growth - 1));
    width_ += batch.empty() && tasks_.done(tasks) ? step : std::min(step, room);
    std::vector<Index> promoted = promotions(found.candidates, width_, tuning.task_quota);
    promoted.insert(promoted.end(), found.promising.begin(), found.promising.end());
    std::sort(promoted.begin(), promoted.end());
    promoted.erase(std::unique(promoted.begin(), promoted.end()), promoted.end());
    ask_again(promoted);
    if (found.usable < width_) widen(batch, found.usable, goal, context);
    if (!batch.empty()) break;
    if (tasks_.done(tasks) &&
        std::all_of(found.candidates.begin(), found.candidates.end(), hopeless))
      break;
  }
  return std::nullopt;
}

void TaskSearch::widen(Batch& batch, double usable, const TaskGoal& goal, const Context& context) {
  const Index tasks = context.cells.tasks();
  const std::vector<Index>& likely = context.likely_tasks;
  const Prices& prices = context.prices;
  if (tasks_.taken == 0) tasks_.begin(tasks, context.random);
  const auto next = [&] {
    return prices.vary() ? prices.ascending()[tasks_.taken++] : tasks_.next(tasks);
  };
  do {
    if (tasks_.done(tasks)) return;
    const bool advised = arms_.size() < likely.size();
    const Index task = advised ? likely[arms_.size()] : next();
    if (!advised && std::find(likely.begin(), likely.end(), task) != likely.end()) continue;
    arms_.push_back({task, {}, {}});
    if (!goal.useful(task)) continue;
    ask(batch, size_of(arms_) - 1, context.noise.least_draws(), goal);
    usable += prices[task];
  } while (usable < width_ || batch.empty());
}

void TaskSearch::ask(Batch& batch, Index arm, double draws, const TaskGoal& goal) {
  const Index task = arms_[arm].task;
  batch.push_back({goal.expert(0, task), task, whole_draws(draws)});
  batch.push_back({goal.expert(1, task), task, whole_draws(draws)});
  asked_.push_back(arm);
}

void TaskSearch::absorb(const Answers& answers) {
  if (2 * asked_.size() != answers.size())
    return;  // asked by another release, whose arms were dropped
  for (std::size_t pair = 0; pair < asked_.size(); ++pair) {
    arms_[asked_[pair]].first.add(answers[2 * pair]);
    arms_[asked_[pair]].second.add(answers[2 * pair + 1]);
  }
  asked_.clear();
}

void TaskSearch::persist(const Archive& archive, Index tasks) {
  if (!archive.same_revision(kRevision)) return;
  archive.length("task", arms_);
  archive.field("task", arms_, &Arm::task, below(tasks));
  archive.scope("first").tallies(arms_, &Arm::first);
  archive.scope("second").tallies(arms_, &Arm::second);
  archive.list("asked", asked_, below(size_of(arms_)));
  tasks_.persist(archive.scope("tasks"));
  archive.value("width", width_, {0});
}

}  // namespace banditclust
