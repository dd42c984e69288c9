// A fitted mixture as labels and tables, on the tasks' own scales.
#pragma once

#include "core/methods/mixture/mixture_fit.h"

namespace banditclust {

Outcome mixture_report(const Table& table, const Memberships& memberships, const MixtureFit& fit);

}  // namespace banditclust
