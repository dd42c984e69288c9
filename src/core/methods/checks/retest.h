// Asks some labelled experts again, in one round, the task that labelled them. In each group it
// takes those who scored highest and lowest. If the group's experts are alike, fresh draws show no
// difference between the two halves, and none from the group's earlier mean.
#pragma once

#include <vector>

#include "core/methods/method.h"

namespace banditclust {

class Retest {
 public:
  // The chance of each false finding.
  static constexpr double kSpreadLevel = 0.003;
  static constexpr double kDriftLevel = 0.001;

  // `outcome` is the sequential method's. It may leave `batch` empty.
  void propose(Batch& batch, const Outcome& outcome, double allowance, const Context& context);
  void absorb(const Answers& answers, const Noise& noise, std::vector<Finding>& findings);
  void persist(const Archive& archive, const Batch& pending);

 private:
  // One group on one task.
  struct Stratum {
    Tally before;
  };
  struct Asked {
    Index stratum = 0;
    bool high = false;
  };

  std::vector<Stratum> strata_;
  std::vector<Asked> asked_;
};

}  // namespace banditclust
