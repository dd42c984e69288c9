// Step 1: looks for a cell that stands out from the rest of its column. It spends no delta.
#pragma once

#include <optional>
#include <vector>

#include "core/methods/sequential/attempt.h"
#include "core/methods/sequential/ladder.h"
#include "core/random/random_order.h"

namespace banditclust {

class SplitSearch {
 public:
  // Gives a lead, or fills `batch`, or does neither if no two experts share an open task.
  std::optional<Lead> propose(Batch& batch, const Context& context, const Tuning& tuning);
  void absorb(const Answers& answers);

  // Takes over the draws of an attempt that failed on the last lead.
  void take_back(const Attempt& attempt);

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  struct Column {
    Index task = 0;
    RandomOrder experts;
  };
  struct Cell {
    Index column = 0;
    Index expert = 0;
    Tally draws;
  };
  // A column's total, and its cells with the lowest and highest z-scores.
  struct Summary {
    Tally total;
    Index lowest = kNone;
    Index highest = kNone;
  };

  std::vector<Summary> score(const Cells& cells, std::vector<double>& z);
  Lead lead_from(Index cell, const Summary& column, double z);
  void ask_again(Batch& batch, const std::vector<Index>& promoted,
                 const std::vector<Summary>& summaries, const std::vector<double>& z,
                 const Tuning& tuning);
  void widen(Batch& batch, const Context& context, const Tuning& tuning);
  bool add_cells(Batch& batch, Index column, Index wanted, const Cells& cells);
  void next_epoch(const Cells& cells);

  std::vector<Column> columns_;
  std::vector<Cell> cells_;
  std::vector<Index> asked_;  // the cell behind each request
  std::array<Index, 2> lead_cells_{kNone, kNone};
  RandomOrder tasks_;
  Index revisit_ = 0;  // the next column to lengthen, once every task has one
  double width_ = 0;
  Count epoch_ = 0;
  double unit_ = 1;  // draws on the lowest rung
};

}  // namespace banditclust
