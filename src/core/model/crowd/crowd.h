// The model of a crowd, which vignette("crowd") writes down, as it is fitted: by sweeps that read
// each item with the workers' matrices, and then count the answers toward those.
#pragma once

#include <functional>
#include <vector>

#include "core/model/crowd/items.h"

namespace banditclust {

class Crowd {
 public:
  // It borrows the `answers`, and begins from their votes.
  explicit Crowd(const CrowdAnswers& answers);

  void fit(Index fewest_groups, Index most_groups, const Poll& poll);
  // Takes a stored fit. Unless it `has_all` the answers, it is of the first so many items, and a
  // few sweeps bring the workers and the items up to date, with the groups as they were.
  void restore(const Archive& archive, bool has_all, const Poll& poll);
  void persist(const Archive& archive);

  const CrowdAnswers& answers() const { return answers_; }
  const HabitCounts& counts() const { return counts_; }
  const WorkerGroups& groups() const { return groups_; }
  // Calls `use(item, belief)` for each item that is `wanted`, or for all.
  void read_items(const std::function<void(Index, ItemBelief&)>& use, const Poll& poll,
                  const std::vector<char>& wanted = {}) const;

 private:
  double* truths(Index item) {
    return &truths_[static_cast<std::size_t>(item) * answers_.options()];
  }
  void count_plainly();
  // Gives how far the items' chances have moved, on average. It `learns` the prior too, or keeps
  // it.
  double sweep(bool learns, const Poll& poll);
  void learn_prior(const std::vector<double>& states);

  const CrowdAnswers& answers_;
  std::vector<double> votes_;   // each option's share of them
  std::vector<double> prior_;   // of an item's states
  std::vector<double> truths_;  // by item, then option: the chances that are in the counts
  HabitCounts counts_;
  WorkerGroups groups_;
};

}  // namespace banditclust
