#include "core/methods/nearest/claims.h"

#include <cmath>

namespace banditclust {
namespace {

// How a tolerance shares an expert's level among the kinds of claim. The proof rests on their
// adding up to 1. Every honest expert needs a match, so that has most.
struct Shares {
  double nearer;
  double match;
  double mismatch;
  double diversion;
  double other_limits;  // from above, on the excess for a group that is not the expert's label
};
constexpr Shares kRelativeShares{0.05, 0.74, 0.15, 0.05, 0.01};
constexpr Shares kAbsoluteShares{0.1, 0.8, 0.1, 0, 0};

// The least term of a diversion is minus this.
constexpr double kDiversionBound = 1.5;
// No absolute excess is below minus this.
constexpr double kLeastExcess = 0.75;
// Limits stop at so many cells that were never asked, since the later ones could only lose.
constexpr int kMostUnread = 30;

}  // namespace

std::vector<Index> all_of(const Exemplars& groups) {
  std::vector<Index> all;
  for (const auto& members : groups) all.insert(all.end(), members.begin(), members.end());
  std::sort(all.begin(), all.end());
  return all;
}

std::vector<Centre> centres_on(Index task, const Exemplars& groups, const FirstAnswers& answers) {
  std::vector<Centre> centres;
  for (const std::vector<Index>& members : groups) {
    std::vector<double> given;
    for (const Index expert : members) {
      const Entry* cell = answers.find(expert, task);
      if (cell != nullptr) given.push_back(cell->value);
      cell = answers.wants_twice(expert) ? answers.find_second(expert, task) : nullptr;
      if (cell != nullptr) given.push_back(cell->value);
    }
    if (given.empty()) return {};
    centres.emplace_back(std::move(given), answers.is_categorical(task));
  }
  return centres;
}

Claims::Claims(const Exemplars& exemplars, const FirstAnswers& answers, Rules rules, Index tasks)
    : exemplars_(exemplars),
      all_(all_of(exemplars)),
      answers_(answers),
      rules_(rules),
      tasks_(tasks) {
  for (const Index expert : all_) answers_a_task_ += answers.wants_twice(expert) ? 2 : 1;
}

std::vector<Index> Claims::centred_tasks() const {
  std::vector<Index> tasks;
  std::unordered_set<Index> taken;
  for (const TaskDraws::Draw& draw : draws_) {
    if (!centres_.at(draw.task).centres.empty() && taken.insert(draw.task).second)
      tasks.push_back(draw.task);
  }
  return tasks;
}

// Unless every group has an answer, any exemplar's cell may decide whether the task counts.
Claims::State Claims::Task::state(Claim claim) const {
  if (centres.empty()) return *std::max_element(states.begin(), states.end());
  return std::max(claim.own == kNone ? State::known : states[claim.own],
                  claim.other == kNone ? State::known : states[claim.other]);
}

void Claims::add(const TaskDraws::Draw& draw, std::vector<State> states) {
  draws_.push_back(draw);
  if (centres_.count(draw.task) == 0)
    centres_[draw.task] = {centres_on(draw.task, exemplars_, answers_), std::move(states)};
  const Task& task = centres_[draw.task];
  if (task.centres.empty() && task.state({}) == State::awaited) ++blind_draws_;
}

std::vector<Claim> Claims::behind(Label label) const {
  std::vector<Claim> claims;
  for (Label other = 0; other < groups(); ++other) {
    if (other != label || rules_.tolerance > 0) claims.push_back({label, other});
  }
  return claims;
}

double Claims::bound(Claim claim) const {
  if (claim.is_match()) return match_bound(rules_.tolerance);
  if (claim.is_diversion) return kDiversionBound;
  if (claim.own != kNone) return 1 / (1 + 2 * rules_.margin);
  if (rules_.is_relative) return kMismatchBound;
  return rules_.tolerance + (exemplars_[claim.other].size() > 1 ? kLeastExcess : 0);
}

double Claims::goal(Claim claim, double level) const {
  const double others = groups() - 1;
  if (rules_.tolerance == 0) return others / level;
  const Shares& shares = rules_.is_relative ? kRelativeShares : kAbsoluteShares;
  if (claim.is_match()) return (rules_.margin > 0 ? groups() : 1) / (shares.match * level);
  if (claim.own == kNone) return (rules_.is_relative ? groups() : 1) / (shares.mismatch * level);
  return others / ((claim.is_diversion ? shares.diversion : shares.nearer) * level);
}

Claims::Sample& Claims::sample_of(Claim claim) {
  // A term's chance to be read, over its spread. Stored runs are replayed with it, so it must stay.
  constexpr double kReadingRate = 2.2;
  // The tasks that bear on one expert's excess bear on all. Two opposite claims share theirs too.
  const auto [low, high] = std::minmax(claim.own, claim.other);
  const Claim key = claim.is_of_tolerance() ? Claim{} : Claim{low, high};
  Sample& sample = samples_.try_emplace(key, Sample{TaskSample(tasks_), 0, {}, {}}).first->second;
  for (; sample.draws < size_of(draws_); ++sample.draws) {
    const TaskDraws::Draw& draw = draws_[sample.draws];
    const Task& task = centres_.at(draw.task);
    const std::vector<Centre>& centres = task.centres;
    double gap = 0;
    double chance = centres.empty() ? 0 : 1;
    if (!centres.empty() && !claim.is_of_tolerance()) {
      gap = centres[low].distance(centres[high]);
      const auto [least, most] = centres[low].advantages(centres[high]);
      const double loss = std::max(-least, most) - 2 * rules_.margin * gap;
      chance = most - least < 1e-14
                   ? 0
                   : std::min(1.0, std::max(loss / bound(claim),
                                            rules_.skips
                                                ? kReadingRate * std::sqrt(std::abs(least * most))
                                                : 1));
    }
    if (task.state(key) == State::known) {
      sample.steps.add(draw, chance);
    } else {
      sample.steps.add_unsure(draw, task.state(key) == State::awaited ? chance : 0);
    }
    sample.tasks.resize(sample.steps.steps().size(), &task);
    sample.gaps.resize(sample.tasks.size(), gap);
  }
  return sample;
}

const TaskSample& Claims::sample(Claim claim) { return sample_of(claim).steps; }

double Claims::weight(Claim claim, const Sample& sample, Index step) const {
  const std::vector<Centre>& centres = sample.tasks[step]->centres;
  const Centre& other = centres[claim.other];
  if (claim.is_of_excess()) return rules_.is_relative ? other.agreement() : 1;
  if (!claim.is_diversion) return sample.gaps[step];
  // The centres' errors are taken off, since they would set even equal groups apart.
  return 2 * (centres[claim.own].distance(other) - centres[claim.own].error() - other.error());
}

double Claims::term(Claim claim, const Sample& sample, Index step, double answer) const {
  const std::vector<Centre>& centres = sample.tasks[step]->centres;
  const Centre& other = centres[claim.other];
  const double weight = this->weight(claim, sample, step);
  if (claim.is_of_excess()) {
    const double slack = rules_.tolerance * weight - other.excess(answer);
    return claim.own == kNone ? -slack : slack;
  }
  const Centre& own = centres[claim.own];
  const double advantage = other.distance(answer) - own.distance(answer);
  if (!claim.is_diversion) return advantage + 2 * rules_.margin * weight;
  return own.distance(other) - 2 * own.error() - advantage - rules_.tolerance * weight;
}

Progress Claims::test(Index expert, Claim claim, double level, const Context& context) {
  const Sample& sample = sample_of(claim);
  const std::vector<TaskSample::Step>& steps = sample.steps.steps();
  const double wanted = goal(claim, level);
  const double unit = bound(claim);
  const bool is_own = claim.own != kNone && std::binary_search(exemplars_[claim.own].begin(),
                                                               exemplars_[claim.own].end(), expert);
  SumTest proof(unit);
  Outlook outlook(unit, wanted, tasks_);
  bool is_proved = false;
  for (Index at = 0; at < size_of(steps) && outlook.sees_further(); ++at) {
    const TaskSample::Step& step = steps[at];
    const Task& task = *sample.tasks[at];
    const Entry* cell = step.is_read ? answers_.find(expert, step.task) : nullptr;
    const bool is_absent =
        step.is_read && cell == nullptr && context.cells.absent(expert, step.task);
    // An absent cell is left out of a sum, except that it counts against a match.
    const bool has_term = !step.is_read || cell != nullptr || (is_absent && !claim.is_match());
    const double term = cell != nullptr ? this->term(claim, sample, at, cell->value) : 0;
    if (!is_proved) {
      if (has_term && task.state(claim) == State::known) {
        proof.add(step, term);
      } else {
        proof.add_worst(step);
      }
      is_proved = proof.wealth() >= wanted;
    }

    if (task.state(claim) == State::lost) {
      outlook.add_blank(step, false);
    } else if (cell != nullptr) {
      const std::vector<Centre>& centres = task.centres;
      outlook.add_answer(step, term, weight(claim, sample, at),
                         is_own ? centres[claim.own].error() + centres[claim.other].error() : 0);
    } else if (has_term) {
      outlook.add_nothing(step);
    } else if (is_absent) {
      outlook.add_blank(step, true);
    } else {
      outlook.add_unknown(step, expert, context);
    }
  }
  Progress found = outlook.progress(claim, rules_.tolerance, rules_.margin);
  found.is_proved = is_proved;
  return found;
}

Claims::Excess Claims::excess(Index expert, Label group, double level, bool is_label) {
  const Claim match{group, group};
  const Sample& sample = sample_of(match);
  std::vector<ExcessStep> steps;
  double excesses = 0;
  double agreements = 0;
  int unread = 0;
  for (Index at = 0; at < size_of(sample.tasks) && unread < kMostUnread; ++at) {
    const Task& task = *sample.tasks[at];
    ExcessStep& found = steps.emplace_back(ExcessStep{sample.steps.steps()[at]});
    const Entry* cell = found.step.is_read ? answers_.find(expert, found.step.task) : nullptr;
    found.is_known = task.state(match) == State::known && (!found.step.is_read || cell != nullptr);
    if (found.step.is_read) unread = cell == nullptr ? unread + 1 : 0;
    if (cell == nullptr) continue;
    excesses += found.excess = task.centres[group].excess(cell->value);
    agreements += found.agreement = task.centres[group].agreement();
  }
  if (agreements <= 0) return {};
  const double upper_goal =
      is_label ? goal(match, level) : groups() / (kRelativeShares.other_limits * level);
  return {excesses / agreements, lower_excess_limit(steps, goal({kNone, group}, level)),
          upper_excess_limit(steps, upper_goal)};
}

Frame Claims::excesses() const {
  Frame frame{{{"excess", {}}}, {{"label", {}}, {"other", {}}}};
  for (Label label = 0; label < groups(); ++label) {
    for (Label other = 0; other < groups(); ++other) {
      double excess = 0;
      double scale = 0;
      for (const auto& [place, task] : centres_) {
        if (task.centres.empty()) continue;
        excess += task.centres[other].excess(task.centres[label]);
        scale += rules_.is_relative ? task.centres[other].agreement() : 1;
      }
      if (label == other || scale <= 0) continue;
      frame.add_row({{"label", label}, {"other", other}}, {{"excess", excess / scale}});
    }
  }
  return frame;
}

}  // namespace banditclust
