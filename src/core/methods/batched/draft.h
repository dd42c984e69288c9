// The groups as they now seem, and the scores that would certify them most cheaply.
#pragma once

#include <vector>

#include "core/methods/batched/centres.h"

namespace banditclust {

struct Draft {
  // A share `closed` of the cells cannot be asked.
  Draft(Centres found, Index experts, double closed);

  // The greatest standard error of a centre's score.
  double doubt() const;
  // About what it costs to gain so much `evidence` from a `distance`: on every face of
  // a group, or on the scores that serve it.
  double cost(Label group, bool every_face, double distance, double evidence) const;

  Centres centres;
  std::vector<Score> scores;  // none if some pair has shown no gap
};

// The score on which a member of a group is tried against a rival.
Index score_for(const std::vector<Score>& scores, Label group, Label rival);

}  // namespace banditclust
