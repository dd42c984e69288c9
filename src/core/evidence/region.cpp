#include "core/evidence/region.h"

#include <algorithm>
#include <array>

namespace banditclust {
namespace {

constexpr double kFar = 1e150;  // for an edge with no limit; infinity would make NaN of a zero bet
constexpr std::array<double, 8> kPowers{0.002, 0.008, 0.03, 0.08, 0.2, 0.4, 0.7, 1};

double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }

}  // namespace

Region::Region(const MeanLimits& limits, const Noise& noise, double origin, double rho,
               double weight)
    : limits_(&limits),
      noise_(&noise),
      origin_(origin),
      rho_(rho),
      edges_{std::max(limits.lower, -kFar), std::min(limits.upper, kFar)},
      most_variance_(noise.deferred_variance(limits, HUGE_VAL)),
      variance_(most_variance_) {
  if (weight > 0) log_odds_ = std::log(1 / weight - 1) + noise.regret(limits, rho);
  if (!std::isfinite(log_odds_)) return;
  // About where the penalty's worst case lies. Any choice is valid.
  const double distance = std::max(0.5, 1.35 * log_odds_ - 0.5);
  variance_ = noise.deferred_variance(limits, distance);
  const Interval likely = noise.within(limits, rho, distance);
  edges_ = {std::max(edges_.lower, likely.lower), std::min(edges_.upper, likely.upper)};
}

double Region::penalty_by_limits(double bets, double squares) const {
  const double for_mean =
      bets == 0 ? 0 : bets * ((bets > 0 ? limits_->upper : limits_->lower) - origin_);
  return squares > 0 ? for_mean + 0.5 * squares * most_variance_ : for_mean;
}

double Region::penalty(double bets, double squares) const {
  const double by_limit = penalty_by_limits(bets, squares);
  if (!std::isfinite(log_odds_)) return by_limit;
  static const auto entropies = [] {
    auto each = kPowers;
    for (double& p : each) p = x_log_x(p) + x_log_x(1 - p);
    return each;
  }();
  const auto at = [&](int place) {
    const double p = kPowers[place];
    return p * (noise_->risk(*limits_, rho_, bets / p, squares / p) + log_odds_) + entropies[place];
  };
  // Any power is valid. The sum is convex in it, so a walk from a guess ends at the best.
  const double mean = limits_->inference.mean;
  const double guess = 0.5 * bets * (edge(bets) - mean) / log_odds_;
  int start = 0;
  for (int place = 1; place < size_of(kPowers); ++place)
    start += kPowers[place] < 2 * guess ? 1 : 0;
  double least = at(start);
  for (const int step : {1, -1}) {
    int place = start + step;
    for (double sum = 0; place >= 0 && place < size_of(kPowers) && (sum = at(place)) < least;
         place += step)
      least = sum;
    if (place != start + step) break;
  }
  return std::min(by_limit, bets * (mean - origin_) + least);
}

}  // namespace banditclust
