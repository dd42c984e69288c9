// Queries that would show an expert to be unlike every group. A broken one shows where the groups
// agree. One of a further group shows where they differ, on many tasks that are each asked often.
#pragma once

#include <functional>
#include <vector>

#include "core/model/selection.h"

namespace banditclust {

// Routine probes, of experts who are not suspect, may take this share of a run's cost.
constexpr double kProbingShare = 0.04;

// Asks a cell once if it may, and has had no more than so many `draws`. Gives the cost, or else 0.
using Ask = std::function<double(Index expert, Index task, double draws)>;

// Spends at most `routine` on those whom the `fit` has not cleared, and at most `most` in all, with
// the experts whom it suspects.
void probe(const Table& table, const Selection& fit, double routine, double most,
           const Context& context, const Ask& ask);

}  // namespace banditclust
