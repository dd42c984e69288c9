// k-means, on rows that may have gaps. Every column must be centred.
#pragma once

#include <vector>

#include "core/model/table.h"

namespace banditclust {

using Labels = std::vector<Label>;

// The best of splitting in two again and again, and of `starts` from far-apart rows. An empty row
// stays undecided, and so do all rows if no two of them differ.
Labels k_means(const Rows& rows, Index tasks, Index groups, int starts, Stream& random,
               const Poll& poll);

// From just one start of the second kind.
Labels seeded_k_means(const Rows& rows, Index tasks, Index groups, Stream& random,
                      const Poll& poll);

// Cuts the group that gains most in two, until there are `more` groups.
Labels divided(const Rows& rows, Index tasks, Labels labels, Index groups, Index more,
               Stream& random, const Poll& poll);

// The two clumps of the task with finely graded values that falls apart most plainly. Among many
// idle tasks, k-means would miss them. It is empty if no task does.
Labels plainest_split(const Rows& rows, Index tasks);

}  // namespace banditclust
