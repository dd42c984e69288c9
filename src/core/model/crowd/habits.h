// The workers' habits: each has a confusion matrix, which is drawn about that of its hidden group.
// A matrix has a row for each true option and a column for each answer, and is kept row by row.
#pragma once

#include <vector>

#include "core/context.h"

namespace banditclust {

// A worker's matrix is as near to its group's as if it had given so many answers to each true
// option.
constexpr double kGroupWorth = 20;

// What the answers show of each worker's matrix. An entry is about its hits over its exposure.
struct HabitCounts {
  HabitCounts(Index workers, Index options)
      : workers(workers), options(options), hits(place(workers)), exposures(place(workers)) {}

  Index cells() const { return options * options; }
  std::size_t place(Index worker) const { return static_cast<std::size_t>(worker) * cells(); }
  // The share of a worker's answers that are right.
  double accuracy(Index worker) const;

  Index workers;
  Index options;
  std::vector<double> hits;       // answers
  std::vector<double> exposures;  // chances to give them, which a lure raises or lowers
};

class WorkerGroups {
 public:
  WorkerGroups() = default;
  // So many groups of equal size, from the least accurate workers up.
  WorkerGroups(const HabitCounts& counts, Index groups);
  // The number of groups from `fewest` to `most` that has the best score.
  static WorkerGroups best(const HabitCounts& counts, Index fewest, Index most, const Poll& poll);

  Index groups() const { return size_of(shares_); }
  double chance(Index worker, Label group) const {
    return chances_[static_cast<std::size_t>(worker) * groups() + group];
  }
  // Takes each worker's chances of the groups anew. Gives the log evidence, up to a constant.
  double sort(const HabitCounts& counts);
  // Takes the groups' shares and matrices anew.
  void learn(const HabitCounts& counts);
  // Writes the matrix that is expected of a worker before its own answers are counted.
  void expect(Index worker, double* matrix) const;

  // The workers' chances are not stored, since sort() gives them.
  void persist(const Archive& archive, Index options);

 private:
  // With a further group, which begins as this worker's own habits.
  WorkerGroups with_group_of(Index worker, const HabitCounts& counts) const;
  double settle(const HabitCounts& counts);

  Index cells_ = 0;
  std::vector<double> shares_;
  std::vector<double> matrices_;
  std::vector<double> chances_;
  std::vector<double> surprises_;  // by worker: how badly the groups fit it
};

}  // namespace banditclust
