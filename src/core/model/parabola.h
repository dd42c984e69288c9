// The log likelihood of some cells, as a parabola in an expert's factors.
#pragma once

#include <Eigen/Core>

#include "core/model/likelihood.h"

namespace banditclust {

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

}  // namespace banditclust
