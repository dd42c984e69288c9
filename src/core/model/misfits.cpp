#include "core/model/misfits.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/model/memberships.h"

namespace banditclust {
namespace {

// A factor excuses an amount only as far as so many of its standard deviations.
constexpr double kFarthestFactor = 3;
// Real chances are nearer to 0 and 1 than a normal prior on their log odds makes them, so those are
// stretched by this. Without it, a related model is missed.
constexpr double kSharpness = 1.3;
// No chance is taken to be nearer to 0 or 1 than this, so that no one answer decides.
constexpr double kLeastChance = 1e-3;
// A chance whose variance is below this share of a coin's is taken to be known.
constexpr double kLeastVarianceShare = 1e-3;
// This share of a misfit's answers are anything, or all but this share.
constexpr double kMisfitStrays = 0.25;
// An amount that strays has so much more variance, in standard scores.
constexpr double kStrayVariance = 2;

// The members' weights are learnt in so many sweeps, on at most about so many experts.
constexpr int kLearningSweeps = 12;
constexpr int kMostLearners = 2500;
// These are the prior odds of an expert's being a misfit, while the weights are learnt.
constexpr double kMisfitPrior = 0.05;
// Members who stray often start with this count, against 1 for the other kinds.
constexpr double kStrayerCount = 0.05;
// A misfit lies beyond the ninth decile of the odds, by so many times that decile's lead over the
// median.
constexpr double kStandingOut = 3;

// The law of an amount or, on a two-valued column, that of the expert's chance. A fit can bend a
// factor to one odd row, so factors excuse only amounts, and only as far as a member's go.
Normal cell_law(const Law& law, double weight, const Latent& latent) {
  double shared = 0;
  double shift = 0;
  for (std::size_t factor = 0; factor < law.loadings.size(); ++factor) {
    shared += law.loadings[factor] * law.loadings[factor];
    shift += law.loadings[factor] *
             std::clamp(latent.factors[factor], -kFarthestFactor, kFarthestFactor);
  }
  if (law.precision > 0) return {law.mean + shift, 1 / law.precision / weight + shared};
  const double chance = 1 / (1 + std::exp(-kSharpness * law.mean));
  return {std::clamp(expected_chance(chance, shared), kLeastChance, 1 - kLeastChance), 0};
}

// The chance of a group that the fit has not met, and that differs as the others do.
Normal further_law(const std::vector<Normal>& groups) {
  Tally chances;
  for (const Normal& group : groups) chances.add(1, group.mean);
  return {chances.mean,
          chances.squares / std::max(1.0, chances.count - 1) * (1 + 1 / chances.count)};
}

// Up to a constant. A chance has a beta law.
double log_density(const Entry& cell, Normal law, bool is_graded) {
  const auto [mean, variance] = law;
  if (is_graded) return -(std::log(variance) + std::pow(cell.value - mean, 2) / variance) / 2;
  const double highs = cell.weight * cell.value;
  const double lows = cell.weight - highs;
  if (cell.weight <= 1 || variance < kLeastVarianceShare * mean * (1 - mean))
    return highs * std::log(mean) + lows * std::log1p(-mean);
  const double size = std::max(2.0, mean * (1 - mean) / variance - 1);
  return log_rising(size * mean, highs) + log_rising(size * (1 - mean), lows) -
         log_rising(size, cell.weight);
}

// A product of many factors, as a logarithm that is seldom taken.
struct Product {
  void times(double factor) {
    part *= factor;
    if (part > 1e100 || part < 1e-100) log += std::log(std::exchange(part, 1));
  }
  double total() const { return log + std::log(part); }

