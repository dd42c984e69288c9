// Queries that would show an expert to be unlike every group. A broken one shows where the groups
// agree. One of a further group shows where they differ, on many tasks that are each asked often.
#pragma once

#include <vector>

#include "core/design/round.h"
#include "core/model/selection.h"

namespace banditclust {

// Under a MisfitWatch, routine probes may take this share of a run's cost. They are those of
// experts who are not suspect.
constexpr double kProbingShare = 0.04;

// A repeat is worth asking only if its correlation with the first answer is below this.
constexpr double kMostRepeatCorrelation = 0.5;

// Spends at most `routine` on those whom the `fit` has not cleared, and at most `most` in all, with
// the experts whom it suspects.
void probe(Round& round, const Selection& fit, double routine, double most);

// Names the misfits of a method whose labels come from its own tests, and pays for their probes.
class MisfitWatch {
 public:
  struct Budget {
    // Over the whole run, routine probes are due this `share` of its cost, and at `least` so much.
    double share = 0;
    double least = 0;
    // In this round, they may take so much, and all probes together that much.
    double routine = 0;
    double most = 0;
  };

  // Ascending.
  const std::vector<Index>& named() const { return named_; }
  bool names(Index expert) const {
    return std::binary_search(named_.begin(), named_.end(), expert);
  }

  // Takes the `guesses` for the groups. The `typical` experts define those, and so always fit.
  void find(const Observations& observations, const std::vector<Label>& guesses, Index groups,
            const std::vector<Index>& typical, const Poll& poll);
  // Follows find(). Routine probes only ride along with other queries, so they take no round.
  void probe(Round& round, Budget budget);
  void persist(const Archive& archive, Index experts);

 private:
  Selection fit_{0, 1};
  std::vector<Index> named_;
  double spent_ = 0;
};

}  // namespace banditclust
