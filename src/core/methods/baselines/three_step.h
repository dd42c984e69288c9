// The procedure of Graf, Thuot and Verzelen (2025) with its published constants.
// vignette("proof") proves its guarantee.
#pragma once

#include "core/methods/method.h"

namespace banditclust {

// Which steps to run, and what the earlier steps found.
struct ThreeStepPlan {
  Step first = kSearchStep;
  Step last = kClassifyStep;
  double search_delta = 0;
  double task_delta = 0;  // shared by Steps 2 and 3
  Index reference = 0;
  Index representative = kNone;  // given when starting after Step 1
  Index task = kNone;            // given, with `level`, when starting after Step 2
  int level = 1;
};

class ThreeStep final : public Method {
 public:
  // No budget pays for a higher level; only closed cells, which are free, lead this far.
  static constexpr int kMaxLevel = 52;

  ThreeStep(Index experts, Index tasks, const ThreeStepPlan& plan);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_batches() const override { return false; }
  bool takes_short_answers() const override { return false; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  struct Pair {
    Index expert = 0;
    Index task = 0;
  };

  void begin(Step step);
  void finish_step();
  void next_bracket();
  void draw_bracket(Stream& random);
  Count test_draws() const;
  std::vector<TaskLimits> rough_limits() const;
  double tolerance() const;
  void propose_classification(Batch& batch, const Context& context) const;
  void absorb_test(const Answers& answers);
  void absorb_classification(const Batch& batch, const Answers& answers);

  Index experts_;
  Index tasks_;
  ThreeStepPlan plan_;

  Step step_ = kSearchStep;
  bool ended_ = false;
  int level_ = 1;  // k
  int depth_ = 1;  // L
  std::vector<Pair> bracket_;
  Index representative_;
  Index task_;
  double gap_ = 0;  // representative minus reference, in the last test passed
  Index classified_ = 0;
  std::vector<Label> labels_;
  std::vector<Tally> evidence_;  // each expert's draws in Step 3
};

}  // namespace banditclust
