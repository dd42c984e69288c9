#pragma once

#include <cmath>
#include <vector>

#include "core/model/table.h"
#include "core/model/thresholds.h"

namespace banditclust {

// The log of the sum of the exponentials, leaving out the element `skipped`.
double log_sum(const double* logs, Index size, Index skipped = kNone);

// Each expert's log chance of each group.
class Memberships {
 public:
  Memberships(Index experts, Index groups)
      : groups_(groups), logs_(place(experts), -std::log(groups)) {}
  // Experts lean to their labels by these log `odds`.
  Memberships(const std::vector<Label>& labels, Index groups, double odds);

  Index groups() const { return groups_; }
  Index experts() const { return static_cast<Index>(logs_.size() / groups_); }
  const double* of(Index expert) const { return &logs_[place(expert)]; }
  double chance(Index expert, Label label) const { return std::exp(of(expert)[label]); }
  Label likeliest(Index expert) const {
    return static_cast<Label>(std::max_element(of(expert), of(expert) + groups_) - of(expert));
  }
  std::vector<Label> labels() const;
  // The log odds of the likeliest group against all others.
  double log_odds(Index expert) const;
  bool any_short_of(double odds) const;

  // Takes log densities up to a constant, and returns that constant.
  double set(Index expert, const std::vector<double>& log_densities);
  // Likewise, and gives the expert's `chances`, which then cost nothing more.
  double set(Index expert, const std::vector<double>& log_densities, std::vector<double>& chances);
  // Of these experts only, in this order.
  Memberships among(const std::vector<Index>& experts) const;

  void persist(const Archive& archive, Range groups);

 private:
  std::size_t place(Index expert) const { return static_cast<std::size_t>(expert) * groups_; }

  Index groups_;
  std::vector<double> logs_;
};

// One group's cells on one task, each counted by its expert's chance of the group.
struct GroupCells {
  Tally draws;
  double cells = 0;
};
// By group, then task.
std::vector<std::vector<GroupCells>> cells_by_group(const Rows& rows, Index tasks,
                                                    const Memberships& groups);

}  // namespace banditclust
