#include "core/methods/batched/positions.h"

#include <algorithm>
#include <cmath>

#include "core/threads.h"

namespace banditclust {
namespace {

// However alike a group's members seem, their scores are taken to have at least this variance.
constexpr double kLeastScoreVariance = 0.0032;
// An expert is taken to lie outside a core only if its score's standard error is below this.
constexpr double kMostOwnError = 0.12;

}  // namespace

Positions::Positions(const Centres& centres, const std::vector<Score>& scores, const Table& table)
    : centres_(centres), scores_(scores), table_(table), used_(table.tasks()) {
  for (const Score& score : scores) {
    for (const Score::Term& term : score.terms) used_[term.task] = 1;
  }
}

std::vector<double> Positions::log_likelihoods(Index expert) const {
  std::vector<double> logs(centres_.groups());
  for (const Entry& cell : table_.rows()[expert]) {
    for (Label group = 0; used_[cell.task] != 0 && group < size_of(logs); ++group)
      logs[group] = std::max(kFinite.low / 2, logs[group] + centres_.log_likelihood(cell, group));
  }
  const double most = *std::max_element(logs.begin(), logs.end());
  for (double& each : logs) each -= most;
  return logs;
}

Label Positions::guess(Index expert) const {
  const std::vector<double> logs = log_likelihoods(expert);
  const auto [least, most] = std::minmax_element(logs.begin(), logs.end());
  return *least < 0 ? static_cast<Label>(most - logs.begin()) : kUndecided;
}

std::vector<Label> Positions::guesses(std::vector<Label> labels) const {
  const auto guess_some = [&](Index first, Index end, const Poll&) {
    for (Index expert = first; expert < end; ++expert) {
      if (labels[expert] == kUndecided) labels[expert] = guess(expert);
    }
  };
  share_range(size_of(labels), count_cells(table_.rows()), guess_some, [] {});
  return labels;
}

Estimate Positions::expected(Index expert, Index score, Label group) const {
  const Score& own = scores_[score];
  const double centre = own.centre(group);
  const double prior =
      kLeastScoreVariance + centres_.own_variance(own) + centres_.centre_variance(own, group);
  const auto [value, variance] = measured(expert, score);
  if (!std::isfinite(variance)) return {centre, prior};
  const double trust = prior / (prior + variance);
  return {centre + trust * (value - centre), trust * variance};
}

bool Positions::is_outside(Index expert, Label group) const {
  for (Index score = 0; score < size_of(scores_); ++score) {
    if (!scores_[score].concerns(group)) continue;
    const auto [value, variance] = measured(expert, score);
    const double error = std::sqrt(variance);
    if (error < kMostOwnError && scores_[score].depth(group, value) < -kLuckErrors * error)
      return true;
  }
  return false;
}

}  // namespace banditclust
