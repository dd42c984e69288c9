// Answers from 0 to 1. None varies more than a coin with the same mean, so a coin's likelihood
// ratios hold for all, and evidence is measured by the Kullback-Leibler divergence.
#include <algorithm>

#include "core/noise/noise.h"

namespace banditclust {
namespace {

constexpr int kMostSteps = 100;  // of Newton's method
constexpr double kRegretConstant = 0.73;

// Rounding may carry a mean just outside.
double chance(double mean) { return std::clamp(mean, 0.0, 1.0); }

// share * log(share / (share - excess)), which is precise for a small excess.
double surplus(double share, double excess) {
  return share > 0 ? -share * std::log1p(-std::min(1.0, excess / share)) : 0;
}

double kl(double seen, double mean) {
  return std::max(0.0, surplus(seen, seen - mean) + surplus(1 - seen, mean - seen));
}

// The greatest mean with kl(seen, mean) <= level, or a little more. The function is convex, so
// Newton's method stays above the root.
double highest_mean(double seen, double level) {
  if (seen >= 1) return 1;
  const double entropy = -(seen > 0 ? seen * std::log(seen) : 0) - (1 - seen) * std::log1p(-seen);
  double mean = std::min(seen + level + std::sqrt(level * (level + 2 * seen)),
                         -std::expm1(-(level + entropy) / (1 - seen)));
  if (mean > 1 - 1e-12) return 1;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const double step = (kl(seen, mean) - level) * mean * (1 - mean) / (mean - seen);
    if (!(step > 1e-9 * (mean - seen))) break;
    mean -= step;
  }
  return mean;
}

class Bounded final : public Noise {
 public:
  double regret(const MeanLimits& limits, double /*rho*/) const override {
    return limits.inference.count > 0 ? 0.5 * std::log(limits.inference.count) + kRegretConstant
                                      : HUGE_VAL;
  }

  Interval within(const MeanLimits& limits, double /*rho*/, double distance) const override {
    const double seen = chance(limits.inference.mean);
    const double level = distance / limits.inference.count;
    return {1 - highest_mean(1 - seen, level), highest_mean(seen, level)};
  }

  double variance(const MeanLimits& /*limits*/, double mean) const override {
    return chance(mean) * (1 - chance(mean));
  }

  bool is_bounded() const override { return true; }

  double log_factor(double edge, double bet, double value) const override {
    return chance(value) * std::log1p(bet * (1 - edge)) +
           (1 - chance(value)) * std::log1p(-bet * edge);
  }

  double risk(const MeanLimits& limits, double /*rho*/, double bet,
              double /*squares*/) const override {
    const double seen = chance(bet > 0 ? limits.inference.mean : 1 - limits.inference.mean);
    if (seen >= 1) return 0;
    const double each = std::abs(bet) / limits.inference.count;
    // The worst mean solves each * mean * (1 - mean) = mean - seen.
    const double root = std::sqrt((1 - each) * (1 - each) + 4 * each * seen);
    const double mean = each < 1 ? 2 * seen / (1 - each + root) : (each - 1 + root) / (2 * each);
    if (mean > 1 - 1e-12) return std::abs(bet) * (1 - seen);
    return limits.inference.count * (each * (mean - seen) - kl(seen, mean));
  }

  double expected(const Tally& draws) const override {
    return (draws.count * chance(draws.mean) + 0.5) / (draws.count + 1);
  }

  double deviation(const Tally& draws) const override {
    return std::sqrt(variance({}, expected(draws)));
  }

  // A bet on a mean of 0 or 1 would be ruined by one draw.
  double safe_step(double edge, double step) const override {
    return std::clamp(step, -0.99 * edge, 0.99 * (1 - edge));
  }

  double divergence(double mean, const Tally& group) const override {
    return kl(chance(mean), expected(group));
  }

  // The signed root of the likelihood ratio test's statistic.
  double z_score(const Tally& part, const Tally& whole) const override {
    const double mean = chance(whole.mean);
    if (mean < 1e-12 || mean > 1 - 1e-12) return 0;
    const double rest = whole.count - part.count;
    const double rest_mean = chance(mean + (mean - part.mean) * part.count / rest);
    const double evidence = part.count * kl(chance(part.mean), mean) + rest * kl(rest_mean, mean);
    return std::copysign(std::sqrt(2 * evidence), part.mean - mean);
  }
};

}  // namespace

const Noise& bounded_noise() {
  static const Bounded noise;
  return noise;
}

}  // namespace banditclust
