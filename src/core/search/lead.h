#pragma once

#include <array>

#include "core/batch.h"

namespace banditclust {

// A task that looks worth testing.
struct Lead {
  Index task = kNone;
  double gap = 0;
  std::array<Index, 2> experts{kNone, kNone};  // set by the split search only
};

}  // namespace banditclust
