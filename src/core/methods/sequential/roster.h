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
  Index attempt = kNone;  // that trial's place among the certificates
  std::int16_t trials = 0;
  std::int8_t silences = 0;  // unanswered roll calls, or kHeard
  Label label = kUndecided;
};
constexpr std::int8_t kHeard = -1;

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
    members_[label].push_back(expert);
  }
  // Counts a new trial, whose draws start from nothing.
  void begin_trial(Index expert, Index certificate);

  // The first expert given each label.
  std::array<Index, 2> anchors() const;
  std::array<double, 2> shares() const;

  // A labelled expert of `side` who can be asked `task`, or kNone.
  Index member_to_ask(Label side, Index task, const Cells& cells) const;
  bool can_compare(Index task, const Cells& cells) const {
    return member_to_ask(0, task, cells) != kNone && member_to_ask(1, task, cells) != kNone;
  }

  // Unlabelled experts who are still worth asking, ascending.
  const std::vector<Index>& waiting(const Cells& cells);

  // Can any of `waiting` be asked `task`?
  bool serves(Index task, const std::vector<Index>& waiting, const Cells& cells) const;

  // Asks stranded experts a few random tasks, so that no task is certified for an expert who has
  // simply gone. One answer is enough; kMostSilences unanswered tasks end the wait.
  void propose_availability_check(Batch& batch, const std::vector<Index>& stranded,
                                  const Context& context);
  void absorb_availability_check(const Batch& batch, const Answers& answers);

  void persist(const Archive& archive, Index certificates);

 private:
  static constexpr std::int8_t kMostSilences = 24;

  std::vector<Record> records_;
  std::array<std::vector<Index>, 2> members_;
  // Most rounds leave the waiting list as it was, so it is kept. It only ever shrinks.
  std::vector<Index> waiting_;
  Index present_when_listed_ = kNone;  // kNone once a record has changed
};

}  // namespace banditclust
