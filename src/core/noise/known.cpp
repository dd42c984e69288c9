// Sub-Gaussian noise whose scale is known. The driver has divided by it.
#include <algorithm>

#include "core/noise/noise.h"

namespace banditclust {
namespace {

// The proof's v.
double blur(const MeanLimits& limits, double rho) {
  return (limits.inference.count + rho) / (limits.inference.count * limits.inference.count);
}

class Known final : public Noise {
 public:
  double regret(const MeanLimits& limits, double rho) const override {
    return limits.inference.count > 0 ? 0.5 * std::log1p(limits.inference.count / rho) : HUGE_VAL;
  }

  Interval within(const MeanLimits& limits, double rho, double distance) const override {
    const double width = std::sqrt(2 * blur(limits, rho) * distance);
    return {limits.inference.mean - width, limits.inference.mean + width};
  }

  double variance(const MeanLimits& /*limits*/, double /*mean*/) const override { return 1; }

  double log_factor(double edge, double bet, double value) const override {
    return bet * (value - edge - 0.5 * bet);
  }

  double risk(const MeanLimits& limits, double rho, double bet, double /*squares*/) const override {
    return 0.5 * bet * bet * blur(limits, rho);
  }

  double deviation(const Tally& /*draws*/) const override { return 1; }

  double divergence(double mean, const Tally& group) const override {
    return 0.5 * (mean - group.mean) * (mean - group.mean);
  }

  double z_score(const Tally& part, const Tally& whole) const override {
    return (part.mean - whole.mean) *
           std::sqrt(part.count * whole.count / (whole.count - part.count));
  }

  double difference(const Tally& one, const Tally& other) const override {
    return one.count > 0 && other.count > 0 ? one.mean - other.mean : 0;
  }
};

}  // namespace

const Noise& known_noise() {
  static const Known noise;
  return noise;
}

}  // namespace banditclust
