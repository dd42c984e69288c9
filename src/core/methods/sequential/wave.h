// Chooses the draws and the bets of the trials that run together, and reports their ends.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/evidence/trials.h"
#include "core/methods/sequential/table_view.h"

namespace banditclust {

class Wave {
 public:
  Wave(const Problem& problem, const Tuning& tuning)
      : first_newcomer_(problem.first_newcomer()), tuning_(tuning) {}

  bool running() const { return trials_.running(); }
  // The most experts in a wave, which bounds its memory.
  static Index most_experts(const GroupTable& table);

  // Its trials are `dear` if later ones may have a far better task.
  void begin(const std::vector<Index>& experts, const GroupTable& table, Roster& roster, bool dear);
  // Ends the trials that are decided or stuck, and asks for the next draws of the others. Where a
  // sample is too small for a trial to go on, it says so in `wanted`.
  void propose(Batch& batch, GroupTable& table, Roster& roster, Wanted& wanted, const Cells& cells);
  // Must come before the table takes in the same round, while its regions are those bet against.
  void absorb(const Batch& batch, const Answers& answers, const GroupTable& table);

  // What the running trials have shown so far.
  std::vector<std::pair<Index, Roster::Record>> records(const GroupTable& table) const;
  std::size_t requests() const { return trials_.requests(); }
  void persist(const Archive& archive, Index experts, const GroupTable& table);

 private:
  // The arguments of propose().
  struct Round {
    Batch& batch;
    GroupTable& table;
    Roster& roster;
    Wanted& wanted;
    const Cells& cells;
  };

  void look_at(const GroupTable& table);

  // Each of these concerns one trial. Those that give a flag are true if it goes on.
  bool review(Index index, const Round& round);
  // Fills `needed_` and `left_`, rules out what can be, and returns how many groups are left.
  Index rule_out(Index index, Index width);
  bool plan_routinely(Index index, const Round& round);
  bool plan(Index index, Index left, const Round& round);
  // Fills `chances_` with each group's, relative to the likeliest that is left, and returns that.
  Label weigh(Index index, Index width);
  bool confirm(Index index, Label own, const Round& round);
  void note_wants(Index index, Label own, Drifts::Choice choice, bool held_back,
                  const Round& round);
  double draws_to_finish(Index index, Label rival, Index column, const Outlook& outlook) const;
  void bet(Index index, Label own, Index column, double draws, const GroupTable& table);
  void ask(Index index, Index column, Count draws, const Round& round);
  void end(Index index, Label guess, Roster::Standing standing, const Round& round);
  Roster::Record record(Index index, const GroupTable& table) const;

  Index first_newcomer_;
  Tuning tuning_;
  Trials trials_;
  bool dear_ = false;

  std::optional<TableView> view_;
  double hurry_ = 0;  // from 0 to 1: how far this round should favour ending its trials
  // Scratch, by group.
  std::vector<double> log_shares_;
  std::vector<double> chances_;
  std::vector<double> needed_;
  double doubt_ = 0;             // the sum of the chances, without the likeliest's
  std::array<Label, 3> left_{};  // the first groups that are not ruled out
  std::vector<char> open_;       // by column; empty if all are
};

}  // namespace banditclust
