#include "core/methods/mixture/column_prior.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

constexpr double kPriorCells = 3;

// A loading in standard scores for one in the prior's units, which are about a correlation's.
struct LoadingSight : ColumnPrior::Sight {
  LoadingSight(const ClassSums& sums, const Scale& scale, double average) {
    constexpr double kLogitsPerProbit = 1.7;
    const double weight = std::max(sums.weight, 1e-9);
    const double products = sums.products - sums.total * sums.abilities / weight;
    const double squares =
        std::max(0.0, sums.ability_squares - sums.abilities * sums.abilities / weight);
    double noise = 0;
    if (scale.two_valued) {
      const double chance = chance_of_high(scale, (sums.total + average) / (weight + 1));
      unit = kLogitsPerProbit * chance * (1 - chance) / scale.share_step;
      noise = chance * (1 - chance) / (scale.share_step * scale.share_step);
    } else {
      const double spread =
          std::max(0.0, sums.squares - sums.total * sums.total / weight) + 0.5 * kPriorCells;
      const double cells = std::max(0.0, sums.cells) + kPriorCells;
      unit = std::sqrt(spread / cells);
      noise = std::max(0.02 * spread, spread - products * products / (squares + 2)) / cells;
    }
    precision = squares * unit * unit / noise;
    pull = products * unit / noise;
    const double apart = (sums.total - weight * average) / (weight + kPriorCells);
    traits = {scale.ordered ? 1.0 : 0.0, std::clamp(apart, -1.5, 1.5)};
  }

  double unit = 1;
};

// The prior's units for a chance: like log odds near a half, but linear.
constexpr double kPerChance = 4;

double on_chance_scale(const Scale& scale, double score) {
  return kPerChance * (scale.share_at(score) - 0.5);
}

}  // namespace

void ColumnPrior::learn(const std::vector<Sight>& sights) {
  // Abilities that are all zero say nothing, and loadings of zero would keep them so.
  if (std::all_of(sights.begin(), sights.end(), [](const Sight& one) { return one.pull == 0; }))
    return;
  // Weighted ridge regression, in two unknowns.
  constexpr double kRidge = 10;
  std::array<double, 2> own{kRidge, kRidge};
  std::array<double, 2> pulls{};
  double cross = 0;
  for (const auto& [precision, pull, traits, weight] : sights) {
    const double kept = weight / (1 + variance_ * precision);
    for (std::size_t trait = 0; trait < 2; ++trait) {
      own[trait] += kept * precision * traits[trait] * traits[trait];
      pulls[trait] += kept * pull * traits[trait];
    }
    cross += kept * precision * traits[0] * traits[1];
  }
  const double determinant = own[0] * own[1] - cross * cross;
  slopes_ = {(own[1] * pulls[0] - cross * pulls[1]) / determinant,
             (own[0] * pulls[1] - cross * pulls[0]) / determinant};
  // MacKay's fixed point, which is much quicker than EM when the variance is small.
  double squares = 0.02;
  double determined = 1;
  for (const auto& [precision, pull, traits, weight] : sights) {
    const double kept = 1 / (1 + variance_ * precision);
    squares += weight * std::pow(variance_ * kept * (pull - precision * mean(traits)), 2);
    determined += weight * (1 - kept);
  }
  variance_ = squares / determined;
}

ColumnPrior::Sight LoadingPrior::sight(const ClassSums& sums, const Scale& scale, double average) {
  return LoadingSight(sums, scale, average);
}

LoadingPrior::Loading LoadingPrior::shrink(const ClassSums& sums, const Scale& scale,
                                           double average) const {
  const LoadingSight seen(sums, scale, average);
  const double left = 1 / (1 / variance() + seen.precision);
  return {seen.unit * left * (mean(seen.traits) / variance() + seen.pull),
          seen.unit * seen.unit * left};
}

ColumnPrior::Sight ChancePrior::sight(const ClassSums& sums, const Scale& scale,
                                      double useful) const {
  const double chance = std::clamp(0.5 + mean({1, 0}) / kPerChance, 0.05, 0.95);
  const double weight = std::max(sums.weight, 1e-9);
  const double precision = weight / (kPerChance * kPerChance * chance * (1 - chance));
  return {precision, precision * on_chance_scale(scale, sums.total / weight), {1, 0}, useful};
}

void ChancePrior::shrink(ClassFit& fitted, const Scale& scale, double useful) const {
  if (useful < 0.01) return;
  const double away = mean({1, 0}) - on_chance_scale(scale, fitted.mean);
  const double step = kPerChance * scale.share_step;
  const double own = fitted.doubt * fitted.variance * step * step;
  // Heavy tails, since the few columns that break the pattern may be the ones that matter.
  const double share = useful * own / (own + variance() + 0.1 * away * away);
  fitted.mean += share * away / step;
  fitted.doubt *= 1 - share;
}

}  // namespace banditclust
