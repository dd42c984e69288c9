#pragma once

#include "core/methods/batched/certifier.h"
#include "core/methods/batched/explorer.h"

namespace banditclust {

// The labels and guesses, the faces that are certified, and where each expert seems to lie.
Outcome batched_report(const Certifier& certifier, const Explorer& explorer, const Table& table,
                       const std::vector<Index>& misfits);

}  // namespace banditclust
