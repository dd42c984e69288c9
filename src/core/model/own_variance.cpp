#include "core/model/own_variance.h"

#include <algorithm>

namespace banditclust {
namespace {

// One task's analysis of variance.
struct Excess {
  double squares = 0;   // beyond the noise
  double variance = 0;  // of that sum, if experts do not vary
  double draws = 0;     // what the experts' own variance is multiplied by in it
  double weight = 0;    // in the usual variance
  double noise = 0;
};

Excess excess_on(Index task, const std::vector<std::vector<GroupCells>>& groups,
                 const std::function<TaskNoise(Index, const Tally&)>& noise_of) {
  Excess excess;
  Tally noises;
  double noise_freedom = 0;
  for (const std::vector<GroupCells>& group : groups) {
    const auto& [draws, cells] = group[task];
    const double freedom = cells - 1;
    if (freedom < 0.5) continue;
    const TaskNoise noise = noise_of(task, draws);
    excess.squares +=
        draws.squares - freedom * noise.variance / (noise.is_coin ? 1 - 1 / draws.count : 1);
    excess.variance += 2 * freedom * noise.cautious * noise.cautious;
    excess.draws += freedom * (draws.count / cells - (noise.is_coin ? 1 : 0));
    noises.add(freedom, noise.variance);
    noise_freedom = noise.freedom;
  }
  if (excess.draws < 0.5 || noise_freedom == 0 || !std::isfinite(excess.squares)) return {};
  const double looser = 1 + noises.count / noise_freedom;
  return {excess.squares, excess.variance * looser, excess.draws, excess.draws / looser,
          noises.mean};
}

}  // namespace

OwnVariances own_variances(const Rows& rows, Index tasks, const Memberships& groups,
                           const std::function<TaskNoise(Index, const Tally&)>& noise) {
  const auto cells = cells_by_group(rows, tasks, groups);
  std::vector<Excess> excesses;
  std::vector<double> known;
  for (Index task = 0; task < tasks; ++task) {
    const Excess& excess = excesses.emplace_back(excess_on(task, cells, noise));
    if (excess.draws > 0) known.push_back(excess.squares / excess.draws);
  }
  std::sort(known.begin(), known.end());
  // The best tasks were chosen for looking clean, so all tasks count, but none without limit.
  Tally usual;
  Tally usual_noise;
  for (const Excess& task : excesses) {
    if (task.draws == 0) continue;
    usual.add(task.weight, std::min(task.squares / task.draws, known[known.size() * 19 / 20]));
    usual_noise.add(task.weight, task.noise);
  }
  OwnVariances found{{}, {}, usual_noise.mean};
  for (const Excess& task : excesses) {
    const double error = std::sqrt(task.variance);
    const double least = error > 0 ? (task.squares - 2 * error) / task.draws : 0;
    found.variances.push_back(std::max({0.0, usual.mean, least}));
    found.unexplained.push_back(error > 0 ? task.squares / error : 0);
  }
  return found;
}

}  // namespace banditclust
