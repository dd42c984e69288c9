// Where an expert seems to lie among the cores, by all its answers so far. It guides the bets, and
// is never evidence.
#pragma once

#include <vector>

#include "core/methods/batched/proposal.h"

namespace banditclust {

class Positions {
 public:
  // It borrows all three.
  Positions(const Centres& centres, const std::vector<Score>& scores, const Table& table);

  // By group, less the greatest.
  std::vector<double> log_likelihoods(Index expert) const;
  // None if it has no answer on any score's task.
  Label guess(Index expert) const;
  // These `labels`, with a guess for each expert who has none.
  std::vector<Label> guesses(std::vector<Label> labels) const;
  Estimate measured(Index expert, Index score) const {
    return centres_.measure(scores_[score], table_.rows()[expert]);
  }
  // Its score, if it is in this group.
  Estimate expected(Index expert, Index score, Label group) const;
  // Is it plainly outside this group's core?
  bool is_outside(Index expert, Label group) const;

 private:
  const Centres& centres_;
  const std::vector<Score>& scores_;
  const Table& table_;
  std::vector<char> used_;  // by task
};

}  // namespace banditclust
