// Labels from which a mixture may start: those of k-means and its kin.
#pragma once

#include <optional>
#include <vector>

#include "core/model/columns.h"
#include "core/model/memberships.h"

namespace banditclust {

class Starts {
 public:
  // The experts must be in random order, since only the first are labelled.
  Starts(const Standardised& scores, Stream& random, const Poll& poll);

  Memberships clustered(Index classes, double odds = kOdds);
  // Experts go to the name whose examples they are most like. These are by their rows.
  Memberships named(const Examples& examples, Index classes);
  // From one random seeding, so that each call may give another.
  Memberships seeded(Index classes);
  // With one class cut in two.
  Memberships divided(const Memberships& fewer);
  std::optional<Memberships> plainest() const;

 private:
  static constexpr double kOdds = 3;  // log odds of a label against the rest
  Memberships leaning_to(std::vector<Label> labels, Index classes, double odds = kOdds) const;

  Index experts_;
  Index columns_;
  Stream& random_;
  const Poll& poll_;
  Rows rows_;
};

}  // namespace banditclust
