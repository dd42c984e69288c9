// A set of experts on trial together, under one test.
#pragma once

#include <array>
#include <vector>

#include "core/methods/sequential/planner.h"
#include "core/methods/sequential/roster.h"

namespace banditclust {

class Wave {
 public:
  bool running() const { return !active_.empty(); }
  Index certificate() const { return certificate_; }

  void begin(std::vector<Index> experts, Index certificate, const Test& test, Roster& roster);
  void propose(Batch& batch, const Attempt& attempt, const Roster& roster, const Noise& noise,
               const Tuning& tuning) const;

  // Labels the experts whose sums have crossed. A pooled `attempt` takes the draws once every
  // trial has ended, or freezes if a paid draw is lost or left without a label. True if one was.
  bool absorb(const Batch& batch, const Answers& answers, Attempt& attempt, Roster& roster,
              const ErrorBudget& error_budget);

  void persist(const Archive& archive, Index experts, Index certificates);
  bool awaits(const Batch& pending) const;

 private:
  // An expert's sum of (x - mid), positive toward label 1.
  double sum(const Tally& draws, const Attempt& attempt) const {
    return (attempt.high() == 1 ? 1 : -1) * draws.count * (draws.mean - test_.mid);
  }

  std::vector<Index> active_;
  Index certificate_ = kNone;
  Test test_;
  std::array<Tally, 2> finished_;  // the draws of the trials that have ended, by label
};

}  // namespace banditclust
