// The groups as they now seem, and the scores that would certify them most cheaply.
#pragma once

#include <vector>

#include "core/methods/batched/centres.h"

namespace banditclust {

struct Proposal {
  // A share `closed` of the cells cannot be asked.
  Proposal(Centres found, Index experts, double closed);

  // The greatest standard error of a centre's score.
  double error() const;
  // About what it costs to gain so much `evidence` from a `distance`, on all of a group's faces.
  double cost(Label group, double distance, double evidence) const;

  Centres centres;
  std::vector<Score> scores;  // none if some pair has shown no gap
};

}  // namespace banditclust
