// Where an expert seems to lie among the cores, by all its answers so far. It guides the bets, and
// is never evidence.
#pragma once

#include <vector>

#include "core/methods/batched/draft.h"

namespace banditclust {

class Standings {
 public:
  // It borrows all three.
  Standings(const Centres& centres, const std::vector<Score>& scores, const Table& table);

  // By group, less the greatest.
  std::vector<double> log_likelihoods(Index expert) const;
  // None if it has no answer on any score's task.
  Label guess(Index expert) const;
  Estimate measured(Index expert, Index score) const {
    return centres_.measure(scores_[score], table_.rows()[expert]);
  }
  // On the score that serves a group against a rival.
  Estimate measured(Index expert, Label group, Label rival) const {
    return measured(expert, score_for(scores_, group, rival));
  }
  // Its score, if it is in this group.
  Estimate expected(Index expert, Index score, Label group) const;
  // Is it plainly outside this group's core?
  bool is_outside(Index expert, Label group) const;
  // Do some group's experts lie so near a face, on the whole, that the core would better be moved?
  bool is_any_centre_off() const;

 private:
  const Centres& centres_;
  const std::vector<Score>& scores_;
  const Table& table_;
  std::vector<char> used_;  // by task
};

}  // namespace banditclust
