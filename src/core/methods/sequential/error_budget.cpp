#include "core/methods/sequential/error_budget.h"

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

ErrorBudget::ErrorBudget(double delta, Index experts) {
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

double ErrorBudget::half_width(Count number, double rho, double draws) const {
  const double surprise = limits_surprise_ + log_inverse_weight(number);
  return std::sqrt((draws + rho) * (std::log1p(draws / rho) + 2 * surprise)) / draws;
}

double ErrorBudget::trial_surprise(int number) const {
  if (number == 1) return expert_surprise_ - std::log(kFirstTrialShare);
  return expert_surprise_ - std::log1p(-kFirstTrialShare) + log_inverse_weight(number - 1);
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
