// How the sequential method spends delta. Every formula
// here is part of the proof in vignette("proof"): change the two together.
#pragma once

#include "core/problem.h"

namespace banditclust {

class ErrorBudget {
 public:
  // For two groups, limits come in pairs, numbered by attempt.
  explicit ErrorBudget(const Problem& problem);
  // For more, each pool has a number of its own, and there are many.
  static ErrorBudget for_many_groups(const Problem& problem);

  const Noise& noise() const { return *noise_; }

  // log(1 / alpha) for the limits of attempt or pool `number` (from 1).
  double limits_threshold(Count number) const;

  // log(1 / alpha) for an expert's trial `number` (from 1).
  double trial_threshold(int number) const;

  // What is added to that for fresh start `number` (from 1) of a wealth within the trial.
  static double start_threshold(int number);

  // For a trial with this `surprise`, on attempt `number`.
  Terms terms(double threshold, Count number, bool frozen) const;

 private:
  ErrorBudget(const Problem& problem, double limits_share, int sides, double spread);

  const Noise* noise_;
  double spread_;            // about how many numbers share half of the limits' delta
  double limits_threshold_;  // log(sides / delta_c)
  double expert_threshold_;  // log(n / delta_e)
  Terms terms_;              // those that all trials share
};

}  // namespace banditclust
