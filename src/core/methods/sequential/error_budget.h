// How the sequential method spends delta, and the two boundaries that this buys. Every formula
// here is part of the proof in vignette("proof"): change the two together.
#pragma once

#include <array>

#include "core/batch.h"

namespace banditclust {

// The joint rule's choices of p.
constexpr std::array<double, 6> kPowers{0.03, 0.08, 0.2, 0.4, 0.7, 0.95};

// What it takes for a trial to rule out one side of a certificate.
struct Rules {
  double limit_need = 0;                            // the limit rule's right-hand side
  std::array<double, kPowers.size()> joint_need{};  // the joint rule's, for each p
  double variance = 0;                              // v; zero where the joint rule does not apply

  // How far the trial's sum must move away from the side, whose nearer limit and pooled mean lie
  // this far from the threshold. Infinite if neither rule can be met.
  double boundary(double to_limit, double to_mean) const;
};

class ErrorBudget {
 public:
  // For two groups, limits come in pairs, numbered by attempt.
  ErrorBudget(double delta, Index experts);
  // For more, each pool has a number of its own, and there are many.
  static ErrorBudget for_many_groups(double delta, Index experts);

  // Half the width of the confidence sequence of attempt `number` (from 1) after `draws` draws.
  double half_width(Count number, double rho, double draws) const;

  // log(1 / alpha) for an expert's trial `number` (from 1).
  double trial_surprise(int number) const;

  // What is added to that for fresh start `number` (from 1) of a wealth within the trial.
  static double start_surprise(int number);

  // For a side of attempt `number` whose pool has `draws` draws. Give zero if it is frozen.
  Rules rules(double surprise, Count number, double rho, double draws) const;

 private:
  ErrorBudget(double delta, Index experts, double limits_share, int sides, double spread);

  double spread_;           // about how many numbers share half of the limits' delta
  double limits_surprise_;  // log(sides / delta_c)
  double expert_surprise_;  // log(n / delta_e)
  double plain_penalty_;    // -log(1 - eta)
  std::array<double, kPowers.size()> divergence_{};  // KL(p, eta) for each power p
};

}  // namespace banditclust
