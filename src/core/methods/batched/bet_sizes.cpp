#include "core/methods/batched/bet_sizes.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

// Every label waits for the candidates, so their margin is greater by this, and at least that.
constexpr double kCandidateMargin = 1;
constexpr double kLeastCandidateMargin = 1;
// No margin yields further than this.
constexpr double kLeastMargin = -3.5;
// However low the margin, a bet's draws show its distance by so many standard errors.
constexpr double kFewestErrors = 0.5;
// Each unit of margin takes so many of its standard errors off an expert's distance from a face.
// All of them together take at most this share of it.
constexpr double kDoubtForMargin = 0.4;
constexpr double kMostDoubt = 0.4;
// A candidate is planned for as if it lay at least so deep in its core, and any other expert as if
// it lay at least that far from the other core. The unit is the distance from a centre to its face.
constexpr double kLeastCandidateDepth = 0.2;
constexpr double kLeastTrialDistance = 0.8;

// A bet is void if all the queries of one of its tasks fail. It has enough to make that this rare.
constexpr double kVoidChance = 0.05;

}  // namespace

PlannedBet BetSizes::plan(Index expert, Index score, Label group, Label taken_for,
                          double lacking) const {
  const Score& own = cores_.scores()[score];
  const double edge = own.face(group);
  const auto [value, variance] = positions_.expected(expert, score, taken_for);
  const double side = own.centre(taken_for) > edge ? 1 : -1;
  const double distance = std::clamp(
      side * (value - edge),
      group == taken_for ? kLeastCandidateDepth * kFace : kLeastTrialDistance * kFace, 1.0);
  return {{expert, group, kNone, {score, edge, edge + side * distance, lacking}},
          std::sqrt(variance),
          centres_.noise_variance(own, edge)};
}

// The draws of each of the score's tasks.
double BetSizes::passes(const PlannedBet& planned, double margin) const {
  const Bet& bet = planned.placed.bet;
  const double full = std::abs(bet.expected - bet.edge);
  const double distance = std::max((1 - kMostDoubt) * full,
                                   full - kDoubtForMargin * std::max(0.0, margin) * planned.error);
  const double errors = std::max(kFewestErrors, std::sqrt(2 * bet.lacking) + margin);
  const double answers = planned.variance * errors * errors / distance / distance;
  const double terms = size_of(cores_.scores()[bet.score].terms);
  const double fewest =
      resources_.failing > 0 ? std::log(kVoidChance / terms) / std::log(resources_.failing) : 1;
  return std::ceil(std::max({1.0, fewest, answers / (1 - resources_.failing)}));
}

Size BetSizes::requests(const ExpertPlan& order, double margin, Batch* batch) {
  std::vector<Index> tasks;
  const auto want = [&](Index task, double count) {
    if (counts_[task] == 0) tasks.push_back(task);
    counts_[task] = std::max(counts_[task], std::min(count, kCounts.high));
  };
  for (const Request& request : order.scouting)
    want(request.task, static_cast<double>(request.count));
  for (const PlannedBet& planned : order.bets) {
    const double count = passes(planned, margin);
    for (const Score::Term& term : cores_.scores()[planned.placed.bet.score].terms)
      want(term.task, count);
  }
  Size size;
  for (const Index task : tasks) {
    const double count = std::exchange(counts_[task], 0);
    size.queries += count;
    size.cost += count * centres_.prices()[task];
    if (batch != nullptr) batch->push_back({order.expert, task, whole_draws(count)});
  }
  return size;
}

double BetSizes::capped_requests(const ExpertPlan& order, double margin, Batch* batch) {
  if (order.of_candidate)
    margin = std::clamp(margin + kCandidateMargin, kLeastCandidateMargin, kLastMargin);
  Size size = requests(order, margin, nullptr);
  while (size.cost > resources_.budget || size.queries > resources_.room[order.expert]) {
    if ((margin -= kMarginStep) < kLeastMargin) return 0;
    size = requests(order, margin, nullptr);
  }
  if (batch != nullptr) requests(order, margin, batch);
  return size.cost;
}

}  // namespace banditclust