  double part = 1;
  double log = 0;
};

}  // namespace

Straying::Straying(const Row& row, const std::vector<std::vector<Law>>& laws, Label nearest,
                   Label next, const Latent& latent) {
  std::vector<Normal> groups(laws.size());
  std::array<Product, std::tuple_size_v<MemberWeights>> member;
  std::array<Product, 5> misfit;
  for (const Entry& cell : row) {
    for (Label label = 0; label < size_of(laws); ++label)
      groups[label] = cell_law(laws[label][cell.task], cell.weight, latent);
    const Normal own = groups[nearest];
    const bool is_graded = laws[nearest][cell.task].precision > 0;
    const double usual = log_density(cell, own, is_graded);
    // In likelihood, as a share of that under its own law.
    const auto gain = [&](Normal other) {
      return std::expm1(std::min(kCertainOdds, log_density(cell, other, is_graded) - usual));
    };
    const double any =
        gain(is_graded ? Normal{0, kStrayVariance + own.variance} : Normal{0.5, 1.0 / 12});
    const auto nearly = [&](Normal law) {
      return 1 + (1 - kMemberStrays[0]) * gain(law) + kMemberStrays[0] * any;
    };
    for (std::size_t kind = 0; kind < kMemberStrays.size(); ++kind)
      member[kind].times(1 + kMemberStrays[kind] * any);
    member.back().times(nearly({(own.mean + groups[next].mean) / 2, own.variance}));
    // A related model strays on some tasks, and another on most. A broken one strays one way.
    const double most = 1 - kMisfitStrays;
    misfit[0].times(1 + kMisfitStrays * any);
    misfit[1].times(1 + most * any);
    misfit[2].times(1 + most * (is_graded ? any : gain({kMemberStrays[0], 0})));
    misfit[3].times(1 + most * (is_graded ? any : gain({1 - kMemberStrays[0], 0})));
    // An amount that strays is plain on any task, and a pooled law would win on the idle ones.
    misfit[4].times(is_graded ? 1 + kMisfitStrays * any : nearly(further_law(groups)));
  }
  std::array<double, misfit.size()> kinds{};
  std::transform(misfit.begin(), misfit.end(), kinds.begin(), std::mem_fn(&Product::total));
  const double mean = log_sum(kinds.data(), size_of(kinds)) - std::log(kinds.size());
  for (std::size_t kind = 0; kind < member.size(); ++kind)
    logs_[kind] = member[kind].total() - mean;
}

double Straying::misfit_odds(const MemberWeights& weights) const {
  MemberWeights logs = logs_;
  for (std::size_t share = 0; share < logs.size(); ++share) logs[share] += std::log(weights[share]);
  return -log_sum(logs.data(), size_of(logs));
}

// By EM, in which a fringe may be misfits, lest they teach that members stray.
MemberWeights Straying::learn(const std::vector<Straying>& all) {
  MemberWeights weights = kEvenWeights;
  for (int sweep = 0; sweep < kLearningSweeps; ++sweep) {
    // On single answers, lying halfway looks like a further group, and so must never seem too rare.
    MemberWeights counts{1, kStrayerCount, kStrayerCount, 1};
    for (std::size_t place = 0; place < all.size(); place += all.size() / kMostLearners + 1) {
      const std::array<double, 2> logs{-all[place].misfit_odds(weights), std::log(kMisfitPrior)};
      for (std::size_t share = 0; share < counts.size(); ++share)
        counts[share] +=
            weights[share] * std::exp(all[place].logs_[share] - log_sum(logs.data(), 2));
    }
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    for (std::size_t share = 0; share < counts.size(); ++share)
      weights[share] = counts[share] / total;
  }
  return weights;
}

// The more experts the groups have done for, the less likely a misfit is. And the groups of a real
// table are rough, so a misfit must also stand out from the members.
double misfit_threshold(std::vector<double> odds) {
  odds.erase(std::remove(odds.begin(), odds.end(), -HUGE_VAL), odds.end());
  const double least = std::max(kClearOdds, std::log(odds.size() + 1));
  if (odds.empty()) return least;
  std::sort(odds.begin(), odds.end());
  const double median = std::max(-kClearOdds, odds[(odds.size() - 1) / 2]);
  const double high = odds[(odds.size() - 1) * 9 / 10];
  return std::max(least, high + kStandingOut * (high - median));
}

}  // namespace banditclust
