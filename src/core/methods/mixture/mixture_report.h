#pragma once

#include "core/design/scout.h"
#include "core/model/observations.h"

namespace banditclust {

Outcome mixture_report(const Observations& observations, const Scout& scout);

}  // namespace banditclust
