// Resamples each cell's recorded values, with replacement.
#pragma once

#include "core/bandits/bandit.h"

namespace banditclust {

class Replay final : public Bandit {
 public:
  // Recorded cell c holds values[value_start[c]], ..., values[value_start[c + 1] - 1].
  // Borrows its arrays.
  Replay(Pattern pattern, const Index* value_start, const double* values)
      : pattern_(pattern), value_start_(value_start), values_(values) {}

  void draw(const Batch& batch, Answers& answers, Stream& noise) const override;
  std::optional<Pattern> pattern() const override { return pattern_; }

 private:
  Pattern pattern_;
  const Index* value_start_;
  const double* values_;
};

}  // namespace banditclust
