// The sequential method, for any number of groups. It finds a representative of each group that is
// not yet known, looks for better tasks, and labels the other experts in waves of trials.
#pragma once

#include "core/methods/method.h"
#include "core/methods/sequential/better_tasks.h"
#include "core/methods/sequential/group_search.h"
#include "core/methods/sequential/wave.h"

namespace banditclust {

class Sequential final : public Method {
 public:
  Sequential(const Problem& problem, const Tuning& tuning);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  // A comparison that is cut short starves one side, again at every small extension of the budget.
  bool takes_short_batches() const override { return phase_ == Phase::trials && wave_.running(); }
  bool take_up_undecided() override;
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  // Who made the pending batch.
  enum class Phase : int { group_search, task_search, trials, availability_check };

  // What the search for one more group may spend before it is given up.
  double search_allowance(const Context& context) const;
  void end_search();
  // The members that the groups should have before any wave is lenient.
  double members_wanted() const;
  // Of the `waiting` experts, those for a lenient wave, if it is time for one.
  std::vector<Index> lenient_entrants(const std::vector<Index>& waiting) const;
  // How many of `experts` each group is expected to have.
  std::vector<double> expected_sizes(double experts) const;

  // Each fills `batch` or changes the state. They are false if they have nothing to do.
  bool run_wave(Batch& batch, const Context& context);
  bool prepare_wave(Batch& batch, const Context& context);
  bool rescue(Batch& batch, const Context& context);
  bool enrol_newcomers(const Cells& cells);
  // Samples grow if they are wanted more than `slack` times as large.
  void ask_for(Batch& batch, const Wanted& wanted, double slack, const Context& context);

  void report_experts(Outcome& outcome) const;
  void report_limits(Outcome& outcome) const;

  Problem problem_;
  Tuning tuning_;

  GroupTable table_;
  GroupSearch group_search_;
  BetterTasks better_tasks_;
  Wave wave_;
  Roster roster_;

  Phase phase_ = Phase::group_search;
  double rescue_until_ = 0;  // in the driver's account for tasks; zero until experts are stranded
  Count pairs_given_up_ = 0;
};

}  // namespace banditclust
