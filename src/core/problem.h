// What a method is asked to do.
#pragma once

#include <optional>
#include <vector>

#include "core/noise/noise.h"
#include "core/outcome.h"

namespace banditclust {

// Experts who joined later: from `first` up to the next addition's, or to the last.
struct Addition {
  Index first = 0;
  double delta = 0;  // for their labels together
};

struct Problem {
  Index experts = 0;
  Index tasks = 0;
  double delta = 0;
  Count budget = 0;
  // The number of groups lies in this range.
  Index fewest_groups = 2;
  Index most_groups = 2;
  std::vector<Label> labels;  // those known beforehand, if any
  std::vector<double> scale;  // what each task's answers have been divided by
  double origin = 0;          // what was taken off them first
  const Noise* noise = &known_noise();
  bool retries = false;             // is an NA a failed query, rather than a lost cell?
  std::vector<Index> likely_tasks;  // where earlier answers suggest looking first, the best first
  std::vector<Addition> additions;
  std::optional<Outcome>
      settled;  // of the experts before the first addition, if their run had ended
};

}  // namespace banditclust
