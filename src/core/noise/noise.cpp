#include "core/noise/noise.h"

#include <algorithm>

#include "core/archive.h"

namespace banditclust {

void Noise::tighten(MeanLimits& side, double rho, double threshold) const {
  if (side.inference.count <= 0) return;
  const Interval limits = within(side, rho, threshold + regret(side, rho));
  side.lower = std::max(side.lower, limits.lower);
  side.upper = std::min(side.upper, limits.upper);
}

double Noise::log_factor(const MeanLimits& side, double edge, double stake, double value) const {
  return stake * (value - edge - 0.5 * stake * variance(side, edge));
}

double Noise::difference(const Tally& one, const Tally& other) const {
  if (one.count <= 0 || other.count <= 0) return 0;
  Tally both = one;
  both.add(other);
  return z_score(one, both) * std::sqrt(1 / one.count + 1 / other.count);
}

const Noise& noise_named(const std::string& name) {
  if (name == "known") return known_noise();
  if (name == "bounded") return bounded_noise();
  if (name == "estimated") return estimated_noise();
  throw BadState("noise");
}

double least_boundary(double to_mean, double blur, double need) {
  const double slack = 1 - 2 * (blur / to_mean) * (need / to_mean);
  return to_mean > 0 && slack >= 0 ? need / (to_mean * (1 + std::sqrt(slack))) : HUGE_VAL;
}

}  // namespace banditclust
