// Chooses the bets of one round of certifying, and the draws behind them.
#pragma once

#include <optional>
#include <vector>

#include "core/methods/batched/certifier.h"

namespace banditclust {

struct Resources {
  double rounds = 1;  // that are left, with this one
  double budget = 0;
  std::vector<double> room;  // for further queries of each expert
  double failing = 0;        // the share of the queries that fail
  bool nominates = true;     // can a candidate pass within the cap?
  bool closing = false;      // have NA answers been closing cells?
  bool looks_again = false;  // at the experts who seem to lie between the cores
};

// Fills the batch, and leaves the bets with the certifier. False if nothing would be asked however
// large the budget.
bool plan_round(Batch& batch, Certifier& certifier, const Table& table, const Resources& resources,
                const Context& context);

}  // namespace banditclust
