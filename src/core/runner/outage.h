// Tells an outage from cells that cannot answer. After a round with no answer at all, a few other
// cells are asked as controls. Otherwise, each expert who has gone silent gets one.
#pragma once

#include "core/methods/method.h"

namespace banditclust {

class OutageWatch {
 public:
  // The controls of the pending round.
  const Batch& controls() const { return controls_; }
  // Have the controls failed too? Then the method's batch waits, and only they are asked.
  bool holds_back() const { return is_dark() && !controls_.empty(); }
  bool is_silent() const { return silent_rounds_ > 0; }
  // Has it gone on long enough to stop a run? Each resumption gets as many rounds again.
  bool has_lasted() const { return silent_rounds_ > 0 && silent_rounds_ % kMostSilentRounds == 0; }

  // For a round that would ask `batch`. The driver's own stream is in the `context`.
  void choose_controls(const Batch& batch, const Method& method, const Context& context);
  // Takes a round's `answers`, of which the last are the controls'.
  void absorb(const Batch& asked, const Answers& answers);

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  static constexpr Count kMostSilentRounds = 8;

  // The second round with no answer is the first that had controls.
  bool is_dark() const { return silent_rounds_ >= 2; }

  Batch controls_;
  Batch heard_;              // some cells that have answered, the latest last
  Count silent_rounds_ = 0;  // in a row
  bool in_doubt_ = false;    // did the method's last batch get no answer?
};

}  // namespace banditclust
