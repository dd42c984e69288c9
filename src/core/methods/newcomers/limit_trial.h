// Tries one expert against confidence limits that no longer change. What decides a label is part of
// the proof in vignette("proof").
#pragma once

#include <optional>
#include <vector>

#include "core/methods/sequential/group_table.h"

namespace banditclust {

// Each group's limits on each task, from an outcome's table.
class Limits {
 public:
  Limits(const Frame& table, Index groups, const Noise& noise);

  Index groups() const { return groups_; }
  Index width() const { return size_of(tasks_); }
  Index task(Index place) const { return tasks_[place]; }
  // The task's place, or `width()`.
  Index find(Index task) const {
    return static_cast<Index>(std::find(tasks_.begin(), tasks_.end(), task) - tasks_.begin());
  }
  const Estimate& at(Label group, Index place) const {
    return estimates_[static_cast<std::size_t>(place) * groups_ + group];
  }
  Charge charge(Label group, Index place) const {
    return {at(group, place), at(group, place).planning.mean, *noise_};
  }
  // The evidence against the group that one draw with this mean is expected to give.
  double drift(Label group, Index place, double mean) const {
    return charge(group, place).drift(mean);
  }
  const Noise& noise() const { return *noise_; }

 private:
  Index groups_;
  const Noise* noise_;
  std::vector<Index> tasks_;
  std::vector<Estimate> estimates_;  // by task, then group
};

class LimitTrial {
 public:
  explicit LimitTrial(const Limits& limits) : draws_(limits.width()), gains_(limits.groups()) {}

  // The draws to ask next, as a request whose task is a place. None once the trial has ended.
  std::optional<Request> next(const Limits& limits, Index expert, double threshold,
                              const Cells& cells, double haste);
  void absorb(const Limits& limits, Index place, const Answer& answer, double threshold);

  Label label() const { return label_; }
  bool fits_none() const { return fits_none_; }
  Label likeliest(const Limits& limits, Label other_than = kUndecided) const;
  const std::vector<Tally>& draws() const { return draws_; }

  static void persist(const Archive& archive, std::vector<LimitTrial>& trials, Index groups);

 private:
  double expected(const Limits& limits, Index place, Label against) const;
  // About half the squared z-score of the expert's mean, beyond the group's limits.
  double misfit(const Limits& limits, Label group, Index place) const;
  std::optional<Request> rule_out(const Limits& limits, Index expert, double threshold,
                                  const Cells& cells, double haste) const;
  std::optional<Request> confirm(const Limits& limits, Index expert, const Cells& cells) const;

  std::vector<Tally> draws_;   // by place
  std::vector<double> gains_;  // by group: the log of a wealth, or infinity once it is ruled out
  int starts_ = 1;
  Label label_ = kUndecided;
  bool fits_none_ = false;
  bool ended_ = false;
};

}  // namespace banditclust
