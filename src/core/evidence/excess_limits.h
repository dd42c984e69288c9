// Limits on an expert's relative excess: the sum of its excesses over that of its references'
// agreements. They are the tolerances that its sum tests would prove. vignette("proof") covers
// this.
#pragma once

#include <vector>

#include "core/evidence/sum_test.h"

namespace banditclust {

// The least term of "the excess is under this tolerance", and that of "it is over".
inline double match_bound(double tolerance) { return 1 - tolerance; }
constexpr double kMismatchBound = 1;

struct ExcessStep {
  TaskSample::Step step;
  bool is_known = true;  // otherwise its term counts at its worst
  // Both are 0 if the term is not read.
  double excess = 0;
  double agreement = 0;
};

// The `goal` is the wealth that proves a limit. With too little evidence they are 1 and -Inf.
double upper_excess_limit(const std::vector<ExcessStep>& steps, double goal);
double lower_excess_limit(const std::vector<ExcessStep>& steps, double goal);

}  // namespace banditclust
