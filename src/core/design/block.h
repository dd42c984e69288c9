// Asks the same tasks of the same experts, in a block that may grow from round to round.
#pragma once

#include <vector>

#include "core/design/round.h"

namespace banditclust {

// A block's tasks are this share of the root of its cells, so it has more experts than tasks.
constexpr double kBlockAspect = 0.6;

struct Block {
  double experts = 0;
  double tasks = 0;

  double cells() const { return experts * tasks; }
};

// All experts in some order, and each one's place in it.
struct Queue {
  explicit Queue(std::vector<Index> experts);
  // Asks the `task` of the first `wanted` who have not had it.
  void ask_first(Round& round, Index task, double wanted) const;

  std::vector<Index> order;
  std::vector<Index> rank;
};

class GrowingBlock {
 public:
  Block size() const { return size_; }

  // Spends about `cost` on a first block of at most `most_tasks` tasks, or on one of `everyone`.
  void begin(Round& round, double cost, double most_tasks, bool everyone);
  // Grows toward the `wanted` size as far as the `cost` allows, and asks the cells that it lacks.
  // If it cannot grow enough to be worth a round, it asks nothing.
  void grow(Round& round, Block wanted, double cost);
  // The size to want while groups are missing: they may differ on few tasks, or one may be rare.
  Block wider(double most_tasks) const;
  // The size to want for so many times the `members` of a group, and the `evidence` on each expert.
  Block stronger(double members, double evidence) const;

  void persist(const Archive& archive);

 private:
  Block size_;
};

}  // namespace banditclust
