// Chooses exemplars: it has the scout enlarge its block until the groups are plain and each has
// enough members, and takes the most central of those. No proof rests on it.
#pragma once

#include "core/design/scout.h"
#include "core/methods/nearest/claims.h"

namespace banditclust {

class ExemplarSearch {
 public:
  struct Limits {
    double cost = 0;   // of the next block
    double tasks = 0;  // of one expert in all
  };

  explicit ExemplarSearch(const Problem& problem)
      : fewest_groups_(problem.fewest_groups), most_groups_(problem.most_groups), scout_(problem) {}

  // Asks for a larger block, or gives the exemplars. It does neither if it finds no groups. The
  // search for better exemplars has the `usual` limits, and that for any at all the `utmost`.
  Exemplars step(Batch& batch, const FirstAnswers& answers, Limits usual, Limits utmost,
                 const Context& context);
  // About how many draws a member of those groups will need.
  double draws() const { return draws_; }
  // Why it has found no groups.
  Shape shape() const {
    return scout_.shape() == Shape::groups ? Shape::one_group : scout_.shape();
  }
  void persist(const Archive& archive);

 private:
  struct Picture;

  // The members of each group that the scout finds, or no group at all.
  Exemplars sort(const Observations& observations, const Context& context);
  Picture look(const FirstAnswers& answers, const Observations& observations,
               const Context& context);

  Index fewest_groups_;
  Index most_groups_;
  Scout scout_;
  double draws_ = 0;
  Index groups_ = 0;  // at the last look
};

}  // namespace banditclust
