// Whether the exemplars are fit to judge others by a tolerance. They must agree often enough to
// tell anything, and references must be one model. It only withholds verdicts, so no proof rests on
// it.
#pragma once

#include "core/methods/nearest/claims.h"

namespace banditclust {

class ReferenceCheck {
 public:
  // It borrows the `exemplars` and the `claims`' answers. They `are_references` if the user named
  // them.
  ReferenceCheck(const Exemplars& exemplars, const Claims& claims, Index tasks,
                 bool are_references);

  // While the run `may_read_on`, a doubt is left to later answers.
  std::vector<Finding> findings(bool may_read_on) const;
  // Asks references who often differ again, on a few such tasks. If they are one noisy model, a
  // second answer sides with the first no more than with the others'.
  void ask_repeats(Batch& batch, const Context& context) const;
  // Each group's mean agreement, and the tasks behind it.
  Frame agreements() const;

 private:
  struct Group {
    std::vector<Index> members;   // those who are checked
    Tally agreement;              // on the tasks that have two answers
    std::vector<Index> disputed;  // the tasks on which the members' first answers differ
  };
  // Sums of terms that have a mean of 0 if the references are one model.
  struct Leaning {
    double terms = 0;
    double sum = 0;
    double squares = 0;
    void add(double term);
  };

  // By how much an answer is nearer to this member's than to those of the others.
  double nearness(const Group& group, Index member, Index task, double answer) const;
  // As a share of all tasks.
  double share(const Group& group, const Leaning& leaning) const;
  bool agrees_too_seldom(const Group& group) const;
  bool is_constant(Index member, double least_odds) const;
  bool repeats_itself(const Group& group) const;
  bool stands_apart(const Group& group, Index member) const;

  const FirstAnswers& answers_;
  double tolerance_;
  Index tasks_;
  bool are_references_;
  std::vector<Index> drawn_;
  std::vector<Group> groups_;
};

}  // namespace banditclust
