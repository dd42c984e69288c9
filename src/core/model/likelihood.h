// The law of an expert's cells within one group. The expert has a few standard normal factors.
// Given those, its cells are independent: Gaussian about a line in the factors or, on a two-valued
// column, Bernoulli with log odds on such a line. The Gaussian cells of a row share a random scale,
// which gives them Student's tails.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/model/columns.h"
#include "core/model/prior.h"

namespace banditclust {

// The arrays have room for so many factors. Stored models may use them all, so it must not fall.
constexpr int kFactorCapacity = 4;
// Newton's method overshoots on log odds, so none of its steps is longer than this.
constexpr double kLongestStep = 2;
// Past this variance of the log odds, the correction to their chance would overshoot a half.
constexpr double kMostVariance = 2;

// The places of a group's coefficients on a column. Its loadings come last.
enum Coefficient : Index { kMean, kLogPrecision, kLoadings };

template <class Number>
using FactorMatrix = std::array<std::array<Number, kFactorCapacity>, kFactorCapacity>;

// What is known of an expert, if it is in some group.
struct Latent {
  double log_density = 0;  // of its cells, up to a constant
  double graded = 0;       // their number, leaving out the two-valued ones
  double squares = 0;      // of their standardised residuals
  double scale = 1;        // of their precisions
  std::array<double, kFactorCapacity> factors{};
  FactorMatrix<float> covariance{};
};

// The log of gamma(from + steps) / gamma(from).
double log_rising(double from, double steps);

// One group's coefficients on one column, in the form in which densities are quickest.
struct Law {
  Law() = default;
  Law(const Column& column, const Normal* coefficients, Index factors);

  // The line at these factors, with its variance.
  Normal at(const Latent& latent, Index factors) const;
  // The mean and variance of one answer at these factors.
  Normal answer(const Latent& latent, Index factors) const;
  // The expected log likelihood of a cell as a parabola in the line, which `line` is now.
  Site site(const Entry& cell, const Normal& line, double scale) const;
  // For a cell that had no part in the coefficients: their doubt widens the law itself.
  Law predictive(double weight) const;

  double mean = 0;
  double uncertainty = 0;  // its variance, and that of any rounding
  double precision = 0;    // zero on a two-valued column
  double chance = 0;       // of the higher value there, with all factors zero
  double constant = 0;     // in the log density of a cell
  std::array<float, kFactorCapacity> loadings{};
  std::array<float, kFactorCapacity> loading_variances{};
};

// The expected chance, if the log odds have this variance.
inline double expected_chance(double chance, double variance) {
  return chance + std::min(variance, kMostVariance) * chance * (1 - chance) * (0.5 - chance);
}

// MacKay's approximation: so much variance in the log odds acts like this factor on their mean.
inline double flattening(double variance) {
  return 1 / std::sqrt(1 + std::acos(-1) / 8 * variance);
}

inline Normal Law::at(const Latent& latent, Index factors) const {
  Normal line{mean, uncertainty};
  for (Index one = 0; one < factors; ++one) {
    line.mean += loadings[one] * latent.factors[one];
    for (Index other = 0; other < factors; ++other)
      line.variance += loadings[one] * latent.covariance[one][other] * loadings[other];
  }
  return line;
}

inline Site Law::site(const Entry& cell, const Normal& line, double scale) const {
  if (precision > 0) return {cell.weight * scale, cell.weight * scale * cell.value};
  const double there =
      line.mean == mean ? chance : 1 / (1 + std::exp(static_cast<float>(-line.mean)));
  const double curvature = cell.weight * there * (1 - there);
  return {curvature, curvature * line.mean +
                         cell.weight * (cell.value - expected_chance(there, line.variance))};
}

// A row is full if it has one answer on each graded column. This is the part of its log likelihood
// in a group that does not depend on the answers, and so is the same for all such rows.
struct FullRow {
  explicit FullRow(const std::vector<Law>& laws);

  double constant = 0;
  double squares = 0;  // that the laws' uncertainty adds
  FactorMatrix<double> curvature{};
};

// Integrates the factors out, and a scale with so many degrees of `freedom`. `laws` is by column.
// It starts from what `latent` holds, and leaves its result there. A density that falls short of
// `negligible` is rough. `full` may be given if the row is so.
void explain(Latent& latent, const Row& row, const std::vector<Law>& laws, Index factors,
             double freedom, double negligible = -HUGE_VAL, const FullRow* full = nullptr);

// Mahalanobis', from one group's centre to another's, on the cells of a row.
double squared_distance(const Row& row, const std::vector<Law>& from, const std::vector<Law>& to,
                        Index factors);

}  // namespace banditclust
