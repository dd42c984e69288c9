// Finds groups one at a time. The split search names two experts of a set who seem to differ. One
// of them becomes a candidate, and is the representative of a new group once its confidence limits
// are disjoint from those of every other representative. Only representatives are asked, so the
// groups that it finds exist whatever their true number.
#pragma once

#include "core/methods/sequential/sorter.h"
#include "core/search/guided_search.h"

namespace banditclust {

class GroupSearch {
 public:
  GroupSearch(const Problem& problem, const Tuning& tuning) : tuning_(tuning), sorter_(problem) {}

  // Fills `batch`, unless there are `most` groups, there is nowhere left to look, or the search has
  // spent its `allowance` since the last group was found.
  void propose(Batch& batch, GroupTable& table, Index most,
               const std::function<double()>& allowance, const Context& context);
  void absorb(const Batch& batch, const Answers& answers, GroupTable& table);

  const ExpertSets& sets() const { return sorter_.sets(); }
  // Since the last group was found.
  double spent_in_vain(const Context& context) const { return spent(context) - spent_when_found_; }

  void persist(const Archive& archive, const GroupTable& table, const Batch& pending, Index experts,
               Index tasks);

 private:
  enum class Phase : int { table, sorting, searching, pilot };
  // Of the candidate with a group, on one task.
  struct Comparison {
    Label rival = 0;
    Index column = 0;
  };

  // False if there is nowhere left to look.
  bool search(Batch& batch, GroupTable& table, const Context& context);
  void sort_again(const GroupTable& table, const Context& context);
  static double spent(const Context& context) { return context.spent_by_step[kSearchStep]; }
  // The standard errors by which a lead's gap may fall short before it is dropped.
  double patience(const GroupTable& table, const Context& context) const;

  // A first look at a lead's two experts, and at the representative of their set.
  void propose_pilot(Batch& batch, const GroupTable& table);
  void nominate(GroupTable& table, const Context& context);

  void test_candidate(Batch& batch, GroupTable& table, const Context& context);
  double expected_gap(const GroupTable& table, Label rival) const;
  // The task on which to tell the candidate from a group, or kNone if none can.
  Index best_column(const GroupTable& table, Label rival, double doubt, const Cells& cells) const;
  static void look_closer(Batch& batch, GroupTable& table,
                          const std::vector<Comparison>& comparisons, const Context& context);
  void grow_samples(Batch& batch, GroupTable& table, const std::vector<Comparison>& comparisons,
                    const Context& context);
  // The candidate seems to belong to `set`, or cannot be compared with some group (kUndecided).
  void reject(GroupTable& table, Label set);

  Tuning tuning_;
  Sorter sorter_;
  GuidedSearch split_search_;
  Phase phase_ = Phase::table;

  Lead lead_;                    // under test, if it has a task
  std::array<Tally, 3> pilots_;  // of its two experts and their set's representative
  Label home_ = 0;               // that set
  Label replaced_ =
      kUndecided;  // a group whose representative cannot answer, and gives way to the candidate
  Index old_width_ = 0;  // of the table, before the lead's task joined it

  // Readings of the driver's account.
  double spent_when_found_ = 0;
  double spent_when_sorted_ = 0;
  double sorting_credit_ = 0;  // its share of the search since the last group, less its cost
};

}  // namespace banditclust
