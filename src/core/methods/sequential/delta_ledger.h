// How the sequential method spends delta, and the two boundaries that this buys. Every formula
// here is part of the proof in vignette("proof"): change the two together.
#pragma once

#include <array>

#include "core/batch.h"

namespace banditclust {

// One side of an attempt, as seen from a threshold `mid`.
struct SideView {
  double to_limit = 0;  // from `mid` to the side's nearer confidence limit
  double to_mean = 0;   // from `mid` to the side's pooled mean
  double draws = 0;     // behind that mean; zero if the attempt is frozen
};

class DeltaLedger {
 public:
  DeltaLedger(double delta, Index experts);

  // Half the width of the confidence sequence of attempt `number` (from 1) after `draws` draws.
  double half_width(Count number, double rho, double draws) const;

  // log(1 / alpha) for an expert's trial `number` (from 1).
  double trial_surprise(int number) const;

  // How far a trial's sum must move away from `side` to rule that side out. Infinite if neither
  // rule applies.
  double boundary(const SideView& side, double surprise, Count attempt, double rho) const;

 private:
  static constexpr std::array<double, 6> kPowers{0.03, 0.08, 0.2, 0.4, 0.7, 0.95};

  double limits_surprise_;                           // log(2 / delta_c)
  double expert_surprise_;                           // log(n / delta_e)
  double plain_penalty_;                             // -log(1 - eta)
  std::array<double, kPowers.size()> divergence_{};  // KL(p, eta) for each power p
};

}  // namespace banditclust
