// The environment for values that arrive one by one, from a callback or a study. It merges a
// batch into distinct cells, and turns those cells' values into the batch's answers.
#pragma once

#include <cstddef>
#include <vector>

#include "core/batch.h"
#include "core/random/stream.h"

namespace banditclust {

class RawRound {
 public:
  explicit RawRound(const Batch& batch);

  // Each cell once, by expert and then task, with its total count.
  const Batch& cells() const { return cells_; }

  // `values` holds each cell's full count in turn. A cell with a NaN is lost and none of its
  // values is used, unless it `retries`: then only that answer is missing. The values are sorted
  // and then dealt at random, so the order of arrival changes nothing and no entry is favoured.
  void deal(std::vector<double> values, const Batch& batch, Answers& answers, bool retries,
            Stream& random) const;

 private:
  std::vector<std::size_t> entries_;  // those with a positive count, in the order of cells_
  Batch cells_;
};

}  // namespace banditclust
