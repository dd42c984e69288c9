// A fitted mixture as labels and tables, on the tasks' own scales.
#pragma once

#include "core/methods/mixture/ensemble.h"
#include "core/model/observations.h"

namespace banditclust {

// An expert from `first_newcomer` on who is unlike every class gets no label.
Outcome mixture_report(const Readings& readings, const Standardised& scores, const Ensemble& fitted,
                       const Examples& examples, Index first_newcomer);

}  // namespace banditclust
