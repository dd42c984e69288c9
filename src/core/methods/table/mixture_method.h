// Reads each cell at most once: a pilot block, then rounds that refit the mixture, try tasks on
// a panel, and give the least certain experts the best tasks they have not had. No guarantee.
#pragma once

#include "core/methods/table/mixture.h"

namespace banditclust {

class Once final : public Method {
 public:
  // Stops early once every expert's label has `confidence`; 1 never does.
  Once(Index experts, Index tasks, double confidence);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_batches() const override { return true; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  void refit(const Context& context);

  Table table_;
  MixtureFit fit_;
  double confidence_;
  double spent_ = 0;
  double spent_at_fit_ = 0;
  double spent_at_restart_ = 0;
  double spent_on_tasks_ = 0;
};

}  // namespace banditclust
