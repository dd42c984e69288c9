// Sequential Halving on a plain bandit, whose arms are the cells.
#pragma once

#include "core/methods/method.h"

namespace banditclust {

// Its tables are `best` and `history`, which has a row for each arm in each round if `recorded`.
class Halving final : public Method {
 public:
  // `budget` must give every arm a draw in every round. `scale` is each task's sigma, since arms
  // are ranked by their means as observed.
  Halving(Index experts, std::vector<double> scale, Count budget, bool absolute, bool recorded);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_batches() const override { return false; }
  bool takes_short_answers() const override { return false; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  void record(const Batch& batch, const Answers& answers);

  Index experts_;
  std::vector<double> scale_;
  Index arms_;
  Count round_budget_;
  bool absolute_;
  bool recorded_;
  int round_ = 0;
  std::vector<Index> survivors_;
  Columns history_{{"round", {}}, {"arm", {}}, {"draws", {}}, {"mean", {}}};
};

}  // namespace banditclust
