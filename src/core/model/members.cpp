#include "core/model/members.h"

#include <algorithm>

namespace banditclust {
namespace {

// Student's tails change by this factor in a sweep, and get no heavier than with so few degrees.
constexpr double kFreedomStep = 1.5;
constexpr double kLeastFreedom = 4;

}  // namespace

// Each group is counted as if it had one member more, whose factors have mean 0 and variance 1.
StandardFactors::StandardFactors(const Members& members, Index groups, Index factors)
    : factors_(factors), means_(groups) {
  if (factors == 0) return;
  std::vector<double> counts(groups, 1);
  std::array<double, kFactorCapacity> squares{};
  squares.fill(groups);
  double total = groups;
  for (const auto& [expert, label, share, latent] : members) {
    counts[label] += share;
    total += share;
    for (Index factor = 0; factor < factors; ++factor) {
      const double value = latent.factors[factor];
      means_[label][factor] += share * value;
      squares[factor] += share * (value * value + latent.covariance[factor][factor]);
    }
  }
  for (Index factor = 0; factor < factors; ++factor) {
    for (Label label = 0; label < groups; ++label) {
      const double mean = means_[label][factor] /= counts[label];
      squares[factor] -= counts[label] * mean * mean;
    }
    stretches_[factor] = std::sqrt(total / squares[factor]);
  }
}

void StandardFactors::apply(Member& member) const {
  Latent& latent = member.latent;
  for (Index one = 0; one < factors_; ++one) {
    latent.factors[one] = stretches_[one] * (latent.factors[one] - means_[member.label][one]);
    for (Index other = 0; other < factors_; ++other)
      latent.covariance[one][other] *= stretches_[one] * stretches_[other];
  }
}

// The prior is log-normal.
double update_freedom(const Members& members, double& freedom) {
  const std::array<double, 3> tried{freedom, std::max(kLeastFreedom, freedom / kFreedomStep),
                                    freedom * kFreedomStep};
  std::vector<double> scores(tried.size());
  std::vector<double> rows;  // by their graded cells
  for (const auto& [expert, label, share, latent] : members) {
    const auto graded = static_cast<std::size_t>(latent.graded);
    if (graded == 0) continue;
    if (graded >= rows.size()) rows.resize(graded + 1);
    rows[graded] += share;
    for (std::size_t place = 0; place < tried.size(); ++place)
      scores[place] -= share * (tried[place] + latent.graded) / 2 *
                       std::log(static_cast<float>(1 + latent.squares / tried[place]));
  }
  std::array<double, tried.size()> constants{};
  for (std::size_t place = 0; place < tried.size(); ++place) {
    const double half = tried[place] / 2;
    constants[place] = -std::pow(std::log(tried[place] / kUsualFreedom), 2);
    for (Index cells = 1; cells < size_of(rows); ++cells) {
      if (rows[cells] > 0)
        constants[place] += rows[cells] * (log_rising(half, cells / 2.0) - cells * std::log(half) / 2);
    }
    scores[place] += constants[place];
  }
  const Index best = place_of_most(scores);
  freedom = tried[best];
  return constants[best];
}

}  // namespace banditclust
