// A table may have a column that is no task, such as an id, a weight or a count. It shows itself by
// making groups alone, of which the other tasks know nothing.
#pragma once

#include <functional>
#include <vector>

#include "core/model/selection.h"

namespace banditclust {

struct LoneTasks {
  // The other tasks show groups of their own, or are all of another kind. The fit leaves these out.
  std::vector<Index> set_aside;
  // Nothing speaks against this one, and so the groups still rest on it.
  Index kept = kNone;
};

// Does one task do much to tell some two groups apart? If not, there is nothing to review.
bool has_leading_task(const Rows& rows, const Selection& fit);

// Fits afresh on all tasks but the given ones, of which it also gives the data.
using FitWithout = std::function<std::pair<Data, Selection>(const std::vector<Index>&)>;

// Replaces the `fit` of the `data` if any task is set aside. The fit is to have at least
// `fewest_groups`.
LoneTasks review_tasks(const Data& data, Selection& fit, Index fewest_groups,
                       const FitWithout& fit_without, const Poll& poll);

}  // namespace banditclust
