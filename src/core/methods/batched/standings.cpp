#include "core/methods/batched/standings.h"

#include <algorithm>
#include <cmath>

namespace banditclust {

Standings::Standings(const Centres& centres, const std::vector<Score>& scores, const Table& table)
    : centres_(centres), scores_(scores), table_(table), used_(table.tasks()) {
  for (const Score& score : scores) {
    for (const Score::Term& term : score.terms) used_[term.task] = 1;
  }
}

std::vector<double> Standings::log_likelihoods(Index expert) const {
  constexpr double kLeast = -1e300;
  std::vector<double> logs(centres_.groups());
  for (const Entry& cell : table_.rows()[expert]) {
    for (Label group = 0; used_[cell.task] != 0 && group < size_of(logs); ++group)
      logs[group] = std::max(kLeast, logs[group] + centres_.log_likelihood(cell, group));
  }
  const double most = *std::max_element(logs.begin(), logs.end());
  for (double& each : logs) each -= most;
  return logs;
}

Label Standings::guess(Index expert) const {
  const std::vector<double> logs = log_likelihoods(expert);
  const auto [least, most] = std::minmax_element(logs.begin(), logs.end());
  return *least < 0 ? static_cast<Label>(most - logs.begin()) : kUndecided;
}

Estimate Standings::expected(Index expert, Index score, Label group) const {
  constexpr double kLeastVariance = 0.003;
  constexpr double kByChance = 6;  // a squared deviation, in variances
  const Score& own = scores_[score];
  const double centre = own.centre(group);
  double prior = kLeastVariance + centres_.own_variance(own) + centres_.centre_variance(own, group);
  const auto [value, variance] = measured(expert, score);
  if (!std::isfinite(variance)) return {centre, prior};
  // An expert who lies far toward the face may be no ordinary member.
  if (own.depth(group, value) < kFace)
    prior = std::max(prior, (value - centre) * (value - centre) - kByChance * variance);
  const double trust = prior / (prior + variance);
  return {centre + trust * (value - centre), trust * variance};
}

bool Standings::is_outside(Index expert, Label group) const {
  constexpr double kPrecise = 0.1;  // a standard error
  constexpr double kErrors = 2.5;
  for (Index score = 0; score < size_of(scores_); ++score) {
    if (!scores_[score].concerns(group)) continue;
    const auto [value, variance] = measured(expert, score);
    const double error = std::sqrt(variance);
    if (error < kPrecise && scores_[score].depth(group, value) < -kErrors * error) return true;
  }
  return false;
}

bool Standings::is_any_centre_off() const {
  constexpr double kLeastDepth = 0.1;
  const Index groups = centres_.groups();
  std::vector<Tally> depths(static_cast<std::size_t>(groups) * groups);
  for (Index expert = 0; expert < size_of(table_.rows()); ++expert) {
    const Label group = guess(expert);
    for (Label rival = 0; group != kUndecided && rival < groups; ++rival) {
      if (rival == group) continue;
      const Score& score = scores_[score_for(scores_, group, rival)];
      const auto [value, variance] = measured(expert, group, rival);
      depths[group * groups + rival].add(1 / (variance + centres_.own_variance(score)),
                                         score.depth(group, value));
    }
  }
  return std::any_of(depths.begin(), depths.end(), [](const Tally& depth) {
    return depth.count > 0 && depth.mean + 1 / std::sqrt(depth.count) < kLeastDepth;
  });
}

}  // namespace banditclust
