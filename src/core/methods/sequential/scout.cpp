#include "core/methods/sequential/scout.h"

#include <algorithm>
#include <cmath>

#include "core/methods/select.h"

namespace banditclust {
namespace {

constexpr int kRevision = 1;
constexpr double kFirstWidth = 8;
constexpr double kMaxWidth = 1e20;  // enough to fill every rung

}  // namespace

std::optional<Lead> Scout::propose(Batch& batch, const Brief& brief, const Roster& roster,
                                   const Context& context, const Tuning& tuning) {
  asked_.clear();
  std::vector<Climber> climbers(arms_.size());
  std::vector<Index> hot;
  std::vector<Index> unseen;
  Lead lead;
  double lead_floor = brief.gap;
  double usable = 0;
  for (Index place = 0; place < size_of(arms_); ++place) {
    const auto& [task, first, second] = arms_[place];
    if (!brief.useful(task)) continue;
    ++usable;
    if (first.count <= 0 || second.count <= 0) {
      unseen.push_back(place);
      continue;
    }
    const double gap = std::abs(first.mean - second.mean);
    const double variance = 1 / first.count + 1 / second.count;
    const double error = std::sqrt(variance + brief.gap_variance);
    const bool trails = gap + tuning.scout_out * error < brief.gap;
    climbers[place] = {std::min(first.count, second.count), trails ? kWorst : gap};
    if (gap - tuning.scout_hot * error > brief.gap) hot.push_back(place);
    // With no gap to beat, every task that is mere noise is a rival.
    const double doubt = tuning.scout_lead + (brief.gap > 0 ? 0 : 1);
    if (gap - doubt * error > lead_floor) {
      lead_floor = gap - doubt * error;
      lead = {task, gap - std::sqrt(variance), {kNone, kNone}};
    }
  }
  // Failed attempts count as spent, so this also bounds their number.
  if (lead.task != kNone && tuning.scout_share * spent_ < brief.allowance) return lead;

  const auto ask_again = [&](const std::vector<Index>& places) {
    for (const Index place : places)
      ask(batch, place, climbers[place].draws, roster, context.cells);
  };
  if (spent_ >= brief.allowance) {
    // A promising task is followed up a little past the allowance.
    if (spent_ < 2 * brief.allowance) ask_again(hot);
    return std::nullopt;
  }
  ask_again(unseen);
  const Index tasks = context.cells.tasks();
  while (width_ < kMaxWidth) {
    // A ladder of width w has cost about 6 w, so the last step is cut to the allowance.
    const double room = std::max(1.0, (brief.allowance - spent_) / 6);
    const double step = std::max(kFirstWidth, width_ * (tuning.scout_growth - 1));
    width_ += batch.empty() && asked_.empty() && tasks_.done(tasks) ? step : std::min(step, room);
    std::vector<Index> promoted = promotions(climbers, width_, tuning.scout_quota);
    promoted.insert(promoted.end(), hot.begin(), hot.end());
    std::sort(promoted.begin(), promoted.end());
    promoted.erase(std::unique(promoted.begin(), promoted.end()), promoted.end());
    ask_again(promoted);
    if (usable < width_) widen(batch, brief, roster, context);
    const bool hopeless = std::all_of(climbers.begin(), climbers.end(), [](const Climber& climber) {
      return climber.draws == 0 || climber.score == kWorst;
    });
    if (!batch.empty() || (hopeless && tasks_.done(tasks))) break;
  }
  return std::nullopt;
}

void Scout::widen(Batch& batch, const Brief& brief, const Roster& roster, const Context& context) {
  const Index tasks = context.cells.tasks();
  if (tasks_.taken == 0) tasks_.begin(tasks, context.random);
  double usable = 0;
  for (const Arm& arm : arms_) usable += brief.useful(arm.task) ? 1 : 0;
  do {
    if (tasks_.done(tasks)) return;
    arms_.push_back({tasks_.next(tasks), {}, {}});
    const Index task = arms_.back().task;
    if (!brief.useful(task)) continue;
    ask(batch, size_of(arms_) - 1, 1, roster, context.cells);
    ++usable;
  } while (usable < width_ || batch.empty());
}

void Scout::ask(Batch& batch, Index arm, double draws, const Roster& roster, const Cells& cells) {
  const Index task = arms_[arm].task;
  batch.push_back({roster.speaker(0, task, cells), task, whole_draws(draws)});
  batch.push_back({roster.speaker(1, task, cells), task, whole_draws(draws)});
  asked_.push_back(arm);
}

void Scout::absorb(const Batch& batch, const Answers& answers) {
  for (const Request& request : batch) spent_ += static_cast<double>(request.count);
  if (2 * asked_.size() != answers.size()) return;  // another revision asked
  for (std::size_t pair = 0; pair < asked_.size(); ++pair) {
    arms_[asked_[pair]].first.add(answers[2 * pair]);
    arms_[asked_[pair]].second.add(answers[2 * pair + 1]);
  }
  asked_.clear();
}

void Scout::take_back(const Attempt& attempt) {
  spent_ += attempt.sides[0].pool.count + attempt.sides[1].pool.count;
  for (Arm& arm : arms_) {
    if (arm.task != attempt.task) continue;
    arm.first.add(attempt.sides[0].pool);
    arm.second.add(attempt.sides[1].pool);
  }
}

void Scout::persist(const Archive& archive, Index tasks) {
  archive.value("spent", spent_, kCounts);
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
