// Chooses a wave's test, and whether to tighten the certificate first, by projected cost.
#pragma once

#include <array>

#include "core/methods/sequential/attempt.h"
#include "core/search/tuning.h"

namespace banditclust {

// The test of every trial in a wave. Arrays go by the label that a trial may end with.
struct Test {
  double mid = 0;
  std::array<double, 2> boundary{};  // how far the sum of (x - mid) must move toward that label
  std::array<double, 2> drift{};     // how far one draw is expected to move it
  double cost = 0;                   // expected draws for an expert
};

class Planner {
 public:
  // `shares` are the groups' shares so far, and `surprise` is the trials' log(1 / alpha).
  Planner(const Attempt& attempt, const ErrorBudget& error_budget, std::array<double, 2> shares,
          double threshold)
      : attempt_(attempt),
        error_budget_(error_budget),
        shares_(shares),
        threshold_(threshold),
        cost_(best_test().cost) {}

  // The cheapest test on a grid of thresholds, shifted by `dither` in [-1, 1] so that no
  // recorded value can sit on the threshold for ever.
  Test best_test(double dither = 0) const;

  // Further draws of each side that would pay for themselves, with `waiting` experts to go.
  std::array<Count, 2> top_ups(double waiting, const Tuning& tuning) const;

  double wave_size(double waiting, const Tuning& tuning) const;

 private:
  Test test_at(double mid, const Terms& terms) const;

  Attempt attempt_;
  const ErrorBudget& error_budget_;
  std::array<double, 2> shares_;
  double threshold_;
  double cost_;  // of the best test
};

// Rough costs at a given gap: of one expert's trial, and of one side of an attempt.
double trial_cost(double gap, double threshold);
double attempt_cost(double gap, const ErrorBudget& error_budget, Count number);

// An attempt is dropped when even its gap plus this many standard errors is too small. The number
// grows with the queries `spent` so far. If real gaps were dropped at a fixed rate while each new
// search cost more than the last, the mean cost would be infinite.
double patience(double spent, double attempt_cost, const Tuning& tuning);

}  // namespace banditclust
