// Tells classes with gaps between them from slices of a continuum, which a mixture fits as gladly.
#pragma once

#include "core/methods/mixture/mixture.h"

namespace banditclust {

// Places the experts on the line from a class to the rest, allowing for the noise in each one's
// place. True if, for some class, their spread along it is not that of a single hump.
bool shows_gap(const Standardised& scores, const Memberships& memberships, Stream& random,
               const Poll& poll);

}  // namespace banditclust
