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
  ErrorBudget(double delta, Index experts);

  // Half the width of the confidence sequence of attempt `number` (from 1) after `draws` draws.
  double half_width(Count number, double rho, double draws) const;

  // log(1 / alpha) for an expert's trial `number` (from 1).
  double trial_surprise(int number) const;

  // For a side of attempt `number` whose pool has `draws` draws. Give zero if it is frozen.
  Rules rules(double surprise, Count number, double rho, double draws) const;

 private:
  double limits_surprise_;                           // log(2 / delta_c)
  double expert_surprise_;                           // log(n / delta_e)
  double plain_penalty_;                             // -log(1 - eta)
  std::array<double, kPowers.size()> divergence_{};  // KL(p, eta) for each power p
};

}  // namespace banditclust
