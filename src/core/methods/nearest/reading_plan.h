// How far each expert reads on in a round, and how far ahead the exemplars do. Any choice is valid,
// since it only decides where a test stops.
#pragma once

#include "core/methods/nearest/standings.h"

namespace banditclust {

struct ReadingPlan {
  double horizon = 0;  // the draws that the next round should have
  // The experts who are not worth reading on: they lie at a boundary, or lack too many answers.
  std::vector<Index> between;
  std::vector<Index> wanting;
  bool has_hope = false;  // for anyone else
  double spare = 0;       // of the budget, once everyone has what it is likely to need
  bool lacks_budget = false;
};

// Appends the experts' cells to the batch, within the budget that it leaves. The `rounds` include
// this one, and the exemplars can be asked further draws in the first so many `drawing_rounds`.
ReadingPlan plan_reading(Batch& batch, Claims& claims, const OpenTrials& open, double rounds,
                         double drawing_rounds, const Context& context);

}  // namespace banditclust
