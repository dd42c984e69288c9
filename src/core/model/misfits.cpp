#include "core/model/misfits.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/model/memberships.h"

namespace banditclust {
namespace {

// One cell's law. A fit can bend a factor to one odd row, so factors excuse only amounts, and only
// as far as a member's go.
Normal cell_law(const Law& law, double weight, const Latent& latent) {
  double shared = 0;
  double shift = 0;
  for (std::size_t factor = 0; factor < law.loadings.size(); ++factor) {
    shared += law.loadings[factor] * law.loadings[factor];
    shift += law.loadings[factor] * std::clamp(latent.factors[factor], -kClear, kClear);
  }
  if (law.precision > 0) return {law.mean + shift, 1 / law.precision / weight + shared};
  // Real chances are nearer to 0 and 1 than a normal prior on their log odds makes them.
  const double chance = 1 / (1 + std::exp(-kSharpness * law.mean));
  return {std::clamp(expected_chance(chance, shared), kTolerance, 1 - kTolerance), 0};
}

// How much likelier a cell is if it has strayed: anywhere, to the lower value, or to the higher.
std::array<double, 3> stray_ratios(const Entry& cell, Normal law) {
  const auto ratio = [](double log) { return std::exp(std::min(kNegligible, log)); };
  const double value = cell.value;
  if (law.variance > 0) {
    const double wide = kStrayVariance + law.variance;
    const double squares = std::pow(value - law.mean, 2) / law.variance - value * value / wide;
    const double any = ratio(squares / 2) * std::sqrt(law.variance / wide);
    return {any, any, any};
  }
  const double highs = cell.weight * value;
  const double lows = cell.weight - highs;
  const auto at = [&](double chance) {
    return highs * std::log(chance) + lows * std::log1p(-chance);
  };
  const double own = at(law.mean);
  const double any = cell.weight <= 1
                         ? at(0.5)
                         : log_rising(1, highs) + log_rising(1, lows) - log_rising(2, cell.weight);
  return {ratio(any - own), ratio(at(kMemberStrays[0]) - own),
          ratio(at(1 - kMemberStrays[0]) - own)};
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

Straying::Straying(const Row& row, const std::vector<Law>& nearest, const std::vector<Law>& next,
                   const Latent& latent) {
  logs_.fill(-HUGE_VAL);
  for (const double way : {0.0, 0.5}) {
    std::array<Product, kMemberStrays.size()> member;
    // A related model strays on some tasks, or on those where the groups differ, and another on
    // most. A broken one strays one way.
    std::array<Product, 5> misfit;
    for (const Entry& cell : row) {
      Normal law = cell_law(nearest[cell.task], cell.weight, latent);
      const double gap = cell_law(next[cell.task], cell.weight, latent).mean - law.mean;
      law.mean += way * gap;
      const std::array<double, 3> ratios = stray_ratios(cell, law);
      for (std::size_t share = 0; share < member.size(); ++share)
        member[share].times(1 + kMemberStrays[share] * (ratios[0] - 1));
      for (std::size_t kind = 0; kind < ratios.size(); ++kind)
        misfit[kind].times(1 + (1 - kMisfitStrays) * (ratios[kind] - 1));
      // An amount that strays is plain on any task.
      const double by_gap = law.variance > 0 ? kMisfitStrays
                                             : std::clamp(kGapStrays * std::abs(gap),
                                                          kMemberStrays[0], 1 - kMisfitStrays);
      misfit[3].times(1 + by_gap * (ratios[0] - 1));
      misfit[4].times(1 + kMisfitStrays * (ratios[0] - 1));
    }
    std::array<double, misfit.size()> kinds{};
    std::transform(misfit.begin(), misfit.end(), kinds.begin(), std::mem_fn(&Product::total));
    const double mean = log_sum(kinds.data(), size_of(kinds)) - std::log(kinds.size());
    for (std::size_t share = 0; share < member.size(); ++share)
      logs_[share] = std::max(logs_[share], member[share].total() - mean);
    if (logs_[0] > 0) break;
  }
}

double Straying::misfit_odds(const StrayWeights& weights) const {
  StrayWeights logs = logs_;
  for (std::size_t share = 0; share < logs.size(); ++share) logs[share] += std::log(weights[share]);
  return -log_sum(logs.data(), size_of(logs));
}

// By EM, in which a fringe may be misfits, lest they teach that members stray.
StrayWeights Straying::learn(const std::vector<Straying>& all) {
  StrayWeights weights{1.0 / 3, 1.0 / 3, 1.0 / 3};
  for (int sweep = 0; sweep < kPowerSteps; ++sweep) {
    StrayWeights counts{1, kFewExperts, kFewExperts};
    for (std::size_t place = 0; place < all.size(); place += all.size() / kMostJudged + 1) {
      const std::array<double, 2> logs{-all[place].misfit_odds(weights), std::log(kFewExperts)};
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
  const double least = std::max(kClear, std::log(odds.size() + 1));
  if (odds.empty()) return least;
  std::sort(odds.begin(), odds.end());
  const double median = std::max(-kClear, odds[(odds.size() - 1) / 2]);
  const double high = odds[(odds.size() - 1) * 9 / 10];
  return std::max(least, high + 3 * (high - median));
}

}  // namespace banditclust
