#include "core/methods/mixture/weighed.h"

#include <cmath>

#include "core/methods/mixture/mixture.h"

namespace banditclust {
namespace {

// What repeated cells have shown of the variance within a class.
struct Parts {
  double cells = 0;
  double lasting = 0;
  double whole = 0;

  // With `prior_cells` more, which have the share `prior`.
  double share(double prior, double prior_cells) const {
    const double seen = whole > 0 ? lasting / whole : prior;
    return std::clamp((cells * seen + prior_cells * prior) / (cells + prior_cells), 0.0, 1.0);
  }
};

std::vector<double> intraclass_correlations(const Standardised& scores,
                                            const Memberships& memberships) {
  const auto repeated = [](const Row& row) {
    return std::any_of(row.begin(), row.end(), [](const Entry& cell) { return cell.weight > 1; });
  };
  constexpr double kUsual = 0.2;
  std::vector<double> shares(scores.scales.size(), kUsual);
  if (std::none_of(scores.rows.begin(), scores.rows.end(), repeated)) return shares;

  Standardised even = scores;
  for (Row& row : even.rows) {
    for (Entry& entry : row) entry.weight = 1;
  }
  const Mixture mixture(even, memberships.with_abilities(false));
  std::vector<std::vector<ClassFit>> classes(shares.size());
  std::vector<Parts> parts(shares.size());
  for (Index expert = 0; expert < size_of(scores.rows); ++expert) {
    const Label label = memberships.likeliest(expert);
    for (const auto& [task, draws, value] : scores.rows[expert]) {
      if (draws == 1) continue;
      if (classes[task].empty()) mixture.fit(task, classes[task]);
      const double noise = scores.scales[task].noise;
      const double lasting = std::pow(value - classes[task][label].mean, 2) - noise / draws;
      parts[task].cells += 1;
      parts[task].lasting += lasting;
      parts[task].whole += lasting + noise;
    }
  }
  Parts all;
  for (const Parts& part : parts)
    all = {all.cells + part.cells, all.lasting + part.lasting, all.whole + part.whole};
  // Repeats that never vary leave no doubt.
  const bool fixed = all.cells >= 20 && all.whole > 0 && all.lasting == all.whole;
  const double common = fixed ? 1 : all.share(kUsual, 4);
  for (std::size_t task = 0; task < shares.size(); ++task)
    shares[task] = parts[task].share(common, 100);
  return shares;
}

}  // namespace

void weigh(Rows& rows, const std::vector<Scale>& scales) {
  for (Row& row : rows) {
    for (Entry& cell : row)
      cell.weight = static_cast<float>(effective_draws(cell.weight, scales[cell.task].correlation));
  }
}

Standardised weighed(const Readings& readings, Index most_groups, const Memberships& memberships) {
  Standardised scores = readings.standardised(most_groups);
  const std::vector<double> correlations = intraclass_correlations(scores, memberships);
  for (std::size_t column = 0; column < correlations.size(); ++column)
    scores.scales[column].correlation = correlations[column];
  weigh(scores.rows, scores.scales);
  return scores;
}

}  // namespace banditclust
