// How to bet against one region, and what that is expected to gain.
#pragma once

#include <algorithm>
#include <array>

#include "core/evidence/region.h"

namespace banditclust {

class Bets {
 public:
  // It borrows `region`. `centre` is the best guess at the mean that lies in it.
  Bets(const Region& region, const Noise& noise, double centre, double rho = 1)
      : region_(&region), noise_(&noise), centre_(centre), deferred_(region.deferred_variance()) {
    const MeanLimits& limits = region.limits();
    draws_ = limits.inference.count * limits.inference.count / (limits.inference.count + rho);
    for (const int up : {0, 1}) {
      const double edge = region.edge(up);
      const double variance = deferred_ > 0 ? deferred_ : noise.variance(limits, edge);
      edges_[up] = {edge, noise.safe_step(edge, up == 1 ? HUGE_VAL : -HUGE_VAL), 1 / variance};
    }
  }

  // A quick guess at the region's penalty.
  double penalty(double bets, double squares) const {
    return bets * (edges_[bets > 0 ? 1 : 0].place - region_->origin()) +
           (squares > 0 ? 0.5 * squares * deferred_ : 0);
  }
  // The bet on a draw that is expected to have this mean; zero between the edges. They cross if a
  // sample contradicts its own earlier limits, as when a group has been missed.
  double size(double mean) const {
    const double above = mean - edges_[1].place;
    const double below = edges_[0].place - mean;
    if (above <= 0 && below <= 0) return 0;
    const Edge& edge = edges_[above >= below ? 1 : 0];
    const double step = std::min(std::max(above, below), std::abs(edge.safe_step));
    return std::copysign(step * edge.precision, above - below);
  }
  // The evidence that such a draw is expected to give.
  double drift(double mean) const {
    const double bet = size(mean);
    return bet == 0
               ? 0
               : noise_->log_factor(region_->edge(bet), bet, mean) - 0.5 * bet * bet * deferred_;
  }
  // The sum of bets past which the sample's own error would eat the evidence for `mean`.
  double most(double mean) const {
    constexpr double kMostReach = 0.8;  // of a gap, that this error may be made to span
    const double bet = size(mean);
    // Near a bound, a bet is large for what it gains, and can bear less of an error.
    const double bearable = bet == 0 ? HUGE_VAL
                                     : std::abs(region_->edge(bet) - centre_) +
                                           2 * kMostReach * drift(mean) / std::abs(bet);
    const double reach =
        std::copysign(std::min(kMostReach * std::abs(mean - centre_), bearable), mean - centre_);
    if (deferred_ == 0)
      return std::abs(reach) * draws_ / noise_->variance(region_->limits(), centre_ + reach);
    // Large bets also lean on the variance.
    return draws_ * std::min(std::abs(reach) / deferred_, 0.35 / std::abs(reach));
  }
  // Does a bet on `mean` gain enough even at the full penalty of the limits? Then there is no most.
  bool pays_anyway(double mean) const {
    const double bet = size(mean);
    return region_->gain(bet, mean) - region_->penalty_by_limits(bet, bet * bet) >
           0.3 * drift(mean);
  }

 private:
  struct Edge {
    double place;
    double safe_step;
    double precision;
  };

  const Region* region_;
  const Noise* noise_;
  double centre_;
  double deferred_;
  double draws_ = 0;             // of the open sample, in effect
  std::array<Edge, 2> edges_{};  // the lower and the upper
};

}  // namespace banditclust
