// Cuts of values on one line.
#pragma once

#include <vector>

namespace banditclust {

struct Cut {
  double at = 0;       // the greatest value of the lower part
  double between = 0;  // the sum of squares between the parts
};

// The cut that leaves the least spread within its two parts.
Cut best_cut(const std::vector<double>& sorted);

// Do the values fall into a few clumps, plainly more than a sample of one law would? `noise` is the
// sum of the variances with which they were measured.
bool is_clumped(std::vector<double> values, double noise);

}  // namespace banditclust
