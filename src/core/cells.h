// Which cells can be asked. Methods may see this; it says nothing about the values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/archive.h"
#include "core/prices.h"

namespace banditclust {

// The cells that a table has recorded, task by task with experts ascending. Borrows its arrays.
struct Pattern {
  const Index* task_start = nullptr;  // one more than there are tasks
  const Index* experts = nullptr;

  // The cell's place among the recorded cells, or kNone.
  Index find(Index expert, Index task) const {
    const Index* last = experts + task_start[task + 1];
    const Index* found = std::lower_bound(experts + task_start[task], last, expert);
    return found != last && *found == expert ? static_cast<Index>(found - experts) : kNone;
  }
};

class Cells {
 public:
  // The first so many experts are `absent`: as if dropped, but only while this object lives.
  Cells(Index experts, Index tasks, std::optional<Pattern> pattern = std::nullopt, Index absent = 0)
      : experts_(experts), tasks_(tasks), absent_(absent), pattern_(pattern) {}

  Index experts() const { return experts_; }
  Index tasks() const { return tasks_; }
  Index experts_present() const { return experts_ - absent_ - size_of(dropped_); }
  bool recorded() const { return pattern_.has_value(); }
  // Has a cell that seemed open turned out not to be?
  bool any_lost() const { return !lost_.empty(); }
  Index lost() const { return size_of(lost_); }
  bool all_open() const { return !pattern_ && lost_.empty() && dropped_.empty() && absent_ == 0; }

  bool open(Index expert, Index task) const { return all_open() || look_up(expert, task); }
  bool dropped(Index expert) const {
    return expert < absent_ || std::binary_search(dropped_.begin(), dropped_.end(), expert);
  }

  // The experts recorded on a task, some of whom may have been lost since.
  Index listed_on(Index task) const {
    return pattern_ ? pattern_->task_start[task + 1] - pattern_->task_start[task] : experts_;
  }
  Count listed() const;
  // What one query of each of them would cost.
  double listed_cost(const Prices& prices) const;
  Index listed_expert(Index task, Index place) const {
    return pattern_ ? pattern_->experts[pattern_->task_start[task] + place] : place;
  }

  // Closes the cells whose answers are lost.
  void note_losses(const Batch& batch, const Answers& answers);
  void reopen_lost() { lost_.clear(); }
  // Closes all of an expert's cells.
  void drop(Index expert);
  const std::vector<Index>& dropped() const { return dropped_; }
  Batch lost_cells() const;
  // Experts may have joined since `stored_experts` were stored.
  void persist(const Archive& archive, Index stored_experts);

 private:
  std::int64_t key(Index expert, Index task) const {
    return static_cast<std::int64_t>(task) * experts_ + expert;
  }
  bool look_up(Index expert, Index task) const;

  Index experts_;
  Index tasks_;
  Index absent_;
  std::optional<Pattern> pattern_;
  std::vector<std::int64_t> lost_;  // ascending keys
  std::vector<Index> dropped_;      // ascending
};

}  // namespace banditclust
