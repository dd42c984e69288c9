// Names as data. Each name stands for one group, and an expert who bears it is very likely in that
// group before any answer is seen. The groups' shares are then those of the other experts, since
// whoever gave the names also chose how many to give.
#pragma once

#include <vector>

#include "core/model/columns.h"
#include "core/model/memberships.h"

namespace banditclust {

class Naming {
 public:
  // Nobody is named.
  Naming() = default;
  // Matches the names with the groups that hold most of their bearers. It borrows the data.
  Naming(const Data& data, const Memberships& groups);
  // The same match, for other rows.
  void apply_to(const Data& data) { names_ = &data.names; }

  // The group that an expert's name stands for, or none.
  Label label(Index expert) const {
    const Index name = labels_.empty() ? kNone : (*names_)[expert];
    return name == kNone || name >= size_of(labels_) ? kNone : labels_[name];
  }
  // The log chance that an expert is in a group, which for one with no name is its `log_share`.
  double log_prior(Index expert, Label group, double log_share) const {
    const Label own = label(expert);
    if (own == kNone) return log_share;
    return own == group ? log_true_ : log_false_;
  }

 private:
  const std::vector<Index>* names_ = nullptr;
  std::vector<Label> labels_;  // by name
  double log_true_ = 0;
  double log_false_ = 0;
};

// From zero, with no gaps.
Index count_names(const Data& data);
Index count_named(const Data& data);

}  // namespace banditclust
