#pragma once

#include "core/batch.h"
#include "core/random/stream.h"

namespace banditclust {

// The number of successes in `trials` trials, in constant time.
Count binomial(Count trials, double chance, Stream& noise);

}  // namespace banditclust
