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
// A product is turned into a logarithm once it passes this.
constexpr double kMostProduct = 1e100;
// A ramp of this slope is as good as a step.
constexpr float kSteepRamp = 1e6;

// The chance of the higher value, and the log chance of the lower.
std::pair<double, double> coin(double log_odds) {
  const double lesser = std::exp(static_cast<float>(-std::abs(log_odds)));
  return {(log_odds > 0 ? 1 : lesser) / (1 + lesser),
          -std::max(0.0, log_odds) - std::log(static_cast<float>(1 + lesser))};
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
  template <class Number>
  static Matrix of(const FactorMatrix<Number>& values) {
    Matrix matrix;
    for (int one = 0; one < Factors; ++one)
      matrix.col(one) = Eigen::Map<const Eigen::Matrix<Number, Factors, 1>>(values[one].data())
                            .template cast<double>();
    return matrix;
  }
  void add_slope(const Law& law, double pull) { slope += pull * of(law.loadings); }
  void add(const Law& law, double pull, double precision) {
    const Vector loadings = of(law.loadings);
    slope += pull * loadings;
    curvature.noalias() += (precision * loadings) * loadings.transpose();
    curvature.diagonal() += precision * of(law.loading_variances);
  }
  double expected(const Vector& mean, const Matrix& covariance) const {
    return value + mean.dot(slope - curvature * mean / 2) -
           curvature.cwiseProduct(covariance).sum() / 2;
  }

  double value = 0;
  Vector slope = Vector::Zero();
  Matrix curvature = Matrix::Zero();
};

// Two-valued cells are taken so many at a time, since vector instructions do them all at once.
using Lanes = Eigen::Array4f;
constexpr int kLanes = Lanes::SizeAtCompileTime;

// The expected log likelihood of two-valued cells, near factors of a normal law.
template <int Factors>
class CoinsNear {
 public:
  using Curve = Parabola<Factors>;

  CoinsNear(const typename Curve::Vector& mean, const typename Curve::Matrix& covariance)
      : mean_(mean.template cast<float>()), covariance_(covariance.template cast<float>()) {}

  Curve of(const Row& row, const std::vector<Law>& laws) {
    std::array<const Entry*, kLanes> cells{};
    int filled = 0;
    for (const Entry& cell : row) {
      if (laws[cell.task].precision != 0) continue;
      cells[filled++] = &cell;
      if (filled == kLanes) add(cells, laws.data());
      filled %= kLanes;
    }
    if (filled > 0) {
      const Entry nothing{cells[0]->task, 0, 0};
      std::fill(cells.begin() + filled, cells.end(), &nothing);
      add(cells, laws.data());
    }
    return parabola();
  }

 private:
  void add(const std::array<const Entry*, kLanes>& cells, const Law* laws) {
    const auto each = [&](auto part) {
      const auto lane = [&](int place) {
        return static_cast<float>(part(*cells[place], laws[cells[place]->task]));
      };
      return Lanes(lane(0), lane(1), lane(2), lane(3));
    };
    const Lanes weight = each([](const Entry& cell, const Law&) { return cell.weight; });
    const Lanes value = each([](const Entry& cell, const Law&) { return cell.value; });
    const Lanes doubt = each([](const Entry&, const Law& law) { return law.uncertainty; });
    Lanes log_odds = each([](const Entry&, const Law& law) { return law.mean; });
    Lanes variance = doubt;
    Eigen::Array<float, kLanes, Factors> loadings;
    for (int one = 0; one < Factors; ++one) {
      loadings.col(one) = each([one](const Entry&, const Law& law) { return law.loadings[one]; });
      log_odds += mean_(one) * loadings.col(one);
      for (int other = 0; other <= one; ++other)
        variance += (other < one ? 2.0F : 1.0F) * covariance_(one, other) * loadings.col(one) *
                    loadings.col(other);
    }
    const Lanes high = log_odds.max(0);
    const Lanes both = 1 + (-log_odds.abs()).exp();
    // Near zero both signs give a half, so a steep ramp serves for the sign.
    const Lanes sign = (kSteepRamp * log_odds).max(-1).min(1);
    const Lanes chance = 0.5F + sign * (1 / both - 0.5F);
    const Lanes curvature = weight * chance * (1 - chance);
    // This is expected_chance(), lane by lane.
    const Lanes slope =
        weight * (value - chance) -
        variance.min(static_cast<float>(kMostVariance)) * curvature * (0.5F - chance);
    const Lanes lines = weight * (value * log_odds - high) - curvature * doubt / 2;
    value_ += lines.sum();
    add_logarithms(both, weight);
    for (int one = 0; one < Factors; ++one) {
      slopes_.col(one) += slope * loadings.col(one);
      doubts_.col(one) += curvature * each([one](const Entry&, const Law& law) {
                            return law.loading_variances[one];
                          });
      for (int other = 0; other <= one; ++other)
        curvatures_.col(one * Factors + other) +=
            curvature * loadings.col(one) * loadings.col(other);
    }
  }

  // Takes these logarithms from the value. One serves for many cells that have one answer each.
  void add_logarithms(const Lanes& both, const Lanes& weight) {
    if ((weight - 1).abs().sum() > 0) {
      value_ -= (weight * both.log()).sum();
    } else if ((product_ *= both.prod()) > kMostProduct) {
      value_ -= std::log(std::exchange(product_, 1));
    }
  }

  // The sums are about the factors' mean, and a parabola is about zero.
  Curve parabola() const {
    Curve curve;
    for (int one = 0; one < Factors; ++one) {
      for (int other = 0; other <= one; ++other)
        curve.curvature(one, other) = curve.curvature(other, one) =
            curvatures_.col(one * Factors + other).sum();
    }
    const typename Curve::Vector mean = mean_.template cast<double>();
    const typename Curve::Vector slope = slopes_.colwise().sum().template cast<double>();
    curve.slope = slope + curve.curvature * mean;
    curve.value = value_ - std::log(product_) - mean.dot(slope + curve.slope) / 2;
    curve.curvature.diagonal() += doubts_.colwise().sum().template cast<double>().matrix();
    return curve;
  }

  template <int Columns>
  using Sums = Eigen::Array<float, kLanes, Columns>;

  Eigen::Matrix<float, Factors, 1> mean_;
  Eigen::Matrix<float, Factors, Factors> covariance_;
  double value_ = 0;
  double product_ = 1;
  Sums<Factors> slopes_ = Sums<Factors>::Zero();
  Sums<Factors> doubts_ = Sums<Factors>::Zero();
  Sums<Factors* Factors> curvatures_ = Sums<Factors * Factors>::Zero();
};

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
