// The groups as they now seem, and the scores that would certify them most cheaply.
#pragma once

#include <vector>

#include "core/design/shortlist.h"
#include "core/methods/batched/centres.h"

namespace banditclust {

struct Proposal {
  Proposal(GroupMeans means, const Table& table, const Context& context);

  // The greatest standard error of a centre's score.
  double error() const;
  // About what it costs to gain so much `evidence` from a `distance`, on all of a group's faces.
  double cost(Label group, double distance, double evidence) const;
  // The tasks on which the centres are worth measuring better: the scores', and the next best.
  Shortlist tasks_to_measure(const Context& context) const;

  Centres centres;
  double closed = 0;          // the share of the cells that cannot be asked
  std::vector<Score> scores;  // none if some pair has shown no gap
};

// The share of the cells in `table` that cannot be asked, or of all that a recorded table lacks.
double closed_share(const Cells& cells, const Table& table);

}  // namespace banditclust
