// An expert's own deviation on a task comes back with every repeat, so repeats count for less.
#pragma once

#include <algorithm>
#include <vector>

#include "core/model/memberships.h"
#include "core/model/observations.h"

namespace banditclust {

// How many independent answers a cell's `draws` amount to, at this intraclass correlation.
inline double effective_draws(double draws, double correlation) {
  // The correlation is at least this, so that no one cell can outweigh all others.
  constexpr double kLeast = 0.03;
  return draws > 0 ? draws / (1 + (draws - 1) * std::max(kLeast, correlation)) : 0;
}

// The readings as a mixture takes them, with each cell weighted by its effective sample size.
Standardised weighed(const Readings& readings, Index most_groups, const Memberships& memberships);

// Turns the weights from draws into effective sample sizes.
void weigh(Rows& rows, const std::vector<Scale>& scales);

}  // namespace banditclust
