// The cells of the complete table that have been read. Amounts are kept from 0 to 1.
#pragma once

#include <vector>

#include "core/methods/method.h"
#include "core/model/observations.h"

namespace banditclust {

class FirstAnswers {
 public:
  FirstAnswers(const Problem& problem, const Settings& settings);

  // A cell in which the table has no answer has no weight.
  const Rows& rows() const { return rows_; }
  bool is_categorical(Index task) const { return categorical_[task] != 0; }
  // For the mixture, or in the answers' own units.
  Observations observations(bool unscaled = false) const;
  // Null if the cell is unread.
  const Entry* find(Index expert, Index task, const Cells& cells) const;
  bool may_ask(Index expert, Index task, const Cells& cells) const {
    return find(expert, task, cells) == nullptr && cells.open(expert, task) &&
           !has_left(expert, cells);
  }
  // Was it dropped, or has it been silent while others answered?
  bool has_left(Index expert, const Cells& cells) const;
  void await_everyone() { absences_.assign(absences_.size(), 0); }

  // Takes a round's answers. A cell that is there already keeps its own. False if nothing came.
  bool add(const Batch& batch, const Answers& answers);
  // For an expert who is only asked what has failed, adds a cell that can show it to be there.
  void add_controls(Batch& batch, const std::vector<double>& room, const Context& context) const;
  // Leaves only the cells with no answer.
  void forget_answers();
  void persist(const Archive& archive);

 private:
  struct Scale {
    double low = 0;
    double range = 1;
  };

  Scale scale(Index task) const { return scales_[scales_.size() == 1 ? 0 : task]; }
  void add_failures(const Batch& batch, const Answers& answers, const std::vector<char>& answered);

  Rows rows_;
  std::vector<double> categorical_;
  std::vector<Scale> scales_;  // one, or by task; stored, so that newcomers change no distance
  bool retries_;
  Rows failed_;                // once, beside an answer of their expert's
  std::vector<int> absences_;  // rounds in a row
};

}  // namespace banditclust
