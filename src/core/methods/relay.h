// Stands in for a method that is written in R: it proposes what it is handed, and hands back the
// answers, so that the driver counts those queries like any others.
#pragma once

#include "core/methods/method.h"

namespace banditclust {

class Relay final : public Method {
 public:
  explicit Relay(Index experts) { outcome_.labels.assign(experts, kUndecided); }

  void queue(Batch batch) { queued_ = std::move(batch); }
  const Answers& answers() const { return answers_; }
  void conclude(std::vector<Label> labels, const std::string& reason) {
    outcome_.labels = std::move(labels);
    outcome_.reasons.at_end = reason;
  }

  Step propose(Batch& batch, const Context& /*context*/) override {
    batch.swap(queued_);
    return kClassifyStep;
  }
  void absorb(const Batch& /*batch*/, const Answers& answers) override { answers_ = answers; }
  bool takes_short_answers() const override { return false; }
  Outcome outcome() const override { return outcome_; }
  // Its state is an R function's, which cannot be stored.
  void persist(const Archive& /*archive*/, const Batch& /*pending*/) override {}

 private:
  Batch queued_;
  Answers answers_;
  Outcome outcome_{{}, {"in_progress", "in_progress"}, kNone, {}, {}, {}, {}};
};

}  // namespace banditclust
