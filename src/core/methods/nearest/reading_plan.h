// How far each expert reads on in a round, and how far ahead the exemplars do. Any choice is valid,
// since it only decides where a test stops.
#pragma once

#include "core/methods/nearest/standings.h"

namespace banditclust {

struct ReadingPlan {
  double horizon = 0;           // the draws that the next round should have
  std::vector<Index> hopeless;  // they lie at a boundary
  double spare = 0;             // of the budget, once everyone has what it is likely to need
  bool lacks_budget = false;
};

// Appends the experts' cells to the batch. `room` is for each one's further queries, and `rounds`
// includes this one.
ReadingPlan plan_reading(Batch& batch, Claims& claims, const OpenTrials& open,
                         const std::vector<double>& room, double rounds, const Context& context);

}  // namespace banditclust
