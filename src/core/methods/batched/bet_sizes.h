// How many draws an expert's bets need. A bet's margin is the standard deviations by which it is
// planned to overshoot.
#pragma once

#include <vector>

#include "core/methods/batched/round_plan.h"

namespace banditclust {

// The last round but one has this margin, and the last has that. Each earlier one has 1 less, down
// to none.
constexpr double kUsualMargin = 1.5;
constexpr double kLastMargin = 3.5;
// A margin yields to a budget or a cap in steps of this size.
constexpr double kMarginStep = 0.5;

struct PlannedBet {
  ExpertBet placed;
  double error = 0;     // the standard error of the expected score
  double variance = 0;  // of one draw of each task; zero if the bet needs no draws of its own
};

// What one expert might be asked.
struct ExpertPlan {
  Index expert = 0;
  std::vector<PlannedBet> bets;
  Batch scouting;
  bool of_candidate = false;
};

struct Size {
  double queries = 0;
  double cost = 0;
};

class BetSizes {
 public:
  // It borrows all three.
  BetSizes(const Certifier& certifier, const Positions& positions, const Resources& resources)
      : cores_(certifier.cores()),
        centres_(certifier.centres()),
        positions_(positions),
        resources_(resources),
        counts_(centres_.tasks()) {}

  // A bet on the `group`'s face, for an expert who is `taken_for` one of the score's two groups. It
  // is a candidate's if those are the same.
  PlannedBet plan(Index expert, Index score, Label group, Label taken_for, double lacking) const;
  // Appends the order's requests to `batch`, if there is one, and gives their size.
  Size requests(const ExpertPlan& order, double margin, Batch* batch);
  // The same within the expert's cap. Gives their cost, or zero if nothing fits.
  double capped_requests(const ExpertPlan& order, double margin, Batch* batch);

 private:
  double passes(const PlannedBet& planned, double margin) const;

  const Cores& cores_;
  const Centres& centres_;
  const Positions& positions_;
  const Resources& resources_;
  std::vector<double> counts_;  // by task; scratch
};

}  // namespace banditclust
