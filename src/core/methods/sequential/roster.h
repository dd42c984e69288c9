// Who has a label, who still waits for one, and on what evidence.
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.h"
#include "core/problem.h"

namespace banditclust {

class Roster {
 public:
  enum class Standing : std::int8_t {
    waiting,
    stranded,  // no open task tells its guess from its obstacle
    labelled,
    misfit,
    retired,  // it will not be tried again
    lenient   // labelled by a lenient trial, and so no member
  };
  struct Record {
    // On the task that its latest trial asked most.
    double draws = 0;
    double mean = 0;
    Index task = kNone;
    Label guess = kUndecided;
    Label obstacle = kUndecided;
    std::int16_t trials = 0;
    std::int8_t silences = 0;  // unanswered availability checks, or kHeard
  };

  explicit Roster(const Problem& problem);

  Index size() const { return size_of(records_); }
  Record& operator[](Index expert) { return records_[expert]; }
  const Record& operator[](Index expert) const { return records_[expert]; }
  Standing standing(Index expert) const { return standings_[expert]; }
  Label label(Index expert) const {
    return has_label(standings_[expert]) ? records_[expert].guess : kUndecided;
  }
  static bool has_label(Standing standing) {
    return standing == Standing::labelled || standing == Standing::lenient;
  }
  // A labelled expert gets its guess.
  void settle(Index expert, Standing standing);

  // Those who carry a label by a strict trial, its representative first. Only they speak for it.
  const std::vector<Index>& members(Label label) const { return members_[label]; }
  Index members() const;
  Index labelled(Label label) const { return size_of(members_[label]) + lenient_[label]; }
  Index labelled() const;
  // The first member who can be asked `task`, or kNone.
  Index first_open(Label label, Index task, const Cells& cells) const;
  // A random one, so that no one bears all of a group's draws. An untried member may return NA, so
  // once cells have been lost it is the first.
  Index member_to_ask(Label label, Index task, const Context& context) const;
  // Asks for `draws` of a group, from several members if they are many.
  void ask_members(Batch& batch, Label label, Index task, Count draws,
                   const Context& context) const;

  // Experts who were added wait until nothing more can be done for those before them.
  bool has_newcomers() const { return enrolled_ < size(); }
  // Lets them be tried, and retires the others.
  void enrol_newcomers();
  // Of the experts who are enrolled and present, ascending.
  const std::vector<Index>& waiting(const Cells& cells);
  std::vector<Index> stranded(const Cells& cells) const;
  // Lets the stranded experts who can answer a new task wait for another trial.
  void offer(Index task, const Cells& cells);

  // Lets an expert who was stranded or retired wait for another trial. False for any other.
  bool recall(Index expert);

  // Asks stranded experts a few random tasks, so that no task is sought for an expert who has
  // simply gone. One answer is enough; kMostSilences unanswered tasks end the wait.
  void propose_availability_check(Batch& batch, const std::vector<Index>& stranded,
                                  const Context& context) const;
  void absorb_availability_check(const Batch& batch, const Answers& answers);

  // Labels are in use only once there are `groups`.
  void persist(const Archive& archive, Index groups, Index tasks);

 private:
  static constexpr std::int8_t kHeard = -1;
  static constexpr std::int8_t kMostSilences = 24;

  bool is_member(Index expert, Label label) const {
    return standings_[expert] == Standing::labelled && records_[expert].guess == label;
  }

  std::vector<Record> records_;
  std::vector<Standing> standings_;
  std::vector<std::vector<Index>> members_;
  std::vector<Index> lenient_;  // by label: how many
  Index enrolled_;
  // Most rounds leave the waiting list as it was, so it is kept.
  std::vector<Index> waiting_;
  Index present_when_listed_ = kNone;  // kNone once a standing has changed
};

}  // namespace banditclust
