// An attempt to certify that one task separates the groups: a confidence sequence for each side.
#pragma once

#include <array>
#include <vector>

#include "core/evidence/error_budget.h"
#include "core/methods/method.h"

namespace banditclust {

// Adds a row to the table of limits in an outcome.
void add_limits(Frame& limits, Index task, Label label, const Tally& draws, const MeanLimits& side,
                const Noise& noise);

// The draws behind a row of that table.
Tally draws_in(const Frame& limits, std::size_t row);

// The side that `pick` takes from each record.
template <class Records, class Pick>
void persist_limits(const Archive& archive, Records& records, Pick pick) {
  archive.tallies(records, [&](auto& record) -> Tally& { return pick(record).inference; });
  archive.field("lower", records, [&](auto& record) -> double& { return pick(record).lower; });
  archive.field("upper", records, [&](auto& record) -> double& { return pick(record).upper; });
  if (!archive.has_squares()) return;
  archive.scope("primer").tallies(records,
                                  [&](auto& record) -> Tally& { return pick(record).prior; });
  archive.field("most_variance", records,
                [&](auto& record) -> double& { return pick(record).most_variance; }, {0});
}

// What came of a round's requests for one pool.
struct RoundDraws {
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
  std::array<MeanLimits, 2> sides;

  // Adds fresh draws of one side, and tightens its limits.
  void add(Label side, const Tally& draws, const ErrorBudget& error_budget);
  // Likewise for a round's answers. A loss freezes the attempt.
  void add(Label side, const RoundDraws& harvest, const ErrorBudget& error_budget);

  bool certified() const { return top() > bottom(); }
  Label high() const { return sides[1].lower > sides[0].upper ? 1 : 0; }
  Label low() const { return high() == 1 ? 0 : 1; }
  double top() const { return sides[high()].lower; }
  double bottom() const { return sides[low()].upper; }

  // The gap as estimated, and as far as trials can still come to use it.
  double gap(const Noise& noise) const;
  double usable_gap(const Noise& noise) const;
  double gap_variance() const { return 1 / sides[0].seen().count + 1 / sides[1].seen().count; }

  static void persist(const Archive& archive, std::vector<Attempt>& attempts, Index tasks);
};

}  // namespace banditclust
