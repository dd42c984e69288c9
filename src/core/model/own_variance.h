// How far the experts of a group differ from one another on each task, beyond the noise.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "core/model/memberships.h"

namespace banditclust {

// Of one answer, in one group on one task.
struct TaskNoise {
  double variance = 0;
  double cautious = 0;  // the same, but never zero by luck
  // A coin's variance follows from its mean, so only repeats show that experts differ.
  bool is_coin = false;
  double freedom = HUGE_VAL;  // on which the variance rests
};

struct OwnVariances {
  std::vector<double> variances;    // the usual one, unless the task's cells show more
  std::vector<double> unexplained;  // what they show, in standard errors
  double usual_noise = 0;
};

// `noise(task, draws)` is given a group's draws on that task.
OwnVariances own_variances(const Rows& rows, Index tasks, const Memberships& groups,
                           const std::function<TaskNoise(Index, const Tally&)>& noise);

}  // namespace banditclust
