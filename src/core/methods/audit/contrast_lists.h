// The contrasts of a series of audits. The first audit fixes them, and the later ones read them
// back.
#pragma once

#include "core/design/contrasts.h"
#include "core/methods/method.h"

namespace banditclust {

using Contrasts = std::vector<std::vector<Contrast>>;  // by group

// From the fit's means in the `settings`, and the means that were `surveyed` where it has none.
Contrasts fix_contrasts(const Problem& problem, const Settings& settings,
                        const std::vector<GroupMean>& surveyed);

// Adds the tables `contrasts` and `terms`, which the next audit finds among its settings.
void report_contrasts(const Contrasts& contrasts, Outcome& outcome);
Contrasts stored_contrasts(const Problem& problem, const Settings& settings);

}  // namespace banditclust
