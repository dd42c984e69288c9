#include "core/methods/sequential/error_budget.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace banditclust {
namespace {

constexpr double kLeastLimitsShare = 0.05;
constexpr double kFirstTrialShare = 0.95;

// log(1 / w) for the weights w = s / ((m + s - 1) (m + s)), which sum to 1 over m = 1, 2, ...
double log_inverse_weight(Count number, double spread = 1) {
  const double m = static_cast<double>(number) + spread;
  return std::log((m - 1) * m / spread);
}

}  // namespace

// With two experts there is no trial, and the limits take all of delta.
ErrorBudget::ErrorBudget(double delta, Index experts)
    : ErrorBudget(delta, experts, std::max(kLeastLimitsShare, 2.0 / experts), 2, 1) {}

ErrorBudget ErrorBudget::for_many_groups(double delta, Index experts) {
  return {delta, experts, std::clamp(8.0 / experts, 0.1, 0.5), 1, 8};
}

ErrorBudget::ErrorBudget(double delta, Index experts, double limits_share, int sides, double spread)
    : spread_(spread) {
  const double n = experts;
  limits_surprise_ = std::log(sides / limits_share) - std::log(delta);
  expert_surprise_ =
      std::log(n) - std::log(delta) - (limits_share < 1 ? std::log1p(-limits_share) : 0);
  const double eta = std::clamp(2 / std::sqrt(n), 0.05, 0.5);
  plain_penalty_ = -std::log1p(-eta);
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    const double p = kPowers[place];
    divergence_[place] = p * std::log(p / eta) + (1 - p) * std::log((1 - p) / (1 - eta));
  }
}

double ErrorBudget::half_width(Count number, double rho, double draws) const {
  const double surprise = limits_surprise_ + log_inverse_weight(number, spread_);
  return std::sqrt((draws + rho) * (std::log1p(draws / rho) + 2 * surprise)) / draws;
}

double ErrorBudget::trial_surprise(int number) const {
  return expert_surprise_ + start_surprise(number);
}

double ErrorBudget::start_surprise(int number) {
  if (number == 1) return -std::log(kFirstTrialShare);
  return -std::log1p(-kFirstTrialShare) + log_inverse_weight(number - 1);
}

Rules ErrorBudget::rules(double surprise, Count number, double rho, double draws) const {
  Rules rules;
  rules.limit_need = surprise + plain_penalty_;
  if (draws <= 0) return rules;
  rules.variance = (draws + rho) / (draws * draws);
  const double price = log_inverse_weight(number) + 0.5 * std::log1p(draws / rho);
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    rules.joint_need[place] = surprise + divergence_[place] + kPowers[place] * price;
  }
  return rules;
}

double Rules::boundary(double to_limit, double to_mean) const {
  double best =
      to_limit > 0 ? limit_need / (2 * to_limit) : std::numeric_limits<double>::infinity();
  if (variance <= 0 || to_mean <= 0) return best;
  // The least b with 2 b to_mean - 2 b^2 v / p >= need.
  const double blur = 2 * variance / to_mean / to_mean;
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    const double slack = 1 - blur * joint_need[place] / kPowers[place];
    if (slack >= 0) best = std::min(best, joint_need[place] / (to_mean * (1 + std::sqrt(slack))));
  }
  return best;
}

}  // namespace banditclust
