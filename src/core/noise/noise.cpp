#include "core/noise/noise.h"

#include <algorithm>

#include "core/archive.h"

namespace banditclust {

void Noise::tighten(MeanLimits& limits, double rho, double threshold) const {
  if (limits.inference.count <= 0) return;
  const Interval now = within(limits, rho, threshold + regret(limits, rho));
  limits.lower = std::max(limits.lower, now.lower);
  limits.upper = std::min(limits.upper, now.upper);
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

}  // namespace banditclust
