#pragma once

#include "core/model/observations.h"
#include "core/model/selection.h"

namespace banditclust {

Outcome mixture_report(const Observations& observations, Selection fit);

}  // namespace banditclust
