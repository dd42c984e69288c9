// An attempt to certify that one task separates the groups: a confidence sequence for each side.
#pragma once

#include <array>
#include <limits>
#include <vector>

#include "core/methods/method.h"
#include "core/methods/sequential/error_budget.h"

namespace banditclust {

// A task that looks worth certifying.
struct Lead {
  Index task = kNone;
  double gap = 0;
  std::array<Index, 2> experts{kNone, kNone};  // set by the search only
};

struct Side {
  Tally pool;
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();

  // Takes in what the pool now shows. `number` and `rho` were fixed before its first draw.
  void tighten(Count number, double rho, const ErrorBudget& error_budget);
};

// Adds a row to the table of limits in an outcome.
void add_limits(Frame& limits, Index task, Label label, const Tally& draws, const Side& side);

// What came of a round's requests for one pool.
struct Harvest {
  Tally draws;
  bool lost = false;  // was an answer paid for and lost? Then none may join the pool.

  void add(const Request& request, const Answer& answer) {
    draws.add(answer);
    lost = lost || (answer.lost && request.count > 0);
  }
};

struct Attempt {
  Count number = 1;
  Index task = 0;
  double rho = 1;
  bool pooled = true;    // do its trials' draws join its pools?
  bool frozen = false;   // a draw went unseen or unlabelled, so the pools are closed
  bool renewed = false;  // has a later attempt been tried in its place?
  std::array<Side, 2> sides;

  // Adds fresh draws of one side, and tightens its limits.
  void add(Label side, const Tally& draws, const ErrorBudget& error_budget);
  // Likewise for a round's answers. A loss freezes the attempt.
  void add(Label side, const Harvest& harvest, const ErrorBudget& error_budget);

  bool certified() const { return top() > bottom(); }
  Label high() const { return sides[1].lower > sides[0].upper ? 1 : 0; }
  Label low() const { return high() == 1 ? 0 : 1; }
  double top() const { return sides[high()].lower; }
  double bottom() const { return sides[low()].upper; }

  // The gap as estimated, and as far as trials can still come to use it.
  double gap() const;
  double usable_gap() const { return frozen ? top() - bottom() : gap(); }
  double gap_variance() const { return 1 / sides[0].pool.count + 1 / sides[1].pool.count; }

  static void persist(const Archive& archive, std::vector<Attempt>& attempts, Index tasks);
};

}  // namespace banditclust
