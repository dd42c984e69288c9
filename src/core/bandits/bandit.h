// An environment that answers batches. Only the driver holds one, so no method can reach its means.
#pragma once

#include <optional>

#include "core/batch.h"
#include "core/cells.h"
#include "core/random/stream.h"

namespace banditclust {

class Bandit {
 public:
  virtual ~Bandit() = default;

  // Fills `answers`, which has the batch's length, for every request with a positive count.
  // Such requests name recorded cells only. Safe to call from several threads at once.
  virtual void draw(const Batch& batch, Answers& answers, Stream& noise) const = 0;

  // Completes those answers with their `squares`, if `draw` leaves them out.
  virtual void draw_squares(const Batch& /*batch*/, Answers& /*answers*/, Stream& /*noise*/) const {
  }

  // The recorded cells, if some may be missing.
  virtual std::optional<Pattern> pattern() const { return std::nullopt; }
};

}  // namespace banditclust
