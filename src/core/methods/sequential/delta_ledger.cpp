#include "core/methods/sequential/delta_ledger.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace banditclust {
namespace {

constexpr double kLeastLimitsShare = 0.05;
constexpr double kFirstTrialShare = 0.95;

// log(1 / w) for the weights w = 1 / (m (m + 1)), which sum to 1.
double log_inverse_weight(Count number) {
  const auto m = static_cast<double>(number);
  return std::log(m * (m + 1));
}

}  // namespace

DeltaLedger::DeltaLedger(double delta, Index experts) {
  const double n = experts;
  // With two experts there is no trial, and the limits take all of delta.
  const double limits_share = std::max(kLeastLimitsShare, 2 / n);
  limits_surprise_ = std::log(2 / limits_share) - std::log(delta);
  expert_surprise_ = std::log(n) - std::log(delta) - (experts > 2 ? std::log1p(-limits_share) : 0);
  const double eta = std::clamp(2 / std::sqrt(n), 0.05, 0.5);
  plain_penalty_ = -std::log1p(-eta);
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    const double p = kPowers[place];
    divergence_[place] = p * std::log(p / eta) + (1 - p) * std::log((1 - p) / (1 - eta));
  }
}

double DeltaLedger::half_width(Count number, double rho, double draws) const {
  const double surprise = limits_surprise_ + log_inverse_weight(number);
  return std::sqrt((draws + rho) * (std::log1p(draws / rho) + 2 * surprise)) / draws;
}

double DeltaLedger::trial_surprise(int number) const {
  if (number == 1) return expert_surprise_ - std::log(kFirstTrialShare);
  return expert_surprise_ - std::log1p(-kFirstTrialShare) + log_inverse_weight(number - 1);
}

double DeltaLedger::boundary(const SideView& side, double surprise, Count attempt,
                             double rho) const {
  // The limit rule.
  double best = side.to_limit > 0 ? (surprise + plain_penalty_) / (2 * side.to_limit)
                                  : std::numeric_limits<double>::infinity();
  if (side.draws <= 0 || side.to_mean <= 0) return best;
  // The joint rule: the least b with 2 b D - 2 b^2 v / p >= needed.
  const double variance = (side.draws + rho) / (side.draws * side.draws);
  const double price = log_inverse_weight(attempt) + 0.5 * std::log1p(side.draws / rho);
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    const double needed = surprise + divergence_[place] + kPowers[place] * price;
    const double slack = 1 - 2 * variance * needed / kPowers[place] / side.to_mean / side.to_mean;
    if (slack >= 0) best = std::min(best, needed / (side.to_mean * (1 + std::sqrt(slack))));
  }
  return best;
}

}  // namespace banditclust
