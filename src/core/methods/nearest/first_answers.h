// The cells of the complete table that have been answered. Amounts are kept from 0 to 1. Which of
// the others are absent from the table, and which have failed, is the driver's to say.
#pragma once

#include <vector>

#include "core/methods/method.h"
#include "core/model/observations.h"

namespace banditclust {

class FirstAnswers {
 public:
  FirstAnswers(const Problem& problem, const Settings& settings);

  const Rows& rows() const { return rows_; }
  bool is_categorical(Index task) const { return categorical_[task] != 0; }
  // For the mixture, or in the answers' own units.
  Observations observations(bool unscaled = false) const;
  // Null if the cell has no answer.
  const Entry* find(Index expert, Index task) const { return find_cell(rows_[expert], task); }
  // Is it answered, or absent from the table?
  bool is_known(Index expert, Index task, const Cells& cells) const {
    return find(expert, task) != nullptr || cells.absent(expert, task);
  }
  bool may_ask(Index expert, Index task, const Context& context) const {
    return find(expert, task) == nullptr && context.cells.open(expert, task) &&
           context.room(expert) >= 1;
  }

  // A cell that has an answer already keeps its own.
  void add(const Batch& batch, const Answers& answers);
  void forget() { rows_.assign(rows_.size(), {}); }
  void persist(const Archive& archive);

 private:
  struct Scale {
    double low = 0;
    double range = 1;
  };

  Scale scale(Index task) const { return scales_[scales_.size() == 1 ? 0 : task]; }

  Rows rows_;
  std::vector<double> categorical_;
  std::vector<Scale> scales_;  // one, or by task; stored, so that newcomers change no distance
};

}  // namespace banditclust
