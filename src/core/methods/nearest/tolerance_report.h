// What a run with a tolerance shows beside its verdicts.
#pragma once

#include "core/methods/nearest/standings.h"

namespace banditclust {

// Adds each expert's excess with its limits, and the cells in which it differs from the exemplars.
// Both are for the group in `claimed`, if that has one for the expert, and otherwise the nearest.
void report_excesses(Outcome& outcome, const Exemplars& exemplars, Claims& claims,
                     const Standings& standings, const std::vector<Label>& claimed,
                     const std::function<double(Index)>& level);

}  // namespace banditclust
