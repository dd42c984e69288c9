#include "core/evidence/error_budget.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

constexpr double kAddedLimitsShare = 0.02;        // of an addition's delta
constexpr double kLenientLimitsShare = 9.0 / 14;  // of what the lenient trials leave

}  // namespace

ErrorBudget::ErrorBudget(const Problem& problem)
    : known_(problem.known),
      needs_independence_(problem.independent_trials),
      spread_(std::min(8, 3 * (problem.most_groups - 1))) {
  const auto add_cohort = [this](Index first, Index last, double delta, double limits_share) {
    limits_delta_ += limits_share * delta;
    cohorts_.push_back(
        {first, std::log(last - first) - std::log(delta) - std::log1p(-limits_share)});
    usual_threshold_ = cohorts_.back().threshold;
  };
  if (known_) {
    limits_delta_ = known_->limits_delta;
    for (const Knowledge::Expert& expert : known_->experts) {
      usual_threshold_ = std::min(usual_threshold_, expert.threshold);
    }
  } else {
    const Index experts = problem.first_newcomer();
    if (const double share = problem.lenient_share; share > 0) {
      const double allowed = problem.allowed_mistakes();
      // Markov's inequality, which holds however the experts' answers depend on one another.
      lenient_threshold_ = std::log(experts / (allowed + 1)) - std::log(share * problem.delta);
      add_cohort(0, experts, (1 - share) * problem.delta, kLenientLimitsShare);
      tolerated_ = experts;
      for (const Example& example : problem.examples) named_.push_back(example.expert);
      std::sort(named_.begin(), named_.end());
      usual_threshold_ = lenient_threshold_;
    } else {
      add_cohort(0, experts, problem.delta, std::clamp(spread_ / experts, spread_ / 80, 0.5));
    }
  }
  const std::vector<Addition>& additions = problem.additions;
  for (std::size_t place = 0; place < additions.size(); ++place) {
    const auto [first, delta] = additions[place];
    const Index last = place + 1 < additions.size() ? additions[place + 1].first : problem.experts;
    if (!known_ || first >= size_of(known_->experts))
      add_cohort(first, last, delta, kAddedLimitsShare);
  }
  if (known_ &&
      size_of(known_->experts) != (cohorts_.empty() ? problem.experts : cohorts_[0].first))
    throw BadState("additions");
}

double ErrorBudget::limits_threshold(Count number) const {
  // These weights sum to 1.
  const double m = static_cast<double>(number) + spread_;
  return std::log((m - 1) * m / spread_) - std::log(limits_delta_);
}

double ErrorBudget::expert_threshold(Index expert) const {
  if (known_ && expert < size_of(known_->experts)) return known_->experts[expert].threshold;
  const auto has_joined = [expert](const Cohort& cohort) { return cohort.first <= expert; };
  return std::prev(std::partition_point(cohorts_.begin(), cohorts_.end(), has_joined))->threshold;
}

}  // namespace banditclust
