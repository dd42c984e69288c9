// Which cells can be asked, and which the source has said to be absent from its table. Any other
// cell that cannot be asked is merely not known. Methods may see this; it says nothing of values.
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
  // The source lacks the first so many experts. They are as if dropped, while this object lives.
  Cells(Index experts, Index tasks, std::optional<Pattern> pattern = std::nullopt, Index lacked = 0)
      : experts_(experts), tasks_(tasks), lacked_(lacked), pattern_(pattern) {}

  Index experts() const { return experts_; }
  Index tasks() const { return tasks_; }
  Index experts_present() const { return experts_ - lacked_ - size_of(dropped_); }
  bool recorded() const { return pattern_.has_value(); }
  // Has a cell that seemed open turned out not to be?
  bool any_lost() const { return !lost_.empty(); }
  Index lost() const { return size_of(lost_); }
  bool all_open() const { return !pattern_ && lost_.empty() && dropped_.empty() && lacked_ == 0; }

  bool open(Index expert, Index task) const { return all_open() || look_up(expert, task); }
  // Is it missing from the expert's recorded row, or was it closed by an NA that the source gave?
  bool absent(Index expert, Index task) const;
  bool dropped(Index expert) const {
    return expert < lacked_ || std::binary_search(dropped_.begin(), dropped_.end(), expert);
  }

  // The experts recorded on a task, some of whom may have been lost since.
  Index listed_on(Index task) const {
    return pattern_ ? pattern_->task_start[task + 1] - pattern_->task_start[task] : experts_;
  }
  Count listed() const;
  double density() const { return static_cast<double>(listed()) / experts_ / tasks_; }
  // What one query of each of them would cost.
  double listed_cost(const Prices& prices) const;
  Index listed_expert(Index task, Index place) const {
    return pattern_ ? pattern_->experts[pattern_->task_start[task] + place] : place;
  }

  // Closes the cells whose answers are lost. They are absent if the source said so, and are only
  // given up if they `have_failed` or their expert is dropped.
  void note_losses(const Batch& batch, const Answers& answers, bool have_failed);
  bool any_absent_by_loss() const { return lost_.size() > given_up_.size(); }
  void reopen_lost() { lost_ = given_up_ = {}; }
  void reopen_given_up();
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
  Index lacked_;
  std::optional<Pattern> pattern_;
  std::vector<std::int64_t> lost_;      // ascending keys
  std::vector<std::int64_t> given_up_;  // likewise, and among those
  std::vector<Index> dropped_;          // ascending
};

}  // namespace banditclust
