#pragma once

#include <vector>

#include "core/model/table.h"

namespace banditclust {

struct Component {
  std::vector<double> scores;  // by row, and of length one
  double size = 0;             // its singular value
};

// The leading singular vectors, with gaps read as zero, after at most `most_steps` of iteration.
std::vector<Component> principal_components(const Rows& rows, Index tasks, Index count,
                                            int most_steps, Stream& random, const Poll& poll);

}  // namespace banditclust
