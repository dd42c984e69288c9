#include "core/methods/nearest/claims.h"

#include <cmath>

#include "core/design/tuning.h"

namespace banditclust {

std::vector<Centre> centres_on(Index task, const Exemplars& groups, const FirstAnswers& answers) {
  std::vector<Centre> centres;
  for (const std::vector<Index>& members : groups) {
    std::vector<double> given;
    for (const Index expert : members) {
      const Entry* cell = find_cell(answers.rows()[expert], task);
      if (cell != nullptr && cell->weight > 0) given.push_back(cell->value);
    }
    if (given.empty()) return {};
    centres.emplace_back(std::move(given), answers.is_categorical(task));
  }
  return centres;
}

Claims::Claims(const Exemplars& exemplars, const FirstAnswers& answers, Rules rules, Index tasks)
    : exemplars_(exemplars), answers_(answers), rules_(rules), tasks_(tasks) {
  for (const auto& members : exemplars) all_.insert(all_.end(), members.begin(), members.end());
  std::sort(all_.begin(), all_.end());
}

void Claims::add(const TaskDraws::Draw& draw) {
  draws_.push_back(draw);
  if (centres_.count(draw.task) == 0)
    centres_[draw.task] = centres_on(draw.task, exemplars_, answers_);
}

std::vector<Claim> Claims::behind(Label label) const {
  std::vector<Claim> claims;
  for (Label other = 0; other < groups(); ++other) {
    if (other != label || rules_.tolerance > 0) claims.push_back({label, other});
  }
  return claims;
}

double Claims::bound(Claim claim) const {
  if (claim.own == claim.other) return 1 - rules_.tolerance;
  if (claim.own != kNone) return 1 / (1 + 2 * rules_.margin);
  return rules_.tolerance + (exemplars_[claim.other].size() > 1 ? 0.75 : 0);
}

double Claims::goal(Claim claim, double level) const {
  const double others = groups() - 1;
  if (rules_.tolerance == 0) return others / level;
  // Every honest expert needs a match, and that is the dearest claim.
  constexpr double kMatch = 0.8;
  if (claim.own == claim.other) return (rules_.margin > 0 ? groups() : 1) / (kMatch * level);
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
    const std::vector<Centre>& centres = centres_.at(draw.task);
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
    sample.steps.add(draw, chance);
    sample.centres.resize(sample.steps.steps().size(), centres.data());
    sample.gaps.resize(sample.centres.size(), gap);
  }
  return sample;
}

const TaskSample& Claims::sample(Claim claim) { return sample_of(claim).steps; }

Progress Claims::test(Index expert, Claim claim, double level, const Cells& cells) {
  const Sample& sample = sample_of(claim);
  const std::vector<TaskSample::Step>& steps = sample.steps.steps();
  const double wanted = goal(claim, level);
  const double unit = bound(claim);
  const bool is_own = claim.own != kNone && std::binary_search(exemplars_[claim.own].begin(),
                                                               exemplars_[claim.own].end(), expert);
  SumTest test(unit);
  Progress found;
  // For the ratio of the terms' sum to that of their weights.
  double weights = 0;
  double weight_squares = 0;
  double products = 0;
  double plain_sum = 0;
  double plain_weights = 0;
  Index urn = tasks_;
  double wealth = 1;  // before the first unread cell
  // An unread term counts at its worst, so that a failed query need not hold the test up.
  for (Index at = 0, unread = 0; at < size_of(steps) && unread < kPanel; ++at) {
    const TaskSample::Step& step = steps[at];
    const Entry* cell = step.is_read ? answers_.find(expert, step.task, cells) : nullptr;
    unread += step.is_read && cell == nullptr ? 1 : 0;
    double term = 0;
    if (cell != nullptr && cell->weight > 0) {
      const Centre* centres = sample.centres[at];
      if (claim.is_of_excess()) {
        term = rules_.tolerance - centres[claim.other].excess(cell->value);
        term = claim.own == kNone ? -term : term;
      } else {
        term = centres[claim.other].distance(cell->value) -
               centres[claim.own].distance(cell->value) + 2 * rules_.margin * sample.gaps[at];
      }
      const double estimate = term / step.chance / unit;
      const double weight = (claim.is_of_excess() ? 1 : sample.gaps[at]) / step.chance / unit;
      ++found.answers;
      if (is_own)
        found.flattery +=
            (centres[claim.own].error() + centres[claim.other].error()) / step.chance / unit;
      found.sum += estimate;
      found.squares += estimate * estimate;
      weights += weight;
      plain_sum += estimate * step.chance;
      plain_weights += weight * step.chance;
      weight_squares += weight * weight;
      products += weight * estimate;
    }
    found.terms += cell != nullptr ? 1 : 0;
    if (!found.is_proved) {
      test.add(step, step.is_read && cell == nullptr ? -unit * step.chance : term);
      found.is_proved = test.wealth() >= wanted;
    }
    if (unread > 0) continue;
    found.next = at + 1;
    found.read = found.terms;
    urn = step.urn - 1;
    wealth = test.wealth();
  }
  found.lacking = std::log(wanted) - std::log(wealth);
  if (weights == 0) return found;
  // As the urn empties, the terms that were read become the whole sum.
  const double unseen = static_cast<double>(urn) / tasks_;
  const double ratio = unseen * found.sum / weights + (1 - unseen) * plain_sum / plain_weights;
  // One more term of full size keeps a run of equal ones from looking exact.
  const double residuals =
      found.squares - 2 * ratio * products + ratio * ratio * weight_squares + 1;
  found.error = std::sqrt(std::max(0.0, residuals) * unseen) / weights;
  found.lead = claim.is_of_excess() ? ratio : ratio / 2;
  if (claim.is_of_excess()) {
    found.score = rules_.tolerance + (claim.own == kNone ? ratio : -ratio);
  } else {
    found.score = (1 + ratio) / 2 - rules_.margin;
    found.error /= 2;
  }
  return found;
}

Frame Claims::excesses() const {
  Frame frame{{{"excess", {}}}, {{"label", {}}, {"other", {}}}};
  for (Label label = 0; label < groups(); ++label) {
    for (Label other = 0; other < groups(); ++other) {
      Tally excess;
      for (const auto& [task, centres] : centres_) {
        if (!centres.empty()) excess.add(1, centres[other].excess(centres[label]));
      }
      if (label == other || excess.count == 0) continue;
      frame.add_row({{"label", label}, {"other", other}}, {{"excess", excess.mean}});
    }
  }
  return frame;
}

}  // namespace banditclust
