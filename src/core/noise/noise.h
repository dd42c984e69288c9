// What is assumed of the noise, and all that follows from it: confidence limits, the evidence of a
// batch, and a common scale for heuristics.
#pragma once

#include <cmath>
#include <limits>
#include <string>

#include "core/batch.h"

namespace banditclust {

// What is known of one group's mean on one task.
struct MeanLimits {
  Tally inference;  // the sample that the limits are now read from
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  // Where the noise's scale is unknown: draws from before the sample, which set its prior, and an
  // upper limit for the variance.
  Tally prior;
  double most_variance = std::numeric_limits<double>::infinity();

  Tally seen() const {
    Tally all = prior;
    all.add(inference);
    return all;
  }
};

struct Interval {
  double lower = 0;
  double upper = 0;
};

class Noise {
 public:
  virtual ~Noise() = default;

  // The guarantee rests on these. vignette("proof") has each formula: change the two together.
  // A sample's martingale M is at least exp(distance - regret), where the distance grows as the
  // true mean moves away from the sample's. `rho` was fixed before the sample's first draw.

  // Is the prior set, so that further draws join the sample for inference?
  virtual bool has_prior(const MeanLimits& /*limits*/) const { return true; }
  void add(MeanLimits& limits, const Tally& draws) const {
    (has_prior(limits) ? limits.inference : limits.prior).add(draws);
  }
  // Infinite if the sample shows nothing yet.
  virtual double regret(const MeanLimits& limits, double rho) const = 0;
  // About the means within this distance; all of them, if tighten() relies on it.
  virtual Interval within(const MeanLimits& limits, double rho, double distance) const = 0;
  // Narrows the limits to where M is below exp(threshold).
  virtual void tighten(MeanLimits& limits, double rho, double threshold) const;
  // The most that a draw's variance can be, if its mean is `mean`.
  virtual double variance(const MeanLimits& limits, double mean) const = 0;

  // Does every draw lie from 0 to 1?
  virtual bool is_bounded() const { return false; }

  // The log of the factor that one draw of this `value` gives an e-value, if the mean is `edge`. If
  // it is higher by some amount, the log is lower by at most `bet` times that.
  virtual double log_factor(double edge, double bet, double value) const = 0;
  // Where the variance is unknown, log_factor() leaves out bet^2 variance / 2, which is paid later.
  // This is about the most that the variance can be within a distance, and at infinity its limit.
  virtual double deferred_variance(const MeanLimits& /*limits*/, double /*distance*/) const {
    return 0;
  }
  // The most by which bets * (mean - the sample's mean) + squares * (deferred variance) / 2 can
  // exceed the distance.
  virtual double risk(const MeanLimits& limits, double rho, double bets, double squares) const = 0;

  // The rest only guides choices, and the check of the model.

  // Does it read the spread of the draws, besides their mean?
  virtual bool needs_squares() const { return false; }
  // The fewest draws of each of two cells that can show a difference.
  virtual double least_draws() const { return 1; }
  // The share of a gap that a trial loses to not knowing the scale, times the root of the sample.
  virtual double scale_doubt() const { return 0; }
  // The mean that further draws are expected to have.
  virtual double expected(const Tally& draws) const { return draws.mean; }
  // And their standard deviation.
  virtual double deviation(const Tally& draws) const = 0;
  // The part of a signed step from `edge` that it is safe to bet on.
  virtual double safe_step(double /*edge*/, double step) const { return step; }
  // The evidence that one draw with this mean gives against a `group` with these draws.
  virtual double divergence(double mean, const Tally& group) const = 0;
  // How far `part` lies from the rest of `whole`: about a standard normal if their means are equal.
  virtual double z_score(const Tally& part, const Tally& whole) const = 0;
  // One mean minus the other, on the scale where a draw has a variance of 1. Zero without draws.
  virtual double difference(const Tally& one, const Tally& other) const;
  double gap(const Tally& one, const Tally& other) const {
    return std::abs(difference(one, other));
  }
};

// Sub-Gaussian with a scale of 1.
const Noise& known_noise();
// Any values from 0 to 1.
const Noise& bounded_noise();
// Gaussian, with a scale that is unknown and may differ by task and group.
const Noise& estimated_noise();

const Noise& noise_named(const std::string& name);

}  // namespace banditclust
