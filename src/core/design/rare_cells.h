// Finds the members of a group that is too rare for a panel, by successive halving over pairs of an
// expert and a task. Each round reads new cells once, and those that stand out most again.
#pragma once

#include <vector>

#include "core/design/round.h"

namespace banditclust {

class RareCells {
 public:
  // Of the cells on these `tasks`, where most experts must have about the same mean.
  RareCells(const Table& table, std::vector<Index> tasks, const Noise& noise);

  // Those that plainly differ from the rest of their task, the plainest first.
  Batch found() const;
  // Spends about `size`. New cells are of use only if `later` rounds can follow them up.
  void ask(Round& round, double size, bool later) const;

 private:
  struct Candidate {
    double odds;  // the log Bayes factor for its differing
    Request cell;
  };

  std::vector<Index> tasks_;
  std::vector<Candidate> candidates_;  // the best first
  double threshold_ = 0;
};

}  // namespace banditclust
