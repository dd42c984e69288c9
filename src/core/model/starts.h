// Labels from which a fit may start.
#pragma once

#include <vector>

#include "core/model/fit.h"
#include "core/model/k_means.h"

namespace banditclust {

// A table is wide if its rows have more cells than this. Components then stand in for its columns.
constexpr double kWide = 100;

double cells_a_row(const Data& data);

class Starts {
 public:
  // The `examples` are by their rows, and give way to any names in the data.
  Starts(const Data& data, Index most_groups, Examples examples, const Poll& poll);

  // Those of k-means and its kin. A `thorough` search has more.
  std::vector<Labels> fresh(Index groups, bool thorough);
  // With one group more: half of another, or the experts whom the fit explains worst.
  std::vector<Labels> grown(const Fit& fewer);
  // Experts go to the name whose bearers they are most like.
  Labels named(Index groups);
  // Do so many experts bear names that those define the groups, whatever else the table shows?
  bool are_named(Index groups) const;

 private:
  Rows rows_;  // centred; a wide table's leading components stand in for it
  Index columns_;
  bool is_wide_;
  Rows whitened_;  // the components at equal scales, so that no shared size decides the start
  Examples examples_;
  Stream random_{0, Role::method};  // the same cells give the same fit
  const Poll& poll_;
};

}  // namespace banditclust
