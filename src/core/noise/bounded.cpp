// Answers from 0 to 1. None varies more than a coin with the same mean, so a coin's likelihood
// ratios hold for all, and evidence is measured by the Kullback-Leibler divergence.
#include <algorithm>
#include <vector>

#include "core/noise/noise.h"

namespace banditclust {
namespace {

constexpr int kMostSteps = 100;     // of Newton's method
constexpr std::size_t kCells = 20;  // of the joint rule's grid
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

// log E exp(rate * (X - mid)) for a coin.
double log_growth(double mean, double mid, double rate) {
  return rate < 1 ? std::log1p(mean * std::expm1(rate)) - rate * mid
                  : rate * (1 - mid) + std::log(mean + (1 - mean) * std::exp(-rate));
}

// The greatest rate up to `rate` at which that is not positive, for a mean below `mid`.
double safe_rate(double mean, double mid, double rate) {
  if (log_growth(mean, mid, rate) <= 0) return rate;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const double slope = mean / (mean + (1 - mean) * std::exp(-rate)) - mid;
    const double step = log_growth(mean, mid, rate) / slope;
    rate -= step;
    // The steps come from above, so the last is overdone.
    if (!(step > 1e-8 * rate)) break;
  }
  return rate * (1 - 1e-7);
}

// A range of a side's possible means. The pool's evidence is taken at its near end, and the trial's
// rate at its far end.
struct Cell {
  double from = 0;
  double to = 0;
  double need = 0;
  double rate = 0;

  double boundary() const { return rate > 0 ? need / rate : HUGE_VAL; }
  bool operator<(const Cell& other) const { return boundary() < other.boundary(); }
};

class Bounded final : public Noise {
 public:
  double regret(const MeanLimits& side, double /*rho*/) const override {
    return side.inference.count > 0 ? 0.5 * std::log(side.inference.count) + kRegretConstant
                                    : HUGE_VAL;
  }

  Interval within(const MeanLimits& side, double /*rho*/, double distance) const override {
    const double seen = chance(side.inference.mean);
    const double level = distance / side.inference.count;
    return {1 - highest_mean(1 - seen, level), highest_mean(seen, level)};
  }

  double variance(const MeanLimits& /*side*/, double mean) const override {
    return chance(mean) * (1 - chance(mean));
  }

  double boundary(const MeanLimits& side, double rho, double mid,
                  const Terms& terms) const override {
    // A high side is mirrored.
    const bool high = side.lower > mid;
    const double limit = high ? 1 - side.lower : side.upper;
    const double seen = chance(high ? 1 - side.inference.mean : side.inference.mean);
    mid = high ? 1 - mid : mid;
    if (!(limit < mid && mid < 1)) return HUGE_VAL;
    const double price = terms.attempt_threshold + regret(side, rho);
    const auto need_at = [&](double mean) {
      const double pool = side.inference.count * kl(seen, mean) - price;
      return terms.threshold - std::log1p(terms.eta * std::expm1(pool));
    };
    const auto rate_at = [mid](double mean) {
      return safe_rate(mean, mid, -std::log(mean) / (1 - mid));
    };
    std::vector<Cell> cells{{seen, limit, terms.threshold + terms.plain_penalty, rate_at(limit)}};
    // The cell that asks the most is halved, again and again.
    while (terms.joint && seen < limit && cells.size() < kCells) {
      Cell& worst = *std::max_element(cells.begin(), cells.end());
      const double middle = 0.5 * (worst.from + worst.to);
      const Cell upper{middle, worst.to, need_at(middle), worst.rate};
      worst.to = middle;
      worst.rate = rate_at(middle);
      cells.push_back(upper);
    }
    return std::max_element(cells.begin(), cells.end())->boundary();
  }

  double log_factor(const MeanLimits& /*side*/, double edge, double stake,
                    double value) const override {
    return chance(value) * std::log1p(stake * (1 - edge)) +
           (1 - chance(value)) * std::log1p(-stake * edge);
  }

  double risk(const MeanLimits& side, double /*rho*/, double stake) const override {
    const double seen = chance(stake > 0 ? side.inference.mean : 1 - side.inference.mean);
    if (seen >= 1) return 0;
    const double each = std::abs(stake) / side.inference.count;
    // The worst mean solves each * mean * (1 - mean) = mean - seen.
    const double root = std::sqrt((1 - each) * (1 - each) + 4 * each * seen);
    const double mean = each < 1 ? 2 * seen / (1 - each + root) : (each - 1 + root) / (2 * each);
    if (mean > 1 - 1e-12) return std::abs(stake) * (1 - seen);
    return side.inference.count * (each * (mean - seen) - kl(seen, mean));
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

  double divergence(double mean, const Tally& belief) const override {
    return kl(chance(mean), expected(belief));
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
