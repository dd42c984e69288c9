#include "core/model/shape.h"

#include "core/model/fit.h"

namespace banditclust {
namespace {

// A split is plain if every expert has at least these log odds.
constexpr double kPlainOdds = 1;

Fit fitted(const Sample& sample, const Memberships& groups, Index factors, const Poll& poll,
           double enough = HUGE_VAL) {
  Fit fit(sample.data, groups.among(sample.experts), factors, poll);
  fit.converge(kRoughGain, poll, enough);
  return fit;
}

}  // namespace

bool beats_one_group(const Data& data, const Selection& fit, double by, const Poll& poll) {
  const Sample sample(data, {});
  const double enough = fitted(sample, {size_of(data.rows), 1}, 0, poll).score() + by;
  return fitted(sample, fit.chances, 0, poll, enough).score() > enough;
}

Shape shape_of(const Data& data, const Selection& fit, const Poll& poll) {
  if (fit.finds_one_group()) return Shape::groups;
  // A few experts with a plain split cannot pay for a second group.
  const bool is_plain = !fit.chances.any_short_of(kPlainOdds);
  if (!beats_one_group(data, fit, is_plain ? -kClearOdds : kClearOdds, poll))
    return Shape::one_group;
  return thins_out(data, fit, false, poll) ? Shape::groups : Shape::continuum;
}

bool thins_out(const Data& data, const Selection& fit, bool all, const Poll& poll) {
  const Mixture mixture =
      fit.mixture.factors > 0 ? fit.mixture : fitted({data, {}}, fit.chances, 1, poll).mixture();
  Row row;
  for (const Column& column : mixture.columns)
    row.push_back({size_of(row), static_cast<float>(column.cells / size_of(data.rows))});
  // The variance that a group's factors give to its members' places, on a line from its centre at
  // 0 to another's at 1, is what they add to the inverse square of Mahalanobis' distance.
  const auto laws = mixture.laws();
  const auto spread = [&](Label own, Label other) {
    return 1 / squared_distance(row, laws[own], laws[other], mixture.factors) -
           1 / squared_distance(row, laws[own], laws[other], 0);
  };
  for (const auto& [low, high] : pairs_of(mixture.groups())) {
    if ((spread(low, high) + spread(high, low) < 2 * kWidestSpread * kWidestSpread) != all)
      return !all;
  }
  return all;
}

}  // namespace banditclust
