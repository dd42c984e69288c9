// How delta is shared out. A threshold is log(1 / alpha), for a share alpha.
#pragma once

#include <algorithm>

#include "core/problem.h"

namespace banditclust {

class ErrorBudget {
 public:
  explicit ErrorBudget(const Problem& problem);

  // For the limits from sample `number` (from 1).
  double limits_threshold(Count number) const;
  // For all of an expert's trials together.
  double expert_threshold(Index expert) const;
  // May any expert, or this one, have a lenient trial? Each of those fails far more often.
  bool is_tolerant() const { return tolerated_ > 0; }
  bool tolerates(Index expert) const {
    return expert < tolerated_ && !std::binary_search(named_.begin(), named_.end(), expert);
  }
  bool needs_independence() const { return needs_independence_; }
  double lenient_threshold() const { return lenient_threshold_; }
  // What is added to either for its trial `number` (from 1), and again for each e-value's start.
  static double repeat_threshold(int number) {
    constexpr double kFirst = 0.95;
    if (number == 1) return -std::log(kFirst);
    return std::log(static_cast<double>(number) * (number - 1) / (1 - kFirst));
  }

  // About what the first trials of the latest experts must reach. For planning only.
  double usual_threshold() const { return usual_threshold_; }

 private:
  // Experts from `first` on who share one threshold.
  struct Cohort {
    Index first = 0;
    double threshold = 0;
  };

  std::shared_ptr<const Knowledge> known_;
  std::vector<Cohort> cohorts_;
  bool needs_independence_;
  double spread_;  // so many samples share half of the limits' delta
  double limits_delta_ = 0;
  Index tolerated_ = 0;       // the first so many experts
  std::vector<Index> named_;  // are tried strictly, since their labels name the groups
  double lenient_threshold_ = HUGE_VAL;
  double usual_threshold_ = 1000;
};

}  // namespace banditclust
