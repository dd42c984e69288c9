// All that a method or a search may know of the world while it runs.
#pragma once

#include <functional>
#include <numeric>
#include <vector>

#include "core/allowance.h"
#include "core/cells.h"
#include "core/examples.h"
#include "core/failures.h"
#include "core/noise/noise.h"
#include "core/prices.h"
#include "core/random/stream.h"

namespace banditclust {

// Every query is booked under a step: a place in the method's `steps()`.
using Step = int;
constexpr Step kSearchStep = 0;
constexpr Step kTaskStep = 1;
constexpr Step kClassifyStep = 2;

// Returns when work may go on, and throws when it must stop.
using Poll = std::function<void()>;

struct Context {
  const Cells& cells;
  const Noise& noise;
  Stream& random;
  const Prices& prices;
  double budget;
  double budget_left;
  // May be called by `propose` while the method's state is whole.
  const Poll& poll;
  const std::vector<Index>& likely_tasks;
  const Examples& examples;  // a few of each name
  // The driver's account of what the whole run has cost so far.
  const std::vector<double>& spent_by_step;
  // The queries of the whole run and of each expert, whether answered or not.
  double queries;
  const std::vector<double>& queries_by_expert;
  const Allowance& allowance;
  const Failures& failures;

  // For a round that cannot be cut. Rounding in sums of prices must not take it past the budget.
  double spendable() const { return budget_left * (prices.vary() ? 1 - 1e-9 : 1); }
  double spent() const { return std::accumulate(spent_by_step.begin(), spent_by_step.end(), 0.0); }

  // The further queries that an expert's cap allows.
  double below_cap(Index expert) const {
    return std::max(0.0, allowance.per_expert() - queries_by_expert[expert]);
  }
  // Has it left, or gone silent? A silent one may come back.
  bool is_away(Index expert) const { return cells.dropped(expert) || failures.is_silent(expert); }
  // The further queries that are worth planning for it.
  double room(Index expert) const { return is_away(expert) ? 0 : below_cap(expert); }
  std::vector<double> rooms() const {
    std::vector<double> each(cells.experts());
    for (Index expert = 0; expert < size_of(each); ++expert) each[expert] = room(expert);
    return each;
  }
};

}  // namespace banditclust
