#include "core/methods/nearest/claims.h"

#include <cmath>

namespace banditclust {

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
      tasks_(tasks) {}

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
  if (claim.is_match()) return 1 - rules_.tolerance;
  if (claim.own != kNone) return 1 / (1 + 2 * rules_.margin);
  return rules_.tolerance + (exemplars_[claim.other].size() > 1 ? 0.75 : 0);
}

double Claims::goal(Claim claim, double level) const {
  const double others = groups() - 1;
  if (rules_.tolerance == 0) return others / level;
  // Every honest expert needs a match, and that is the dearest claim.
  constexpr double kMatch = 0.8;
  if (claim.is_match()) return (rules_.margin > 0 ? groups() : 1) / (kMatch * level);
  return (claim.own == kNone ? 1 : others) / ((1 - kMatch) / 2 * level);
}

Claims::Sample& Claims::sample_of(Claim claim) {
  // A term's chance to be read, over its spread. Stored runs are replayed with it, so it must stay.
  constexpr double kReadingRate = 2.2;
  // The tasks that bear on one expert's excess bear on all. Two opposite claims share theirs too.
  const auto [low, high] = std::minmax(claim.own, claim.other);
  const Claim key = claim.is_of_excess() ? Claim{} : Claim{low, high};
  Sample& sample = samples_.try_emplace(key, Sample{TaskSample(tasks_), 0, {}, {}}).first->second;
  for (; sample.draws < size_of(draws_); ++sample.draws) {
    const TaskDraws::Draw& draw = draws_[sample.draws];
    const Task& task = centres_.at(draw.task);
    const std::vector<Centre>& centres = task.centres;
    double gap = 0;
    double chance = centres.empty() ? 0 : 1;
    if (!centres.empty() && !claim.is_of_excess()) {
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

double Claims::term(Claim claim, const Sample& sample, Index step, double answer) const {
  const std::vector<Centre>& centres = sample.tasks[step]->centres;
  if (!claim.is_of_excess()) {
    return centres[claim.other].distance(answer) - centres[claim.own].distance(answer) +
           2 * rules_.margin * sample.gaps[step];
  }
  const double slack = rules_.tolerance - centres[claim.other].excess(answer);
  return claim.own == kNone ? -slack : slack;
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
      outlook.add_answer(step, term, claim.is_of_excess() ? 1 : sample.gaps[at],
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

Frame Claims::excesses() const {
  Frame frame{{{"excess", {}}}, {{"label", {}}, {"other", {}}}};
  for (Label label = 0; label < groups(); ++label) {
    for (Label other = 0; other < groups(); ++other) {
      Tally excess;
      for (const auto& [place, task] : centres_) {
        const std::vector<Centre>& centres = task.centres;
        if (!centres.empty()) excess.add(1, centres[other].excess(centres[label]));
      }
      if (label == other || excess.count == 0) continue;
      frame.add_row({{"label", label}, {"other", other}}, {{"excess", excess.mean}});
    }
  }
  return frame;
}

}  // namespace banditclust
