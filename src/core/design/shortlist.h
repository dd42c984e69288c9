// Lists of tasks, the most promising for their price first.
#pragma once

#include <deque>
#include <set>
#include <vector>

#include "core/design/group_means.h"

namespace banditclust {

using Ranking = std::deque<Index>;

// `gaps` is by task. Ties are in random order.
Ranking ranking(const std::vector<double>& gaps, const Context& context);
// By how far two groups' means lie apart.
Ranking pair_ranking(const GroupMeans& means, Label one, Label other, const Context& context);

// Tasks in the order in which they are first offered.
struct Shortlist {
  void add(Index task) {
    if (taken.insert(task).second) tasks.push_back(task);
  }
  // Takes a ranking's best that is not yet taken, and uses the ranking up so far.
  void add_next(Ranking& ranking);

  std::vector<Index> tasks;
  std::set<Index> taken;
};

// How much each task's cells vary, in squared `units`. Few cells are shrunk toward the usual.
std::vector<double> relative_variances(const Table& table, const std::vector<double>& units);

}  // namespace banditclust
