// Who has a label, who still waits for one, and on what evidence.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/methods/method.h"

namespace banditclust {

struct Record {
  Tally draws;            // in the expert's latest trial
  Index attempt = kNone;  // the place of that trial's task, among those in use
  std::int16_t trials = 0;
  std::int8_t silences = 0;  // unanswered availability checks, or kHeard
  Label label = kUndecided;
};
constexpr std::int8_t kHeard = -1;

// `size` of the `experts`: a fair sample of a list sorted by group, and in memory order.
std::vector<Index> evenly_spaced(const std::vector<Index>& experts, std::size_t size,
                                 Stream& random);

// What may be spent on finding a task for stranded experts, after `spent` queries.
inline double rescue_cost(double spent) { return std::max(2000.0, 4 * spent); }

class Roster {
 public:
  explicit Roster(Index experts) : records_(experts), waiting_(experts) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
  }

  Record& operator[](Index expert) { return records_[expert]; }
  const std::vector<Record>& records() const { return records_; }

  void label(Index expert, Label label) {
    present_when_listed_ = kNone;
    records_[expert].label = label;
    if (label >= size_of(members_)) members_.resize(label + 1);
    members_[label].push_back(expert);
  }
  // Counts a new trial, whose draws start from nothing.
  void begin_trial(Index expert, Index certificate);

  // Those who carry a label, its anchor first.
  const std::vector<Index>& members(Label label) const { return members_[label]; }
  std::array<double, 2> shares() const;

  // The first member of `side` who can be asked `task`, or kNone.
  Index first_open(Label side, Index task, const Cells& cells) const;
  bool can_compare(Index task, const Cells& cells) const {
    return first_open(0, task, cells) != kNone && first_open(1, task, cells) != kNone;
  }

  // A random member of `side` who can be asked `task`, so that no one bears all of a group's draws.
  // Once cells have been lost, a stranger to the task is a risk, and the first open one is asked.
  Index member_to_ask(Label side, Index task, const Context& context) const;

  // Asks for `draws` of a side, from several members if they are many. False if none can be asked.
  bool ask_members(Batch& batch, Label side, Index task, Count draws, const Context& context) const;

  // Unlabelled experts who are still worth asking, ascending.
  const std::vector<Index>& waiting(const Cells& cells);

  // Can any of `waiting` be asked `task`?
  bool serves(Index task, const std::vector<Index>& waiting, const Cells& cells) const;

  // Asks stranded experts a few random tasks, so that no task is certified for an expert who has
  // simply gone. One answer is enough; kMostSilences unanswered tasks end the wait.
  void propose_availability_check(Batch& batch, const std::vector<Index>& stranded,
                                  const Context& context);
  void absorb_availability_check(const Batch& batch, const Answers& answers);

  // `labels` are in use once there are `certificates`.
  void persist(const Archive& archive, Index certificates, Index labels);

 private:
  static constexpr std::int8_t kMostSilences = 24;

  std::vector<Record> records_;
  std::vector<std::vector<Index>> members_{2};
  // Most rounds leave the waiting list as it was, so it is kept. It only ever shrinks.
  std::vector<Index> waiting_;
  Index present_when_listed_ = kNone;  // kNone once a record has changed
};

}  // namespace banditclust
