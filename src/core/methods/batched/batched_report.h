#pragma once

#include "core/design/scout.h"
#include "core/methods/batched/certifier.h"

namespace banditclust {

// The labels and guesses, the faces that are certified, and where each expert seems to lie.
Outcome batched_report(const Certifier& certifier, const Scout& scout, const Table& table,
                       const std::vector<Index>& misfits);

}  // namespace banditclust
