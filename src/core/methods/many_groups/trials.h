// A wave of trials among any number of groups. Each expert bets against every group, and gets the
// label of the last one that its wealths have not ruled out. vignette("proof") has the argument.
#pragma once

#include <optional>
#include <vector>

#include "core/methods/sequential/task_choice.h"

namespace banditclust {

// What has become of an expert whose trial has ended or is under way.
struct Verdict {
  Label likeliest = kUndecided;
  Label obstacle = kUndecided;  // a rival that no open task rules out
  bool fits_none = false;       // every group was ruled out
  Index tasks_tried = 0;        // the table's columns that are of no use against the obstacle
};

class Trials {
 public:
  bool running() const { return !experts_.empty(); }
  // The most experts in a wave, which bounds its memory.
  static Index most_experts(const GroupTable& table);

  void begin(std::vector<Index> experts, const GroupTable& table, Roster& roster);

  // Ends the trials that are decided or stuck, and plans the next draws of the others. Where a pool
  // is too small for a trial to go on, or a belief too weak, it says so in `wanted`.
  void review(GroupTable& table, Roster& roster, std::vector<Verdict>& verdicts, Wanted& wanted,
              const Cells& cells, const Tuning& tuning);
  // Appends those draws to the table's requests.
  void propose(Batch& batch, const GroupTable& table) const;
  // Must come before the table takes in the same round, so that the bets depend on the past alone.
  void absorb(const Batch& batch, const Answers& answers, const GroupTable& table, Roster& roster);

  std::size_t requests() const;
  void persist(const Archive& archive, Index experts, const GroupTable& table);

 private:
  static constexpr int kMostStarts = INT16_MAX;

  // One expert against one group.
  struct EValue {
    double gain = 0;  // its logarithm, if the group's means were the columns' origins
    int number = 1;   // of its starts in this trial
    bool ruled_out = false;
    double chance = 0;  // of the group, relative to the likeliest, before the pending draws
  };
  struct Next {
    Index place = kNone;  // kNone if it waits for a pool
    double draws = 0;
    bool bets = true;  // not on a draw that only finds out whether the cell is there
  };

  void prepare(const GroupTable& table, const Roster& roster);
  Tally* draws_of(Index index) { return &draws_[static_cast<std::size_t>(index) * width_]; }
  EValue* e_values_of(Index index) { return &e_values_[static_cast<std::size_t>(index) * groups_]; }
  double* stakes_of(Index index, Index place) {
    return &stakes_[(static_cast<std::size_t>(index) * width_ + place) * groups_];
  }
  const Charge& charge(Label group, Index place) const {
    return charges_[static_cast<std::size_t>(place) * groups_ + group];
  }

  double expected(Label group, Index place) const {
    return expected_[static_cast<std::size_t>(place) * groups_ + group];
  }
  // Fills `asked_` with the columns in which the seat has draws.
  void list_asked(Index index);
  // Fills `chances_` with each group's, relative to the likeliest that is left, and returns that.
  Label weigh(Index index, const Likelihoods& likelihoods);
  // Fills `needed_`, rules out what can be, and returns how many groups are left.
  Index rule_out(Index index, Label likeliest, double threshold, const GroupTable& table);
  void start_afresh(Index index, Label group);
  void bet(Index index, Index place, Count asked, const Answer& answer, const GroupTable& table);
  Next plan(Index index, Label own, const Drifts::Choice& choice, double drift, double threshold,
            const GroupTable& table, const Tuning& tuning);
  void record(Index index, Roster& roster);
  void finish(Index index, Label label, GroupTable& table, Roster& roster);
  void move(Index from, Index to);
  void resize(Index indices);

  Index groups_ = 0;
  Index width_ = 0;
  // By seat in the wave.
  std::vector<Index> experts_;
  std::vector<Next> next_;
  std::vector<Tally> draws_;
  std::vector<EValue> e_values_;
  std::vector<double> stakes_;  // the sum of the bets against each group in each column

  std::vector<Tally> finished_;  // the draws of the trials that have ended, by label and column
  std::vector<char> spoilt_;     // by column: was a draw lost, or left without a label?

  // Made anew in each round.
  std::vector<Charge> charges_;
  std::vector<double> expected_;  // each group's mean, column by column
  std::vector<double> log_shares_;
  std::vector<Index> asked_;
  std::vector<double> chances_;
  std::vector<double> needed_;
};

}  // namespace banditclust
