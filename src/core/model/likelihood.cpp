#include "core/model/likelihood.h"

#include <Eigen/LU>
#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <tuple>
#include <utility>

namespace banditclust {
namespace {

// Newton's method ends after so many steps, or with one whose square is below this.
constexpr int kMostSteps = 5;
constexpr double kShortStep = 0.03;

// The chance of the higher value, and the log chance of the lower.
std::pair<double, double> coin(double log_odds) {
  const double lesser = std::exp(-std::abs(log_odds));
  return {(log_odds > 0 ? 1 : lesser) / (1 + lesser),
          -std::max(0.0, log_odds) - std::log(1 + lesser)};
}

// A log density in the factors u: value + slope * u - u * curvature * u / 2.
template <int Factors>
struct Parabola {
  using Vector = Eigen::Matrix<double, Factors, 1>;
  using Matrix = Eigen::Matrix<double, Factors, Factors>;

  static Vector of(const std::array<float, kFactorCapacity>& values) {
    return Eigen::Map<const Eigen::Matrix<float, Factors, 1>>(values.data())
        .template cast<double>();
  }
  void add(const Law& law, double pull, double precision) {
    for (int one = 0; one < Factors; ++one) {
      const double loading = law.loadings[one];
      slope(one) += pull * loading;
      for (int other = 0; other < Factors; ++other)
        curvature(other, one) += precision * law.loadings[other] * loading;
      curvature(one, one) += precision * law.loading_variances[one];
    }
  }
  double expected(const Vector& mean, const Matrix& covariance) const {
    return value + mean.dot(slope - curvature * mean / 2) -
           curvature.cwiseProduct(covariance).sum() / 2;
  }

  double value = 0;
  Vector slope = Vector::Zero();
  Matrix curvature = Matrix::Zero();
};

// The expected log likelihood of a row's two-valued cells, near factors of this law.
template <int Factors>
Parabola<Factors> coins_near(const Row& row, const std::vector<Law>& laws,
                             const typename Parabola<Factors>::Vector& mean,
                             const typename Parabola<Factors>::Matrix& covariance) {
  Parabola<Factors> coins;
  double product = 1;  // one logarithm serves many cells
  for (const auto& [column, weight, value] : row) {
    const Law& law = laws[column];
    if (law.precision != 0) continue;
    const auto loadings = Parabola<Factors>::of(law.loadings);
    const double shift = loadings.dot(mean);
    const double log_odds = law.mean + shift;
    const double both = 1.0 + std::exp(static_cast<float>(-std::abs(log_odds)));
    const double chance = log_odds > 0 ? 1 / both : 1 - 1 / both;
    const double curvature = weight * chance * (1 - chance);
    const double variance = law.uncertainty + loadings.dot(covariance * loadings);
    const double slope = weight * (value - expected_chance(chance, variance));
    product *= weight == 1 ? both : std::pow(both, weight);
    if (product > 1e100) coins.value -= std::log(std::exchange(product, 1));
    coins.value += weight * (value * log_odds - std::max(0.0, log_odds)) - slope * shift -
                   curvature * (shift * shift + law.uncertainty) / 2;
    coins.add(law, slope + curvature * shift, curvature);
  }
  coins.value -= std::log(product);
  return coins;
}

// Newton's method, with the two-valued cells' parabola drawn afresh at each step.
template <int Factors>
Latent explain_with(const Row& row, const std::vector<Law>& laws, double freedom, double negligible,
                    Latent latent) {
  using Curve = Parabola<Factors>;
  using Matrix = typename Curve::Matrix;
  typename Curve::Vector mean(latent.factors.data());
  Matrix covariance = Matrix::NullaryExpr(
      [&latent](auto one, auto other) { return latent.covariance[one][other]; });
  const bool is_fresh = mean.isZero(0);
  Curve graded;
  Curve coins;
  double constant = 0;
  double& count = latent.graded = 0;
  for (const auto& [column, weight, value] : row) {
    const Law& law = laws[column];
    if (law.precision > 0) {
      const double precision = weight * law.precision;
      const double residual = value - law.mean;
      graded.value -= precision * (residual * residual + law.uncertainty) / 2;
      graded.add(law, precision * residual, precision);
      constant += law.constant;
      ++count;
    } else if (is_fresh) {
      const double precision = weight * law.chance * (1 - law.chance);
      coins.value += weight * (value * law.mean + law.constant) - precision * law.uncertainty / 2;
      coins.add(law, weight * (value - law.chance), precision);
    }
  }
  for (int steps = 0; steps < kMostSteps; ++steps) {
    if (steps == 0 ? !is_fresh : !coins.curvature.isZero(0))
      coins = coins_near<Factors>(row, laws, mean, covariance);
    const Matrix precision = Matrix::Identity() + latent.scale * graded.curvature + coins.curvature;
    covariance = precision.inverse();
    typename Curve::Vector step = covariance * (latent.scale * graded.slope + coins.slope) - mean;
    const bool is_exact = coins.curvature.isZero(0);
    if (!is_exact) step *= std::min(1.0, kLongestStep / std::max(1.0, step.norm()));
    mean += step;
    const double squares = latent.squares = std::max(0.0, -2 * graded.expected(mean, covariance));
    const double scale = std::exchange(latent.scale, (freedom + count) / (freedom + squares));
    const double divergence =
        mean.squaredNorm() + covariance.trace() - Factors + std::log(precision.determinant());
    latent.log_density = constant + coins.expected(mean, covariance) -
                         ((freedom + count) * std::log1p(squares / freedom) + divergence) / 2;
    const double moved =
        (is_exact ? 0 : step.squaredNorm()) + std::pow(scale / latent.scale - 1, 2);
    if (moved < kShortStep || latent.log_density < negligible) break;
  }
  for (int one = 0; one < Factors; ++one) {
    latent.factors[one] = mean(one);
    for (int other = 0; other < Factors; ++other)
      latent.covariance[one][other] = covariance(one, other);
  }
  return latent;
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

Latent explain(const Row& row, const std::vector<Law>& laws, Index factors, double freedom,
               double negligible, const Latent& start) {
  if (factors <= 1) return explain_with<1>(row, laws, freedom, negligible, start);
  return factors == 2 ? explain_with<2>(row, laws, freedom, negligible, start)
                      : explain_with<kFactorCapacity>(row, laws, freedom, negligible, start);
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
