// One round of an audit as it is filled: its queries, and the draws of bets that rest on them.
// vignette("proof") covers draw().
#pragma once

#include "core/methods/audit/watch.h"

namespace banditclust {

// The order in which a group's members are screened for their excess. It begins with the tasks that
// the references have answered, and goes on with new ones.
class ScreeningOrder {
 public:
  // So many new tasks come first.
  ScreeningOrder(const References& references, const std::vector<Index>& tasks, double fresh,
                 const Context& context);
  // None once the expert has had them all. A reference gets only the kept tasks.
  Index next(Index expert, bool is_reference, Stream& random);

 private:
  struct Cursor {
    Index start = 0;
    Index taken = 0;
  };

  std::vector<Index> order_;
  Index fresh_ = 0;
  Index kept_ = 0;  // which follow those
  std::map<Index, Cursor> cursors_;
};

class AuditRound {
 public:
  struct Rules {
    bool repeats = true;  // may any cell be asked again?
    bool reuses = false;  // does even a trial take a cell's one answer again?
  };

  // It borrows all but the rules. The `tasks` are the fit's.
  AuditRound(Batch& batch, const Watch& watch, const std::vector<Index>& tasks, Rules rules,
             const Context& context)
      : batch_(batch), watch_(watch), tasks_(tasks), rules_(rules), context_(context) {}

  struct Draw {
    Index expert = 0;
    Index bet = 0;
    Index task = 0;
    Index entry = kNone;  // of the batch, unless the cell has its one answer or can have none
    bool on_trial = false;
  };

  double cost() const { return cost_; }
  const std::vector<Draw>& draws() const { return draws_; }
  // Gives the cell's entry in the batch, if it needs one and the budget allows. With `anew`, an
  // earlier answer will not do.
  Index ask(Index expert, Index task, bool anew);
  // Draws a task for one of an expert's bets. False if it can have no more in this round.
  bool draw(Index expert, Index bet, ScreeningOrder& order);

 private:
  Index add(Index expert, Index task);
  void ask_references(const References& references, Index task);

  Batch& batch_;
  const Watch& watch_;
  const std::vector<Index>& tasks_;
  Rules rules_;
  const Context& context_;
  double cost_ = 0;
  std::multimap<std::pair<Index, Index>, Index> entries_;  // by expert and task
  std::vector<Draw> draws_;
};

}  // namespace banditclust
