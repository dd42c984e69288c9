#include "core/model/likelihood.h"

#include <Eigen/LU>
#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <tuple>
#include <utility>

#include "core/model/coins_near.h"

namespace banditclust {
namespace {

// Newton's method ends after so many steps, or with one whose square is below this.
constexpr int kMostSteps = 5;
constexpr double kShortStep = 0.03;

// The chance of the higher value, and the log chance of the lower.
inline std::pair<double, double> coin(double log_odds) {
  const double lesser = std::exp(static_cast<float>(-std::abs(log_odds)));
  return {(log_odds > 0 ? 1 : lesser) / (1 + lesser),
          -std::max(0.0, log_odds) - std::log(static_cast<float>(1 + lesser))};
}

// The expected log likelihood of a two-valued cell, with all factors zero.
double coin_at_zero(const Entry& cell, const Law& law) {
  return cell.weight * (cell.value * law.mean + law.constant -
                        law.chance * (1 - law.chance) * law.uncertainty / 2);
}

// The log density of Student's law, up to a constant. The scale follows from the same squares.
double tails(Latent& latent, double squares, double freedom) {
  latent.squares = squares;
  latent.scale = (freedom + latent.graded) / (freedom + squares);
  return squares > 0 ? -(freedom + latent.graded) * std::log(1 + squares / freedom) / 2 : 0;
}

void explain_without_factors(Latent& latent, const Row& row, const std::vector<Law>& laws,
                             double freedom) {
  double constant = 0;
  double squares = 0;
  Index graded = 0;
  for (const Entry& cell : row) {
    const Law& law = laws[cell.task];
    if (law.precision > 0) {
      const double residual = cell.value - law.mean;
      squares += cell.weight * law.precision * (residual * residual + law.uncertainty);
      constant += law.constant;
      ++graded;
    } else {
      constant += coin_at_zero(cell, law);
    }
  }
  latent.graded = graded;
  latent.log_density = constant + tails(latent, squares, freedom);
}

// Newton's method, with the two-valued cells' parabola drawn afresh at each step.
template <int Factors>
void explain_with(Latent& latent, const Row& row, const std::vector<Law>& laws, double freedom,
                  double negligible, const FullRow* full) {
  using Curve = Parabola<Factors>;
  using Matrix = typename Curve::Matrix;
  typename Curve::Vector mean(latent.factors.data());
  Matrix covariance = Curve::of(latent.covariance);
  const bool is_fresh = mean.isZero(0);
  Curve graded;
  Curve coins;
  double constant = 0;
  double squares = 0;
  Index count = 0;
  for (const Entry& cell : row) {
    const Law& law = laws[cell.task];
    const double residual = cell.value - law.mean;
    if (law.precision > 0 && full != nullptr) {
      squares += law.precision * residual * residual;
      graded.add_slope(law, law.precision * residual);
      ++count;
    } else if (law.precision > 0) {
      const double precision = cell.weight * law.precision;
      squares += precision * (residual * residual + law.uncertainty);
      graded.add(law, precision * residual, precision);
      constant += law.constant;
      ++count;
    } else if (is_fresh) {
      coins.value += coin_at_zero(cell, law);
      coins.add(law, cell.weight * (cell.value - law.chance),
                cell.weight * law.chance * (1 - law.chance));
    }
  }
  if (full != nullptr) {
    constant = full->constant;
    squares += full->squares;
    graded.curvature = Curve::of(full->curvature);
  }
  graded.value = -squares / 2;
  latent.graded = count;
  const bool has_coins = count < size_of(row);
  for (int steps = 0; steps < kMostSteps; ++steps) {
    if (has_coins && (steps > 0 || !is_fresh))
      coins = CoinsNear<Factors>(mean, covariance).of(row, laws);
    const Matrix precision = Matrix::Identity() + latent.scale * graded.curvature + coins.curvature;
    covariance = precision.inverse();
    typename Curve::Vector step = covariance * (latent.scale * graded.slope + coins.slope) - mean;
    if (has_coins) step *= std::min(1.0, kLongestStep / std::max(1.0, step.norm()));
    mean += step;
    const double scale = latent.scale;
    const double divergence =
        mean.squaredNorm() + covariance.trace() - Factors + std::log(precision.determinant());
    latent.log_density =
        constant + (has_coins ? coins.expected(mean, covariance) : 0) - divergence / 2 +
        tails(latent, std::max(0.0, -2 * graded.expected(mean, covariance)), freedom);
    const double moved =
        (has_coins ? step.squaredNorm() : 0) + std::pow(scale / latent.scale - 1, 2);
    if (moved < kShortStep || latent.log_density < negligible) break;
  }
  for (int one = 0; one < Factors; ++one) {
    latent.factors[one] = mean(one);
    for (int other = 0; other < Factors; ++other)
      latent.covariance[one][other] = static_cast<float>(covariance(other, one));
  }
}

}  // namespace

// std::lgamma() writes to a global.
double log_rising(double from, double steps) {
  using Quick = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return boost::math::lgamma(from + std::max(0.0, steps), Quick()) -
         boost::math::lgamma(from, Quick());
}

Law::Law(const Column& column, const Normal* coefficients, Index factors)
    : mean(coefficients[kMean].mean), uncertainty(coefficients[kMean].variance + column.rounding) {
  if (column.is_graded()) {
    const auto [log_precision, variance] = coefficients[kLogPrecision];
    precision = std::exp(log_precision + variance / 2);
    constant = log_precision / 2;
  } else {
    std::tie(chance, constant) = coin(mean);
  }
  for (Index factor = 0; factor < factors; ++factor) {
    loadings[factor] = static_cast<float>(coefficients[kLoadings + factor].mean);
    loading_variances[factor] = static_cast<float>(coefficients[kLoadings + factor].variance);
  }
}

Normal Law::answer(const Latent& latent, Index factors) const {
  const Normal line = at(latent, factors);
  if (precision > 0) return {line.mean, 1 / precision + line.variance - uncertainty};
  const double there = coin(line.mean * flattening(line.variance)).first;
  return {there, there * (1 - there)};
}

Law Law::predictive(double weight) const {
  Law law = *this;
  double variance = std::exchange(law.uncertainty, 0);
  for (float& each : law.loading_variances) variance += std::exchange(each, 0);
  if (precision > 0) {
    law.precision = 1 / (std::exp(-2 * constant) + weight * variance);
    law.constant = std::log(law.precision) / 2;
    return law;
  }
  const double flatter = flattening(variance);
  law.mean *= flatter;
  for (float& loading : law.loadings) loading *= static_cast<float>(flatter);
  std::tie(law.chance, law.constant) = coin(law.mean);
  return law;
}

FullRow::FullRow(const std::vector<Law>& laws) {
  Parabola<kFactorCapacity> curve;
  for (const Law& law : laws) {
    if (law.precision == 0) continue;
    constant += law.constant;
    squares += law.precision * law.uncertainty;
    curve.add(law, 0, law.precision);
  }
  for (Index one = 0; one < kFactorCapacity; ++one)
    std::copy_n(&curve.curvature(0, one), kFactorCapacity, curvature[one].begin());
}

void explain(Latent& latent, const Row& row, const std::vector<Law>& laws, Index factors,
             double freedom, double negligible, const FullRow* full) {
  if (factors == 0) return explain_without_factors(latent, row, laws, freedom);
  if (factors == 1) return explain_with<1>(latent, row, laws, freedom, negligible, full);
  if (factors == 2) return explain_with<2>(latent, row, laws, freedom, negligible, full);
  explain_with<kFactorCapacity>(latent, row, laws, freedom, negligible, full);
}

double squared_distance(const Row& row, const std::vector<Law>& from, const std::vector<Law>& to,
                        Index factors) {
  Parabola<kFactorCapacity> curve;
  curve.curvature.setIdentity();
  for (const auto& [column, weight, value] : row) {
    const Law& one = from[column];
    const Law& other = to[column];
    const double gap = other.mean - one.mean;
    const double chance = (one.chance + other.chance) / 2;
    const double precision = weight * (one.precision > 0 ? one.precision : chance * (1 - chance));
    curve.value += precision * gap * gap;
    if (factors > 0) curve.add(one, precision * gap, precision);
  }
  return curve.value - curve.slope.dot(curve.curvature.inverse() * curve.slope);
}

}  // namespace banditclust
