// What the names of examples add to the chances that their answers give.
#pragma once

#include "core/model/memberships.h"

namespace banditclust {

// An example leans to the class of those with its name, and away from those of other names. Any
// name may be false, so enough answers outweigh it.
Memberships with_names(Memberships chances, const Examples& examples);

}  // namespace banditclust
