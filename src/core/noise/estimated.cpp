// Gaussian noise of unknown scale. One martingale bounds a side's mean and variance together, so
// the scale takes no share of delta of its own.
#include <algorithm>

#include "core/noise/noise.h"

namespace banditclust {
namespace {

// Tied values have no spread, and would give a false certainty.
bool has_spread(const Tally& draws) {
  return draws.count >= 2 && draws.squares > 0 && std::isfinite(draws.squares);
}

double sample_variance(const Tally& draws) { return draws.squares / (draws.count - 1); }

// The greatest x with x + exp(-x) - 1 <= level, or a little more: Newton's method from above.
double greatest_log_ratio(double level) {
  constexpr int kSteps = 6;
  double x = level + std::sqrt(2 * level);
  for (int step = 0; step < kSteps; ++step) x += (x + std::expm1(-x) - level) / std::expm1(-x);
  return x;
}

class Estimated final : public Noise {
 public:
  bool has_prior(const MeanLimits& side) const override { return has_spread(side.prior); }

  double regret(const MeanLimits& side, double /*rho*/) const override {
    if (!has_prior(side) || !has_spread(side.inference)) return HUGE_VAL;
    const Tally all = side.seen();
    const double variance = sample_variance(all);
    const double freedom = side.prior.count - 1;
    return 0.5 * side.inference.count *
               std::log(variance / side.inference.squares * side.inference.count) +
           0.5 * freedom * std::log(variance / sample_variance(side.prior)) +
           0.5 * std::log(all.count * (all.count - 1) / (side.prior.count * freedom)) +
           1 / (6 * freedom);
  }

  Interval within(const MeanLimits& side, double /*rho*/, double distance) const override {
    const double width = std::sqrt(2 * side.most_variance * distance / side.inference.count);
    return {side.inference.mean - width, side.inference.mean + width};
  }

  void tighten(MeanLimits& side, double rho, double threshold) const override {
    const double level = 2 * (threshold + regret(side, rho)) / side.inference.count;
    if (!std::isfinite(level)) return;
    const double variance = side.inference.squares / side.inference.count;
    const double width = std::sqrt(variance * std::expm1(level));
    side.lower = std::max(side.lower, side.inference.mean - width);
    side.upper = std::min(side.upper, side.inference.mean + width);
    side.most_variance =
        std::min(side.most_variance, variance * std::exp(greatest_log_ratio(level)));
  }

  double variance(const MeanLimits& side, double /*mean*/) const override {
    return side.most_variance;
  }

  double boundary(const MeanLimits& side, double rho, double mid,
                  const Terms& terms) const override {
    const bool high = side.lower > mid;
    const double to_limit = high ? side.lower - mid : mid - side.upper;
    double best =
        least_boundary(to_limit, 0, side.most_variance * (terms.threshold + terms.plain_penalty));
    if (!terms.joint) return best;
    const double to_mean = high ? side.inference.mean - mid : mid - side.inference.mean;
    const double price = terms.attempt_threshold + regret(side, rho);
    for (std::size_t place = 0; place < kPowers.size(); ++place) {
      const double p = kPowers[place];
      const double evidence = terms.threshold + terms.divergence[place] + p * price;
      const double weight = p * side.inference.count;
      const double need = 0.5 * p * side.inference.squares * std::expm1(2 * evidence / weight);
      best = std::min(best, least_boundary(to_mean, 1 / weight, need));
    }
    return best;
  }

  double risk(const MeanLimits& side, double /*rho*/, double stake) const override {
    return 0.5 * stake * stake * side.most_variance / side.inference.count;
  }

  bool needs_squares() const override { return true; }
  double least_draws() const override { return 2; }
  double scale_doubt() const override { return 3.5; }

  double deviation(const Tally& draws) const override {
    return has_spread(draws) ? std::sqrt(sample_variance(draws)) : 0;
  }

  double divergence(double mean, const Tally& belief) const override {
    if (!has_spread(belief)) return 0;
    // The variance of a further draw, which is wider while that of the belief is in doubt.
    const double variance = sample_variance(belief) * (1 + 2 / (belief.count - 1));
    return 0.5 * (mean - belief.mean) * (mean - belief.mean) / variance;
  }

  // Student's t as a normal deviate, by the lower bound of Wallace (1959).
  double z_score(const Tally& part, const Tally& whole) const override {
    if (whole.count < 3 || !has_spread(whole)) return 0;
    const double off = part.mean - whole.mean;
    const double between = off * off * part.count * whole.count / (whole.count - part.count);
    // The floor keeps ties and rounding from passing for certainty.
    const double left = std::max(1e-6, 1 - between / whole.squares);
    return std::copysign(std::sqrt(-(whole.count - 2.5) * std::log(left)), off);
  }
};

}  // namespace

const Noise& estimated_noise() {
  static const Estimated noise;
  return noise;
}

}  // namespace banditclust
