#include "core/evidence/error_budget.h"

#include <algorithm>
#include <cmath>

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
ErrorBudget::ErrorBudget(const Problem& problem)
    : ErrorBudget(problem, std::max(kLeastLimitsShare, 2.0 / problem.experts), 2, 1) {}

ErrorBudget ErrorBudget::for_many_groups(const Problem& problem) {
  return {problem, std::clamp(8.0 / problem.experts, 0.1, 0.5), 1, 8};
}

ErrorBudget::ErrorBudget(const Problem& problem, double limits_share, int sides, double spread)
    : noise_(problem.noise), spread_(spread) {
  const double n = problem.experts;
  const double delta = problem.delta;
  limits_threshold_ = std::log(sides / limits_share) - std::log(delta);
  expert_threshold_ =
      std::log(n) - std::log(delta) - (limits_share < 1 ? std::log1p(-limits_share) : 0);
  const double eta = std::clamp(2 / std::sqrt(n), 0.05, 0.5);
  terms_.eta = eta;
  terms_.plain_penalty = -std::log1p(-eta);
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    const double p = kPowers[place];
    terms_.divergence[place] = p * std::log(p / eta) + (1 - p) * std::log((1 - p) / (1 - eta));
  }
}

double ErrorBudget::limits_threshold(Count number) const {
  return limits_threshold_ + log_inverse_weight(number, spread_);
}

double ErrorBudget::trial_threshold(int number) const {
  return expert_threshold_ + start_threshold(number);
}

double ErrorBudget::start_threshold(int number) {
  if (number == 1) return -std::log(kFirstTrialShare);
  return -std::log1p(-kFirstTrialShare) + log_inverse_weight(number - 1);
}

Terms ErrorBudget::terms(double threshold, Count number, bool frozen) const {
  Terms terms = terms_;
  terms.threshold = threshold;
  terms.attempt_threshold = log_inverse_weight(number);
  terms.joint = !frozen;
  return terms;
}

}  // namespace banditclust
