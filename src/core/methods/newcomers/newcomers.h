// Lets a run among the earlier experts end, and then tries each added expert against its limits.
#pragma once

#include "core/methods/newcomers/limit_trial.h"

namespace banditclust {

class Newcomers final : public Method {
 public:
  // Its state is stored under `scope`, beside the earlier run's.
  Newcomers(std::unique_ptr<Method> earlier, const Problem& problem, const Addition& addition,
            const Tuning& tuning, std::string scope);

  std::vector<std::string> steps() const override { return earlier_->steps(); }
  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_batches() const override { return begun_ || earlier_->takes_short_batches(); }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  // False if the earlier run has not shown all the groups.
  bool begin();

  std::unique_ptr<Method> earlier_;
  Index first_;
  Index experts_;
  Index fewest_groups_;
  const Noise* noise_;
  double threshold_;
  double haste_;
  std::string scope_;

  bool begun_ = false;
  std::optional<Limits> limits_;
  std::vector<LimitTrial> trials_;
};

}  // namespace banditclust
