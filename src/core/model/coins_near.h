// The parabola that touches the log likelihood of a row's two-valued cells.
#pragma once

#include <utility>

#include "core/model/parabola.h"

namespace banditclust {

// A product is turned into a logarithm once it passes this.
constexpr double kMostProduct = 1e100;
// A ramp of this slope is as good as a step.
constexpr float kSteepRamp = 1e6;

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

}  // namespace banditclust
