// What is assumed of the noise, and all that follows from it: confidence limits, the evidence of a
// batch, and a common scale for heuristics. The method for two groups and that for many share it.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "core/batch.h"

namespace banditclust {

// What is known of one group's mean on one task.
struct MeanLimits {
  Tally inference;
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
  // Where the noise's scale is unknown: draws from before the pool, which set its prior, and an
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

// The joint rule's choices of p, for two groups.
constexpr std::array<double, 6> kPowers{0.03, 0.08, 0.2, 0.4, 0.7, 0.95};

// What the error budget asks of a trial between two groups.
struct Terms {
  double threshold = 0;  // log(1 / alpha)
  double eta = 0;
  double plain_penalty = 0;                         // -log(1 - eta)
  std::array<double, kPowers.size()> divergence{};  // K(p) for each power p
  double attempt_threshold = 0;                     // log(1 / w)
  bool joint = false;                               // is the joint rule open?
};

class Noise {
 public:
  virtual ~Noise() = default;

  // The guarantee rests on these. vignette("proof") has each formula: change the two together.
  // A pool's martingale M is at least exp(distance - regret), where the distance grows as the true
  // mean moves away from the pool's. `rho` was fixed before the pool's first draw.

  // Is the side's prior set, so that further draws join its pool?
  virtual bool has_prior(const MeanLimits& /*side*/) const { return true; }
  void add(MeanLimits& side, const Tally& draws) const {
    (has_prior(side) ? side.inference : side.prior).add(draws);
  }
  // Infinite if the pool shows nothing yet.
  virtual double regret(const MeanLimits& side, double rho) const = 0;
  // Holds all the means within this distance.
  virtual Interval within(const MeanLimits& side, double rho, double distance) const = 0;
  // Narrows the side's limits to where M is below exp(surprise).
  virtual void tighten(MeanLimits& side, double rho, double threshold) const;
  // The most that a draw's variance can be, if its mean is `mean`.
  virtual double variance(const MeanLimits& side, double mean) const = 0;

  // For two groups: how far a trial's sum of (x - mid) must move away from the side to rule it out.
  virtual double boundary(const MeanLimits& side, double rho, double mid,
                          const Terms& terms) const = 0;

  // For many: the log of the factor that one draw of this `value` gives a wealth, if the side's
  // mean is `edge`. If it is higher by some amount, the log is lower by at most `stake` times that.
  virtual double log_factor(const MeanLimits& side, double edge, double stake, double value) const;
  // The most that stake * (mean - the pool's mean) can exceed the distance by.
  virtual double risk(const MeanLimits& side, double rho, double stake) const = 0;

  // The rest only guides choices, and the check of the model.

  // Does it read the spread of the draws, besides their mean?
  virtual bool needs_squares() const { return false; }
  // The fewest draws of each of two cells that can show a difference.
  virtual double least_draws() const { return 1; }
  // The share of a gap that a trial loses to not knowing the scale, times the root of the pool.
  virtual double scale_doubt() const { return 0; }
  // The mean that further draws are expected to have.
  virtual double expected(const Tally& draws) const { return draws.mean; }
  // And their standard deviation.
  virtual double deviation(const Tally& draws) const = 0;
  // The part of a signed step from `edge` that it is safe to bet on.
  virtual double safe_step(double /*edge*/, double step) const { return step; }
  // The evidence that one draw with this mean gives against the group whose draws are `belief`.
  virtual double divergence(double mean, const Tally& belief) const = 0;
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

// The least b with 2 b to_mean - 2 b^2 blur >= need, or infinity.
double least_boundary(double to_mean, double blur, double need);

}  // namespace banditclust
