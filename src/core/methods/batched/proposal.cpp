#include "core/methods/batched/proposal.h"

#include <algorithm>
#include <map>
#include <utility>

namespace banditclust {

Proposal::Proposal(Centres found, Index experts, double closed) : centres(std::move(found)) {
  for (const auto& [low, high] : pairs_of(centres.groups())) {
    if (auto score = centres.design(low, high, experts, closed, [](Index) { return true; }))
      scores.push_back(std::move(*score));
  }
  if (size_of(scores) < pair_count(centres.groups())) scores.clear();
}

double Proposal::error() const {
  double most = scores.empty() ? HUGE_VAL : 0;
  for (const Score& score : scores) most = std::max(most, centres.error(score));
  return most;
}

double Proposal::cost(Label group, double distance, double evidence) const {
  // One draw serves all the scores that have its task.
  std::map<Index, double> draws;
  for (const Score& score : scores) {
    if (!score.concerns(group)) continue;
    const double passes = 2 * evidence * centres.noise_variance(score, 0.5) / distance / distance;
    for (const Score::Term& term : score.terms)
      draws[term.task] = std::max(draws[term.task], std::ceil(passes));
  }
  double sum = 0;
  for (const auto& [task, count] : draws) sum += count * centres.prices()[task];
  return sum;
}

}  // namespace banditclust
