// The baseline: spreads the budget evenly over whole tasks, then runs k-means. No guarantee.
#pragma once

#include "core/methods/method.h"
#include "core/model/table.h"

namespace banditclust {

class Uniform final : public Method {
 public:
  // With a known noise scale, tasks weigh by their precision. Otherwise each is standardised.
  Uniform(Index experts, Index tasks, Index groups, bool known_noise)
      : table_(experts, tasks),
        draws_(tasks),
        labels_(experts, kUndecided),
        groups_(groups),
        known_noise_(known_noise) {}

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_batches() const override { return false; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  std::vector<Count> spread(const Context& context) const;
  void cluster(const Context& context);

  Table table_;
  std::vector<Count> draws_;  // for each cell of a task
  std::vector<Label> labels_;
  Index groups_;
  bool known_noise_;
  double budget_spread_ = 0;
  bool unclustered_ = false;  // have answers come since the last k-means?
};

}  // namespace banditclust
