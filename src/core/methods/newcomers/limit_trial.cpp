#include "core/methods/newcomers/limit_trial.h"

#include <algorithm>
#include <functional>

namespace banditclust {
namespace {

constexpr double kTrust = 8;  // evidence that an expert's own draws need, to move a bet halfway
constexpr double kFirstLook = 2.5;  // evidence that a task must have had the chance to give
constexpr double kDoubtful = 0.9;   // misfit at which a label waits for more draws
constexpr double kMisfit = 2;       // beyond a trial's surprise, at which an expert fits no group
constexpr double kLongest = 300;    // times the usual length, at which a trial is given up
constexpr double kFaintest = 0.01;  // of the best task's drift, below which a task is not asked

}  // namespace

Limits::Limits(const Frame& table, Index groups, const Noise& noise)
    : groups_(groups), noise_(&noise) {
  const std::vector<Index>& tasks = table.places.at("task");
  for (std::size_t row = 0; row < tasks.size(); ++row) {
    const Index place = find(tasks[row]);
    if (place == width()) tasks_.push_back(tasks[row]);
    estimates_.resize(tasks_.size() * groups);
    // A task that was certified twice has both limits.
    Estimate& estimate =
        estimates_[static_cast<std::size_t>(place) * groups + table.places.at("label")[row]];
    MeanLimits& side = estimate.side;
    const double scale = table.numbers.at("scale")[row];
    side.lower = std::max(side.lower, table.numbers.at("lower")[row]);
    side.upper = std::min(side.upper, table.numbers.at("upper")[row]);
    side.most_variance = std::min(side.most_variance, scale * scale);
    estimate.planning.add(draws_in(table, row));
  }
  for (auto& estimate : estimates_) {
    estimate.planning.mean =
        std::min(std::max(estimate.planning.mean, estimate.side.lower), estimate.side.upper);
  }
}

Label LimitTrial::likeliest(const Limits& limits, Label other_than) const {
  Label best = kUndecided;
  double least = HUGE_VAL;
  for (Label group = 0; group < limits.groups(); ++group) {
    if (group == other_than || std::isinf(gains_[group])) continue;
    double distance = 0;
    for (Index place = 0; place < limits.width(); ++place) {
      const Tally& belief = limits.at(group, place).planning;
      if (draws_[place].count > 0 && belief.count > 0)
        distance += draws_[place].count * limits.noise().divergence(draws_[place].mean, belief);
    }
    if (best != kUndecided && !(distance < least)) continue;
    least = distance;
    best = group;
  }
  return best;
}

// The mean to bet on against a group: the likeliest other's, drawn toward the expert's own.
double LimitTrial::expected(const Limits& limits, Index place, Label against) const {
  const Label other = likeliest(limits, against);
  const Tally& own = draws_[place];
  if (other == kUndecided || limits.at(other, place).planning.count == 0) return own.mean;
  const double theirs = limits.noise().expected(limits.at(other, place).planning);
  const double shown = own.count * std::max(limits.drift(against, place, theirs),
                                            limits.drift(against, place, own.mean));
  return theirs + (own.mean - theirs) * shown / (shown + kTrust);
}

double LimitTrial::misfit(const Limits& limits, Label group, Index place) const {
  const Tally& own = draws_[place];
  return own.count > 0 ? own.count * limits.drift(group, place, own.mean) : 0;
}

// The task that tells most against the likeliest rival.
std::optional<Request> LimitTrial::rule_out(const Limits& limits, Index expert, double threshold,
                                            const Cells& cells, double haste) const {
  const Label leader = likeliest(limits);
  const Label rival = likeliest(limits, leader);
  std::vector<double> usual(limits.width());
  for (Index place = 0; place < limits.width(); ++place) {
    const Tally& belief = limits.at(leader, place).planning;
    if (belief.count > 0) usual[place] = limits.drift(rival, place, belief.mean);
  }
  const double loudest = *std::max_element(usual.begin(), usual.end());
  Index best = kNone;
  double most = 0;
  for (Index place = 0; place < limits.width(); ++place) {
    // So faint a gap may be no gap at all.
    if (!cells.open(expert, limits.task(place)) || !(usual[place] > kFaintest * loudest)) continue;
    const double drift = limits.drift(rival, place, expected(limits, place, rival));
    if (!(drift > most)) continue;
    most = drift;
    best = place;
  }
  if (best == kNone || draws_[best].count * loudest > kLongest * threshold) return std::nullopt;
  const double need = threshold + ErrorBudget::start_threshold(starts_) - gains_[rival];
  const double share = limits.groups() > 2 && draws_[best].count == 0 ? 0.3 : 0.6;
  const double wish = (share + haste) * need / std::max(most, usual[best]);
  const double most_draws = std::max(draws_[best].count, 2 * threshold / loudest);
  return Request{expert, best, whole_draws(std::min(wish, most_draws) + 0.5)};
}

// With one group left, the tasks that mark it out must not speak against it.
std::optional<Request> LimitTrial::confirm(const Limits& limits, Index expert,
                                           const Cells& cells) const {
  const Label own = likeliest(limits);
  // How loudly each task would speak, if the expert were in the group that lies farthest off there.
  std::vector<double> drifts(limits.width());
  for (Index place = 0; place < limits.width(); ++place) {
    for (Label other = 0; other < limits.groups(); ++other) {
      const Tally& belief = limits.at(other, place).planning;
      if (belief.count > 0)
        drifts[place] = std::max(drifts[place], limits.drift(own, place, belief.mean));
    }
  }
  const double loudest = *std::max_element(drifts.begin(), drifts.end());
  for (Index place = 0; place < limits.width(); ++place) {
    if (!cells.open(expert, limits.task(place))) continue;
    const double had = draws_[place].count;
    if (misfit(limits, own, place) > kDoubtful && had * loudest < kLongest * kTrust)
      return Request{expert, place, whole_draws(0.5 * had + 0.5)};
    // Two groups need only their one task, and a faint one would cost more than the trial.
    const bool marks = limits.groups() > 2 && drifts[place] > 0.1 * loudest;
    if (marks && had * drifts[place] < kFirstLook)
      return Request{expert, place, whole_draws(kFirstLook / drifts[place] - had + 1)};
  }
  return std::nullopt;
}

std::optional<Request> LimitTrial::next(const Limits& limits, Index expert, double threshold,
                                        const Cells& cells, double haste) {
  if (ended_) return std::nullopt;
  const auto open =
      std::count_if(gains_.begin(), gains_.end(), [](double gain) { return !std::isinf(gain); });
  const Label leader = likeliest(limits);
  fits_none_ = open == 0;
  for (Index place = 0; open == 1 && place < limits.width(); ++place)
    fits_none_ = fits_none_ || misfit(limits, leader, place) > threshold + kMisfit;
  std::optional<Request> request;
  if (!fits_none_)
    request = open == 1 ? confirm(limits, expert, cells)
                        : rule_out(limits, expert, threshold, cells, haste);
  ended_ = !request;
  if (ended_ && open == 1 && !fits_none_) label_ = leader;
  return request;
}

void LimitTrial::absorb(const Limits& limits, Index place, const Answer& answer, double threshold) {
  // Every bet is fixed before the answer is looked at.
  std::vector<double> stakes(gains_.size());
  const bool contested = likeliest(limits, likeliest(limits)) != kUndecided;
  for (Label group = 0; contested && group < limits.groups(); ++group) {
    const Label other = likeliest(limits, group);
    const bool informed = draws_[place].count > 0 || limits.at(other, place).planning.count > 0;
    if (std::isinf(gains_[group]) || !informed) continue;
    stakes[group] = limits.charge(group, place).stake_for(expected(limits, place, group));
  }
  // A lost draw may have been lost for its value, so the wealths cannot go on without it.
  if (answer.lost) ++starts_;
  for (Label group = 0; group < limits.groups(); ++group) {
    double& gain = gains_[group];
    if (answer.lost && !std::isinf(gain)) gain = 0;
    if (stakes[group] == 0 || answer.count == 0) continue;
    const Charge charge = limits.charge(group, place);
    gain += static_cast<double>(answer.count) *
            (charge.gain(stakes[group], answer.mean) - charge(stakes[group]));
    gain = gain >= threshold + ErrorBudget::start_threshold(starts_) ? HUGE_VAL
                                                                     : std::max(kFinite.low, gain);
  }
  draws_[place].add(answer);
}

void LimitTrial::persist(const Archive& archive, std::vector<LimitTrial>& trials, Index groups) {
  std::vector<std::reference_wrapper<Tally>> draws;
  std::vector<std::reference_wrapper<double>> gains;
  for (LimitTrial& trial : trials) {
    draws.insert(draws.end(), trial.draws_.begin(), trial.draws_.end());
    gains.insert(gains.end(), trial.gains_.begin(), trial.gains_.end());
  }
  const auto held = [](auto& reference) -> auto& { return reference.get(); };
  archive.tallies(draws, held);
  archive.field("gains", gains, held, {kFinite.low});
  archive.field("starts", trials, &LimitTrial::starts_, {1, kCounts.high});
  archive.field("label", trials, &LimitTrial::label_, none_or_below(groups));
  archive.field("fits_none", trials, &LimitTrial::fits_none_);
  archive.field("ended", trials, &LimitTrial::ended_);
}

}  // namespace banditclust
