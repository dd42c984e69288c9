#include "core/methods/mixture/law.h"

#include <algorithm>
#include <cmath>

#include "core/methods/mixture/log_sum.h"

namespace banditclust {
namespace {

constexpr double kLeastChance = 0.01;  // of either value of a two-valued column
constexpr double kSteepest = 2.5;      // log odds for a unit of ability
constexpr double kFarthestStep = 3;    // of Newton's method, in units of ability
constexpr double kTiny = 1e-9;

// Adds twice log(gamma(start + steps) / gamma(start)), by Stirling's series from one further on.
// std::lgamma() is slower, and writes to a global.
void add_rising(LogSum& sum, double start, double steps, double sign) {
  if (steps < kTiny) return;
  const double from = start + 1;
  const double to = from + steps;
  sum.add(2 * sign *
          ((to - 0.5) * std::log(to) - (from - 0.5) * std::log(from) - steps -
           steps / (12 * from * to)));
  const double shift = sign > 0 ? start / (start + steps) : (start + steps) / start;
  sum.add_log_of(shift * shift);
}

// Adds twice the log of the beta-binomial chance of one sequence of trials.
void add_trials(LogSum& sum, double trials, double highs, double chance, double doubt) {
  if (trials == 1 && std::min(highs, 1 - highs) < kTiny) {
    const double seen = highs > 0.5 ? chance : 1 - chance;
    sum.add_log_of(seen * seen);
    return;
  }
  const double known = 1 / std::max(doubt, 1e-6);
  add_rising(sum, known * chance, trials * highs, 1);
  add_rising(sum, known * (1 - chance), trials * (1 - highs), 1);
  add_rising(sum, known, trials, -1);
}

}  // namespace

double chance_of_high(const Scale& scale, double mean) {
  return kLeastChance + (1 - 2 * kLeastChance) * std::clamp(scale.share_at(mean), 0.0, 1.0);
}

CellLaw::CellLaw(const Scale& scale, const ClassFit& fitted)
    : centre_(fitted.mean),
      slope_(fitted.loading),
      variance_(fitted.variance),
      doubt_(fitted.doubt) {
  if (!scale.two_valued) return;
  origin_ = scale.share;
  unit_ = scale.share_step;
  centre_ = chance_of_high(scale, fitted.mean);
  if (slope_ == 0) return;
  // Averaging over the ability flattens a logistic curve by about this factor.
  const double flat = slope_ * unit_ / (centre_ * (1 - centre_));
  const double sharper = 1 / std::sqrt(std::max(0.4, 1 - 0.2 * flat * flat));
  slope_ = std::clamp(flat * sharper, -kSteepest, kSteepest);
  centre_ = 1 / (1 + std::pow(1 / centre_ - 1, sharper));
  centre_ = std::clamp(centre_, kLeastChance / 2, 1 - kLeastChance / 2);
}

double CellLaw::log_density(const Entry& cell) const {
  if (unit_ == 0) {
    const double variance = variance_ * (1 / cell.weight + doubt_);
    return -((cell.value - centre_) * (cell.value - centre_) / variance + std::log(variance)) / 2;
  }
  LogSum sum;
  add_trials(sum, cell.weight, highs(cell), centre_, doubt_);
  return sum.value() / 2;
}

// What the two-valued cells gain if the ability is not zero.
RowLaw::Parabola RowLaw::two_valued_gain(const Row& row, double ability) const {
  Parabola gain;
  LogSum lost;
  for (const Entry& cell : row) {
    const CellLaw& law = cells_[cell.task];
    if (law.unit_ == 0) continue;
    const double high = law.centre_ * std::exp(law.slope_ * ability);
    const double both = 1 - law.centre_ + high;
    const double chance = high / both;
    const double trials = law.trials(cell);
    const double highs = law.highs(cell);
    if (cell.weight == 1) {
      lost.add_log_of(both);
    } else {
      lost.add(trials * std::log(both));
    }
    gain.value += trials * highs * law.slope_ * ability;
    gain.slope += trials * law.slope_ * (highs - chance);
    gain.curvature += trials * law.slope_ * law.slope_ * chance * (1 - chance);
  }
  gain.value -= lost.value();
  return gain;
}

Explanation RowLaw::explain(const Row& row, double negligible) const {
  LogSum twice;
  Parabola exact{0, 0, 1};  // from the prior and the Gaussian cells
  Parabola rough;
  double graded = 0;
  for (const Entry& cell : row) {
    const CellLaw& law = cells_[cell.task];
    if (law.unit_ == 0) {
      const double precision = cell.weight / (law.variance_ * (1 + cell.weight * law.doubt_));
      const double residual = cell.value - law.centre_;
      exact.value -= residual * residual * precision / 2;
      ++graded;
      twice.add_log_of(precision);
      exact.slope += law.slope_ * residual * precision;
      exact.curvature += law.slope_ * law.slope_ * precision;
      continue;
    }
    const double highs = law.highs(cell);
    add_trials(twice, cell.weight, highs, law.centre_, law.doubt_);
    if (law.slope_ == 0) continue;
    const double pull = law.trials(cell) * law.slope_;
    rough.slope += pull * (highs - law.centre_);
    rough.curvature += pull * law.slope_ * law.centre_ * (1 - law.centre_);
  }
  if (graded > 0) {
    // Only what the ability leaves unexplained has the heavy tails.
    const double explained = exact.slope * exact.slope / exact.curvature;
    const double distance = std::max(0.0, -2 * exact.value - explained);
    exact.value = -(explained + (freedom_ + graded) * std::log1p(distance / (freedom_ - 2))) / 2;
  }
  const auto peak_from = [&](double ability) {
    const double curvature = exact.curvature + rough.curvature;
    const double slope = exact.slope - exact.curvature * ability + rough.slope;
    const double free = slope / curvature;
    const double step =
        rough.curvature > 0 ? std::clamp(free, -kFarthestStep, kFarthestStep) : free;
    const double here =
        rough.value + exact.value + ability * (exact.slope - exact.curvature * ability / 2);
    LogSum all = twice;
    all.add_log_of(1 / curvature);
    return Explanation{all.value() / 2 + here + step * (slope - curvature * step / 2),
                       {ability + step, 1 / curvature}};
  };
  const Explanation first = peak_from(0);
  const double ability = first.ability.mean;
  if (first.log_density < negligible || rough.curvature * ability * ability < 0.05) return first;
  rough = two_valued_gain(row, ability);
  return peak_from(ability);
}

}  // namespace banditclust
