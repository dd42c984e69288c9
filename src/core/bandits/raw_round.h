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

  // What becomes of a cell's other values, if one is NaN: the cell stays open; they are its last;
  // or it is lost without them.
  enum class Rest { open, last, set_aside };

  // `values` holds each cell's full count in turn. The values are sorted and then dealt at random,
  // so the order of arrival changes nothing and no entry is favoured.
  void deal(std::vector<double> values, const Batch& batch, Answers& answers, Rest rest,
            Stream& random) const;

 private:
  std::vector<std::size_t> entries_;  // those with a positive count, in the order of cells_
  Batch cells_;
};

}  // namespace banditclust
