#pragma once

#include "core/model/columns.h"

namespace banditclust {

// Marks the two-valued columns that repeat another, or its opposite. Such a pair is two perfect
// groups to any mixture, since no factor can tie two coins together. Four or more that agree are
// left alone, as the sign of real groups.
void mark_copies(Data& data);

}  // namespace banditclust
