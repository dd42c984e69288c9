// Gaussian noise of unknown scale. One martingale bounds a mean and a variance together, so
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
  bool has_prior(const MeanLimits& limits) const override { return has_spread(limits.prior); }

  double regret(const MeanLimits& limits, double /*rho*/) const override {
    if (!has_prior(limits) || !has_spread(limits.inference)) return HUGE_VAL;
    const Tally all = limits.seen();
    const double variance = sample_variance(all);
    const double freedom = limits.prior.count - 1;
    return 0.5 * limits.inference.count *
               std::log(variance / limits.inference.squares * limits.inference.count) +
           0.5 * freedom * std::log(variance / sample_variance(limits.prior)) +
           0.5 * std::log(all.count * (all.count - 1) / (limits.prior.count * freedom)) +
           1 / (6 * freedom);
  }

  Interval within(const MeanLimits& limits, double /*rho*/, double distance) const override {
    const double width =
        std::sqrt(1.4 * deferred_variance(limits, distance) * distance / limits.inference.count);
    return {limits.inference.mean - width, limits.inference.mean + width};
  }

  void tighten(MeanLimits& limits, double rho, double threshold) const override {
    const double level = 2 * (threshold + regret(limits, rho)) / limits.inference.count;
    if (!std::isfinite(level)) return;
    const double variance = limits.inference.squares / limits.inference.count;
    const double width = std::sqrt(variance * std::expm1(level));
    limits.lower = std::max(limits.lower, limits.inference.mean - width);
    limits.upper = std::min(limits.upper, limits.inference.mean + width);
    limits.most_variance =
        std::min(limits.most_variance, variance * std::exp(greatest_log_ratio(level)));
  }

  double variance(const MeanLimits& limits, double /*mean*/) const override {
    return limits.most_variance;
  }

  double log_factor(double edge, double bet, double value) const override {
    return bet * (value - edge);
  }

  double deferred_variance(const MeanLimits& limits, double distance) const override {
    const Tally& sample = limits.inference;
    if (std::isinf(distance)) return limits.most_variance;
    return std::min(limits.most_variance,
                    sample.squares / sample.count *
                        std::exp(greatest_log_ratio(0.6 * distance / sample.count)));
  }

  // Over the ratio x of the variance to the sample's, it is greatest at its one peak or at the
  // limit.
  double risk(const MeanLimits& limits, double /*rho*/, double bets,
              double squares) const override {
    const double draws = limits.inference.count;
    const double variance = limits.inference.squares / draws;
    const double slope = (bets * bets / draws + squares) * variance / draws;
    const auto at = [&](double x) { return 0.5 * draws * (slope * x - std::log(x) - 1 / x + 1); };
    const double most = limits.most_variance / variance;
    if (std::isinf(most)) return most;
    const double peak = slope < 0.25 ? 2 / (1 + std::sqrt(1 - 4 * slope)) : most;
    return std::max(at(std::min(peak, most)), at(most));
  }

  bool needs_squares() const override { return true; }
  double least_draws() const override { return 2; }
  double scale_doubt() const override { return 2; }

  double deviation(const Tally& draws) const override {
    return has_spread(draws) ? std::sqrt(sample_variance(draws)) : 0;
  }

  double divergence(double mean, const Tally& group) const override {
    if (!has_spread(group)) return 0;
    // The variance of a further draw, which is wider while that of the group is in doubt.
    const double variance = sample_variance(group) * (1 + 2 / (group.count - 1));
    return 0.5 * (mean - group.mean) * (mean - group.mean) / variance;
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
