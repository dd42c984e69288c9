// Where one group's mean on one task may lie, as a trial sees it. A trial asks only what a draw
// gains and what its bets cost, so any interval will serve.
#pragma once

#include <vector>

#include "core/noise/noise.h"

namespace banditclust {

class Region {
 public:
  // It borrows `limits`. With a `weight` (the proof's eta), their open sample can lower the
  // penalty. Means are measured from `origin`, which keeps the precision under a large baseline.
  Region(const MeanLimits& limits, const Noise& noise, double origin, double rho = 1,
         double weight = 0);

  // What a draw of this `value` adds to the log of an e-value, before the penalty.
  double gain(double bet, double value) const {
    return noise_->log_factor(edge(bet), bet, value) + bet * (edge(bet) - origin_);
  }
  // At least bets * (mean - origin) + squares * (deferred variance) / 2, up to the open sample's
  // own factor in the proof. These are the sums of the bets and of their squares.
  double penalty(double bets, double squares) const;
  // The same without that sample, and so never less.
  double penalty_by_limits(double bets, double squares) const;

  // About how far up, or down, the mean is taken to be. A bet pays only beyond that.
  double edge(double sign) const { return sign > 0 ? edges_.upper : edges_.lower; }
  // Likewise for the variance that the penalty must cover, if any.
  double deferred_variance() const { return variance_; }
  const MeanLimits& limits() const { return *limits_; }
  double origin() const { return origin_; }

 private:
  const MeanLimits* limits_;
  const Noise* noise_;
  double origin_;
  double rho_;
  double log_odds_ = HUGE_VAL;  // log((1 - eta) / eta) + R; infinite if no sample can be used
  Interval edges_;
  double most_variance_;
  double variance_;
};

// Each group's region in each of some columns.
struct Regions {
  Index groups = 0;
  std::vector<Region> all;        // column by column
  std::vector<double> penalties;  // by group: what a trial pays, whatever its bets

  const Region& at(Label group, Index column) const {
    return all[static_cast<std::size_t>(column) * groups + group];
  }
};

}  // namespace banditclust
