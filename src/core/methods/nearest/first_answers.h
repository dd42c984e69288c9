// The cells of the complete table that have been answered. Amounts are kept from 0 to 1. Which of
// the others are absent from the table, and which have failed, is the driver's to say. A cell's
// second answer is kept too, since it shows how noisy a reference is.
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
  const Entry* find_second(Index expert, Index task) const;
  // Of two answers to a task: a square from 0 to 1, as for a centre.
  double distance(Index task, double one, double other) const {
    return is_categorical(task) ? (one == other ? 0 : 1) : (one - other) * (one - other);
  }
  // In the answers' own units.
  double unscaled(Index task, double value) const {
    return is_categorical(task) ? value : scale(task).low + scale(task).range * value;
  }

  // From now on, these experts' cells need two answers. They are ascending.
  void want_twice(std::vector<Index> experts) { twice_ = std::move(experts); }
  bool wants_twice(Index expert) const {
    return std::binary_search(twice_.begin(), twice_.end(), expert);
  }
  // The answers that a cell still needs.
  int lacking(Index expert, Index task) const;
  // Is it answered, or absent from the table?
  bool is_known(Index expert, Index task, const Cells& cells) const {
    return lacking(expert, task) == 0 || cells.absent(expert, task);
  }
  bool may_ask(Index expert, Index task, const Context& context) const {
    return lacking(expert, task) > 0 && context.cells.open(expert, task) &&
           context.room(expert) >= 1;
  }

  // A cell that has two answers already keeps its own.
  void add(const Batch& batch, const Answers& answers);
  void forget();
  // The `low` end and the `range` of all tasks, or of each.
  Frame scales() const;
  // Every answer, in its own units.
  Frame listed() const;
  void persist(const Archive& archive);

 private:
  struct Scale {
    double low = 0;
    double range = 1;
  };

  Scale scale(Index task) const { return scales_[scales_.size() == 1 ? 0 : task]; }

  Rows rows_;
  Rows seconds_;
  std::vector<Index> twice_;
  std::vector<double> categorical_;
  std::vector<Scale> scales_;  // one, or by task; stored, so that newcomers change no distance
};

}  // namespace banditclust
