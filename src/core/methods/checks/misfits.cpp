#include "core/methods/checks/misfits.h"

#include <algorithm>

namespace banditclust {

void add_misfits(Outcome& outcome, const std::vector<TaskLimits>& limits, const Noise& noise) {
  std::vector<MeanLimits> means;
  for (const TaskLimits& one : limits) {
    if (one.task == outcome.task)
      means.push_back({{}, one.lower, one.upper, {}, one.scale * one.scale});
  }
  std::vector<Region> regions;
  std::vector<Bets> groups;
  // The bets borrow their regions, which must not move.
  regions.reserve(means.size());
  groups.reserve(means.size());
  for (const MeanLimits& mean : means)
    groups.emplace_back(regions.emplace_back(mean, noise, 0), noise, 0);
  const Frame& experts = outcome.tables.at("experts");
  const std::vector<Index>& tasks = experts.places.at("task");
  const std::vector<double>& draws = experts.numbers.at("draws");
  const std::vector<double>& seen = experts.numbers.at("mean");
  // The 2 allows for the trials having stopped at a time of their own choosing.
  const auto tried = static_cast<double>(std::count(tasks.begin(), tasks.end(), outcome.task));
  const double most = kMisfitThreshold + std::log(2 * tried) + 2;
  for (Index expert = 0; expert < size_of(tasks); ++expert) {
    if (tasks[expert] != outcome.task) continue;
    const auto is_far = [&](const Bets& group) {
      return misfit({draws[expert], seen[expert]}, group) > most;
    };
    // Its own group is the likeliest to fit.
    const Label own = std::max(0, outcome.labels[expert]);
    if (is_far(groups[own]) && std::all_of(groups.begin(), groups.end(), is_far))
      outcome.add_misfits({expert});
  }
}

SecondLook second_look(const std::vector<FitOnTask>& fits, double threshold, Index groups) {
  constexpr double kMisfit = 2;       // beyond the threshold, at which an expert fits no group
  constexpr double kDoubtful = 0.9;   // misfit at which a label waits for more draws
  constexpr double kFirstLook = 2.5;  // evidence that a task must have had the chance to give
  constexpr double kLongest = 2400;   // likewise, after which doubts are given up
  double loudest = 0;
  for (const FitOnTask& fit : fits) {
    if (fit.misfit > threshold + kMisfit) return {kNone, 0, false};
    loudest = std::max(loudest, fit.drift);
  }
  for (Index column = 0; column < size_of(fits) && loudest > 0; ++column) {
    const auto [draws, misfit, drift, open] = fits[column];
    if (!open) continue;
    if (misfit > kDoubtful && draws * loudest < kLongest)
      return {column, whole_draws(0.5 * draws + 0.5)};
    // Two groups need only their one task, and a faint one would cost more than the trial.
    const bool marks = groups > 2 && drift > 0.1 * loudest;
    if (marks && draws * drift < kFirstLook)
      return {column, whole_draws(kFirstLook / drift - draws + 1)};
  }
  return {};
}

}  // namespace banditclust
