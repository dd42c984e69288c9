// Sub-Gaussian noise whose scale is known. The driver has divided by it.
#include <algorithm>

#include "core/noise/noise.h"

namespace banditclust {
namespace {

// The proof's v.
double blur(const MeanLimits& side, double rho) {
  return (side.inference.count + rho) / (side.inference.count * side.inference.count);
}

class Known final : public Noise {
 public:
  double regret(const MeanLimits& side, double rho) const override {
    return side.inference.count > 0 ? 0.5 * std::log1p(side.inference.count / rho) : HUGE_VAL;
  }

  Interval within(const MeanLimits& side, double rho, double distance) const override {
    const double width = std::sqrt(2 * blur(side, rho) * distance);
    return {side.inference.mean - width, side.inference.mean + width};
  }

  double variance(const MeanLimits& /*side*/, double /*mean*/) const override { return 1; }

  double boundary(const MeanLimits& side, double rho, double mid,
                  const Terms& terms) const override {
    const bool high = side.lower > mid;
    const double to_limit = high ? side.lower - mid : mid - side.upper;
    double best = least_boundary(to_limit, 0, terms.threshold + terms.plain_penalty);
    if (!terms.joint) return best;
    const double to_mean = high ? side.inference.mean - mid : mid - side.inference.mean;
    const double price = terms.attempt_threshold + regret(side, rho);
    for (std::size_t place = 0; place < kPowers.size(); ++place) {
      const double need = terms.threshold + terms.divergence[place] + kPowers[place] * price;
      best = std::min(best, least_boundary(to_mean, blur(side, rho) / kPowers[place], need));
    }
    return best;
  }

  double risk(const MeanLimits& side, double rho, double stake) const override {
    return 0.5 * stake * stake * blur(side, rho);
  }

  double deviation(const Tally& /*draws*/) const override { return 1; }

  double divergence(double mean, const Tally& belief) const override {
    return 0.5 * (mean - belief.mean) * (mean - belief.mean);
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
