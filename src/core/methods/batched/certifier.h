// The rounds after the cores are fixed: trials of the experts and tests of the candidates, on the
// same fresh answers.
#pragma once

#include <vector>

#include "core/evidence/cores.h"
#include "core/evidence/trials.h"
#include "core/methods/batched/positions.h"

namespace banditclust {

// One bet of a round: of an expert's trial against a `group`, or of a candidate for it.
struct ExpertBet {
  Index expert = 0;
  Label group = 0;
  Index candidate = kNone;
  Bet bet;
};

class Certifier {
 public:
  explicit Certifier(const Problem& problem);

  bool has_cores() const { return cores_.groups() > 0; }
  const Cores& cores() const { return cores_; }
  Cores& cores() { return cores_; }
  const Centres& centres() const { return centres_; }
  const Trials& trials() const { return trials_; }
  Label label(Index expert) const;
  // Each expert's label, or else the group that its answers favour, if any.
  std::vector<Label> guesses(const Table& table) const;

  void fix(const Proposal& proposal);
  // If those who have earned each label lie, on average, plainly in its core.
  void assume_cores(const Table& table);
  // Begins the trials of those who have had none.
  void prepare();
  // The bets are fixed before their answers exist. They are in the order of their experts, and so
  // are the batch's requests.
  void place(std::vector<ExpertBet> bets) { bets_ = std::move(bets); }
  // `table` has these answers already.
  void absorb(const Batch& batch, const Answers& answers, const Table& table);

  void persist(const Archive& archive, Index most_groups);

 private:
  struct Expert {
    Label earned = kUndecided;
    Index scores = 0;  // those from here on have had no bet
  };

  void settle(const ExpertBet& placed, Index trial, const std::vector<Draws>& by_task);
  void end_trials(const Table& table);

  const Noise* noise_;
  Index tasks_;
  Centres centres_;
  Cores cores_;
  Trials trials_;
  std::vector<Expert> experts_;
  Index enrolled_ = 0;
  std::vector<ExpertBet> bets_;
};

}  // namespace banditclust
