// The sequential method for more than two groups, or for a range of numbers. It first finds an
// anchor for each group, and then labels the other experts in waves of trials.
#pragma once

#include "core/methods/sequential/better_tasks.h"
#include "core/methods/sequential/group_search.h"

namespace banditclust {

class ManyGroups final : public Method {
 public:
  ManyGroups(const Problem& problem, const Tuning& tuning);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_batches() const override { return phase_ == Phase::trials && trials_.running(); }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  // Who made the pending batch.
  enum class Phase : int { group_search, task_search, trials, availability_check };

  // What the search for one more group may spend before it is given up.
  double search_allowance() const;
  // How many of `experts` each group is expected to have.
  std::vector<double> expected_sizes(double experts) const;

  // Each fills `batch` or changes the state. They are false if they have nothing to do.
  bool run_wave(Batch& batch, const Context& context);
  bool prepare_wave(Batch& batch, const Context& context);
  bool rescue(Batch& batch, const std::vector<Index>& stranded, const Context& context);
  void ask_for_pools(Batch& batch, const Wanted& wanted, double slack, const Context& context);

  Index experts_;
  Index tasks_;
  Index fewest_;
  Index most_;
  Tuning tuning_;

  GroupTable table_;
  GroupSearch group_search_;
  BetterTasks better_tasks_;
  Trials trials_;
  Roster roster_;
  std::vector<Verdict> verdicts_;

  Phase phase_ = Phase::group_search;
  double tried_ = 0;  // experts in all waves so far
  double spent_ = 0;
  double rescue_allowance_ = 0;  // for each pair of groups; zero until experts are stranded
  Count pairs_given_up_ = 0;
};

}  // namespace banditclust
