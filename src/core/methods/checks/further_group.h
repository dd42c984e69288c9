// Looks for two experts with the same label who differ, within an allowance and in few
// rounds. The split search proposes, and each lead is tested on fresh draws.
#pragma once

#include "core/methods/method.h"
#include "core/search/split_search.h"

namespace banditclust {

class FurtherGroup {
 public:
  // The chance that it reports a difference that is not there.
  static constexpr double kLevel = 0.003;

  // `gap` is one that the run has found, as a scale for those that it may have missed, and
  // `price` that of its task.
  void begin(const std::vector<Label>& labels, double allowance, double gap, double price,
             const Context& context);
  // Leaves `batch` empty once it has spent its allowance.
  void propose(Batch& batch, const Context& context);
  void absorb(const Answers& answers, const Noise& noise, std::vector<Finding>& findings);

  void persist(const Archive& archive, const Batch& pending, Index experts, Index tasks);

 private:
  // The z-score that the next test must pass. The tests share kLevel.
  double critical_value() const;
  void propose_test(Batch& batch, const Lead& lead, double most_queries);

  ExpertSets sets_;
  SplitSearch search_;
  double allowance_ = 0;
  double unit_ = 1;
  Index tasks_ = 0;   // that it searches, from the cheapest; zero for all
  double until_ = 0;  // the driver's account at which it must end
  int rounds_ = 0;
  int tests_ = 0;
  Lead lead_;  // under test
};

}  // namespace banditclust
