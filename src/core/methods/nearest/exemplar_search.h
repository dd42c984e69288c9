// Finds exemplars: it sorts a block of experts and tasks with the mixture, and enlarges the block
// until the groups are plain and each has enough members. No proof rests on it.
#pragma once

#include "core/methods/nearest/claims.h"
#include "core/model/shape.h"

namespace banditclust {

class ExemplarSearch {
 public:
  struct Limits {
    double cost = 0;   // of the next block
    double tasks = 0;  // of one expert in all
  };

  ExemplarSearch(Index fewest_groups, Index most_groups)
      : fewest_groups_(fewest_groups), most_groups_(most_groups) {}

  // Asks for a larger block, or gives the exemplars. It does neither if it finds no groups. The
  // search for better exemplars has the `usual` limits, and that for any at all the `utmost`.
  Exemplars step(Batch& batch, const FirstAnswers& answers, Limits usual, Limits utmost,
                 const Context& context);
  // About how many draws a member of those groups will need.
  double draws() const { return draws_; }
  Shape shape() const { return shape_; }
  void persist(const Archive& archive);

 private:
  struct Picture;

  Picture look(const FirstAnswers& answers, const Context& context);
  void ask(Batch& batch, const FirstAnswers& answers, double experts, double tasks, Limits limits,
           const Context& context);

  Index fewest_groups_;
  Index most_groups_;
  double experts_ = 0;  // of the block
  double tasks_ = 0;
  double draws_ = 0;
  Index groups_ = 0;  // at the last look
  Shape shape_ = Shape::unchecked;
};

}  // namespace banditclust
