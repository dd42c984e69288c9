#include "core/model/cuts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/archive.h"
#include "core/batch.h"
#include "core/model/thresholds.h"

namespace banditclust {
namespace {

// Clumps are sought up to this number.
constexpr Index kMostClumps = 8;
// They must raise the log likelihood of each value by this. Slices of a uniform law gain nothing.
constexpr double kLeastClumpGain = 0.25;
// The two sides of a cut must lie so many standard errors of one value apart, since a few coarse
// answers also give only a few values.
constexpr double kLeastClumpGap = 2.5;

}  // namespace

Cut best_cut(const std::vector<double>& sorted) {
  const double size = size_of(sorted);
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / size;
  Cut best{sorted.front(), 0};
  double sum = 0;
  for (Index below = 1; below < size_of(sorted); ++below) {
    sum += sorted[below - 1] - mean;
    const double between = sum * sum * size / below / (size - below);
    if (between > best.between && sorted[below] > sorted[below - 1])
      best = {sorted[below - 1], between};
  }
  return best;
}

bool is_clumped(std::vector<double> values, double noise) {
  const double size = size_of(values);
  Tally all;
  for (const double value : values) all.add(1, value);
  if (!(all.squares > 0)) return false;
  std::sort(values.begin(), values.end());
  std::vector<std::vector<double>> clumps{std::move(values)};
  double within = all.squares;
  while (size_of(clumps) < kMostClumps) {
    auto& widest = *std::max_element(clumps.begin(), clumps.end(), [](auto& one, auto& other) {
      return best_cut(one).between < best_cut(other).between;
    });
    const Cut cut = best_cut(widest);
    std::vector<double> upper(std::upper_bound(widest.begin(), widest.end(), cut.at), widest.end());
    widest.resize(widest.size() - upper.size());
    if (std::min(size_of(widest), size_of(upper)) <= kFringe) return false;
    const double gap_squared = cut.between * (1.0 / size_of(widest) + 1.0 / size_of(upper));
    if (gap_squared < kLeastClumpGap * kLeastClumpGap * noise / size) return false;
    clumps.push_back(std::move(upper));
    within = std::max(0.0, within - cut.between);
    // This is the gain of normal laws with one variance, less the cost of naming each value's law.
    double gain = size / 2 * std::log(all.squares / std::max(within, kPositive.low));
    for (const auto& clump : clumps) gain += size_of(clump) * std::log(size_of(clump) / size);
    if (gain > std::max(kFurtherGroupScore * (size_of(clumps) - 1), kLeastClumpGain * size))
      return true;
  }
  return false;
}

}  // namespace banditclust
