// Experts whose draws fit no group.
#pragma once

#include <vector>

#include "core/outcome.h"
#include "core/search/bets.h"

namespace banditclust {

// add_misfits() errs about once in exp(kMisfitThreshold) = 20,000 sound runs.
constexpr double kMisfitThreshold = 9.9;

// The evidence that the mean behind `draws` lies outside a region: about half a squared z-score.
inline double misfit(const Tally& draws, const Bets& against) {
  return draws.count > 0 ? draws.count * against.drift(draws.mean) : 0;
}

// Adds a finding for each expert whose draws on the outcome's task are far from all the `limits`
// there. It needs no query.
void add_misfits(Outcome& outcome, const std::vector<TaskLimits>& limits, const Noise& noise);

// How an expert stands, on one task, to the one group that is left for it.
struct FitOnTask {
  double draws = 0;
  double misfit = 0;
  double drift = 0;  // of the misfit, for an expert of the group that lies farthest off
  bool open = false;
};
struct SecondLook {
  Index column = kNone;  // to ask before the verdict, if any
  Count draws = 0;
  bool fits = true;
};
// The tasks that mark the group out must not speak against it. `threshold` is the trial's.
SecondLook second_look(const std::vector<FitOnTask>& fits, double threshold, Index groups);

}  // namespace banditclust
