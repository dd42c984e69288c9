#include "core/model/members.h"

#include <algorithm>

#include "core/model/cuts.h"

namespace banditclust {
namespace {

// Student's tails change by this factor in a sweep, and get no heavier than with so few degrees.
constexpr double kFreedomStep = 1.5;
constexpr double kLeastFreedom = 4;
// A slice ends once it has so many cells.
constexpr Index kSliceCells = 2048;

}  // namespace

Slices slices_of(const Rows& rows) {
  Slices slices;
  Index cells = kSliceCells;
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    if (cells >= kSliceCells) {
      slices.emplace_back().first = expert;
      cells = 0;
    }
    cells += size_of(rows[expert]);
    slices.back().end = expert + 1;
  }
  return slices;
}

// Each group is counted as if it had one member more, whose factors have mean 0 and variance 1.
StandardFactors::StandardFactors(const Slices& slices, Index groups, Index factors)
    : factors_(factors), means_(groups) {
  if (factors == 0) return;
  std::vector<double> counts(groups, 1);
  std::array<double, kFactorCapacity> squares{};
  squares.fill(groups);
  double total = groups;
  for (const Slice& slice : slices) {
    for (const auto& [expert, label, share, latent] : slice.members) {
      counts[label] += share;
      total += share;
      for (Index factor = 0; factor < factors; ++factor) {
        const double value = latent.factors[factor];
        means_[label][factor] += share * value;
        squares[factor] += share * (value * value + latent.covariance[factor][factor]);
      }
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

Latent StandardFactors::of(const Member& member) const {
  Latent latent = member.latent;
  for (Index one = 0; one < factors_; ++one) {
    latent.factors[one] = stretches_[one] * (latent.factors[one] - means_[member.label][one]);
    for (Index other = 0; other < factors_; ++other)
      latent.covariance[one][other] *= static_cast<float>(stretches_[one] * stretches_[other]);
  }
  return latent;
}

bool has_clumps(const Slices& slices, const Memberships& groups, Index factors) {
  for (Index factor = 0; factor < factors; ++factor) {
    std::vector<std::vector<double>> values(groups.groups());
    std::vector<double> noise(values.size());
    for (const Slice& slice : slices) {
      for (const auto& [expert, label, share, latent] : slice.members) {
        if (label != groups.likeliest(expert)) continue;
        values[label].push_back(latent.factors[factor]);
        noise[label] += latent.covariance[factor][factor];
      }
    }
    for (Label label = 0; label < size_of(values); ++label) {
      if (is_clumped(std::move(values[label]), noise[label])) return true;
    }
  }
  return false;
}

double log_tails_constant(double freedom, Index graded) {
  return log_rising(freedom / 2, graded / 2.0) - graded * std::log(freedom / 2) / 2;
}

Tails::Tails(double freedom)
    : tried_{freedom, std::max(kLeastFreedom, freedom / kFreedomStep), freedom * kFreedomStep} {}

void Tails::add(const Member& member) {
  const Latent& latent = member.latent;
  const auto graded = static_cast<std::size_t>(latent.graded);
  if (graded == 0) return;
  if (graded >= rows_.size()) rows_.resize(graded + 1);
  rows_[graded] += member.share;
  for (std::size_t place = 0; place < tried_.size(); ++place)
    scores_[place] -= member.share * (tried_[place] + latent.graded) / 2 *
                      std::log(static_cast<float>(1 + latent.squares / tried_[place]));
}

void Tails::add(const Tails& other) {
  rows_.resize(std::max(rows_.size(), other.rows_.size()));
  for (std::size_t cells = 0; cells < other.rows_.size(); ++cells)
    rows_[cells] += other.rows_[cells];
  for (std::size_t place = 0; place < tried_.size(); ++place)
    scores_[place] += other.scores_[place];
}

// The prior is log-normal.
double Tails::learn(double& freedom) const {
  Three constants{};
  std::vector<double> scores(tried_.size());
  for (std::size_t place = 0; place < tried_.size(); ++place) {
    constants[place] = -std::pow(std::log(tried_[place] / kUsualFreedom), 2);
    for (Index cells = 1; cells < size_of(rows_); ++cells) {
      if (rows_[cells] > 0)
        constants[place] += rows_[cells] * log_tails_constant(tried_[place], cells);
    }
    scores[place] = scores_[place] + constants[place];
  }
  const Index best = place_of_most(scores);
  freedom = tried_[best];
  return constants[best];
}

}  // namespace banditclust
