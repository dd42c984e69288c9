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

// The variance that a group's factors give to a cell's line.
double shared_variance(const Law& law) {
  float shared = 0;
  for (const float loading : law.loadings) shared += loading * loading;
  return shared;
}

// A fit can bend a factor to one odd row, so factors excuse only amounts, and only as far as a
// member's go.
class AmountLaws {
 public:
  explicit AmountLaws(const Latent& latent) : scale_(std::min(1.0, latent.scale)) {
    for (const double factor : latent.factors) {
      if (factor != 0) factors_ = size_of(latent.factors);
    }
    for (Index factor = 0; factor < factors_; ++factor)
      values_[factor] = std::clamp(latent.factors[factor], -kFarthestFactor, kFarthestFactor);
  }

  double mean(const Law& law) const {
    return std::inner_product(values_.begin(), values_.begin() + factors_, law.loadings.begin(),
                              law.mean);
  }
  double variance(const Law& law, double weight) const {
    return 1 / (law.precision * weight * scale_) + (factors_ > 0 ? shared_variance(law) : 0);
  }
  // A member's amounts may all be wide, and it then pays what the fit's tails charge for that.
  double charge(double freedom) const {
    return scale_ < 1 ? freedom * (scale_ - 1 - std::log(scale_)) / 2 : 0;
  }

 private:
  double scale_;
  Index factors_ = 0;
  std::array<double, kFactorCapacity> values_{};
};

double member_chance(const Law& law) {
  const double chance = 1 / (1 + std::exp(static_cast<float>(-kSharpness * law.mean)));
  return std::clamp(expected_chance(chance, shared_variance(law)), kLeastChance, 1 - kLeastChance);
}

// The chance of a group that the fit has not met, and that differs as the others do.
Normal further_law(const std::vector<double>& groups) {
  const double count = size_of(groups);
  const double mean = std::accumulate(groups.begin(), groups.end(), 0.0) / count;
  double squares = 0;
  for (const double chance : groups) squares += (chance - mean) * (chance - mean);
  return {mean, squares / std::max(1.0, count - 1) * (1 + 1 / count)};
}

// Of a two-valued cell, up to a constant. Its chance has a beta law.
double log_density(const Entry& cell, Normal law) {
  const auto [mean, variance] = law;
  const double highs = cell.weight * cell.value;
  const double lows = cell.weight - highs;
  if (cell.weight <= 1 || variance < kLeastVarianceShare * mean * (1 - mean))
    return highs * std::log(mean) + lows * std::log(1 - mean);
  const double size = std::max(2.0, mean * (1 - mean) / variance - 1);
  return log_rising(size * mean, highs) + log_rising(size * (1 - mean), lows) -
         log_rising(size, cell.weight);
}

// A cell's likelihood under other laws, over that under its own group's, less one.
struct Gains {
  double any = 0;      // if it may be anything
  double halfway = 0;  // to the next group
  double low = any;    // from a source that nearly always fails
  double high = any;
  double further = 0;  // in a further group
};

Gains amount_gains(double value, Normal own, double next) {
  const auto squares = [value](double mean, double variance) {
    return (value - mean) * (value - mean) / variance / 2;
  };
  const double usual = squares(own.mean, own.variance);
  const auto ratio = [usual](double other) {
    return std::exp(static_cast<float>(std::min(kCertainOdds, usual - other)));
  };
  const double wide = kStrayVariance + own.variance;
  return {std::sqrt(own.variance / wide) * ratio(squares(0, wide)) - 1,
          ratio(squares((own.mean + next) / 2, own.variance)) - 1};
}

Gains coin_gains(const Entry& cell, double own, double next, Normal further) {
  const bool is_single = cell.weight == 1 && (cell.value == 0 || cell.value == 1);
  const double usual = is_single ? 1 - std::abs(cell.value - own) : log_density(cell, {own, 0});
  const auto gain = [&](Normal other) {
    if (is_single) return (1 - std::abs(cell.value - other.mean)) / usual - 1;
    return std::exp(std::min(kCertainOdds, log_density(cell, other) - usual)) - 1;
  };
  return {gain({0.5, 1.0 / 12}), gain({(own + next) / 2, 0}), gain({kMemberStrays[0], 0}),
          gain({1 - kMemberStrays[0], 0}), gain(further)};
}

// A product of many factors, as a logarithm that is seldom taken.
struct Product {
  void times(double factor) {
    part *= factor;
    if (part > 1e100 || part < 1e-100) log += std::log(std::exchange(part, 1));
  }

  double part = 1;
  double log = 0;
};

// Gives the products as shares of one amount, and returns its logarithm.
template <std::size_t Size>
double as_shares(const std::array<Product, Size>& products, std::array<double, Size>& shares) {
  double most = -HUGE_VAL;
  for (const Product& product : products) most = std::max(most, product.log);
  for (std::size_t place = 0; place < Size; ++place) {
    const auto [part, log] = products[place];
    shares[place] = log == most ? part : part * std::exp(log - most);
  }
  return most;
}

}  // namespace

Straying::Straying(const Row& row, const std::vector<std::vector<Law>>& laws, Label nearest,
                   Label next, const Latent& latent, double freedom) {
  const AmountLaws amounts(latent);
  std::vector<double> chances;
  std::array<Product, std::tuple_size_v<MemberWeights>> member;
  std::array<Product, 5> misfit;
  for (const Entry& cell : row) {
    const Law& own = laws[nearest][cell.task];
    const bool is_graded = own.precision > 0;
    chances.resize(is_graded ? 0 : laws.size());
    for (Label label = 0; label < size_of(chances); ++label)
      chances[label] = member_chance(laws[label][cell.task]);
    const Gains gains =
        is_graded
            ? amount_gains(cell.value, {amounts.mean(own), amounts.variance(own, cell.weight)},
                           amounts.mean(laws[next][cell.task]))
            : coin_gains(cell, chances[nearest], chances[next], further_law(chances));
    const auto nearly = [&gains](double gain) {
      return 1 + (1 - kMemberStrays[0]) * gain + kMemberStrays[0] * gains.any;
    };
    for (std::size_t kind = 0; kind < kMemberStrays.size(); ++kind)
      member[kind].times(1 + kMemberStrays[kind] * gains.any);
    member.back().times(nearly(gains.halfway));
    // A related model strays on some tasks, and another on most. A broken one strays one way.
    const double most = 1 - kMisfitStrays;
    misfit[0].times(1 + kMisfitStrays * gains.any);
    misfit[1].times(1 + most * gains.any);
    misfit[2].times(1 + most * gains.low);
    misfit[3].times(1 + most * gains.high);
    // An amount that strays is plain on any task, and a pooled law would win on the idle ones.
    misfit[4].times(is_graded ? 1 + kMisfitStrays * gains.any : nearly(gains.further));
  }
  std::array<double, misfit.size()> kinds{};
  log_unit_ = as_shares(member, shares_) - as_shares(misfit, kinds) - amounts.charge(freedom);
  log_unit_ -= std::log(std::accumulate(kinds.begin(), kinds.end(), 0.0) / kinds.size());
}

double Straying::as_member(const MemberWeights& weights) const {
  return std::inner_product(weights.begin(), weights.end(), shares_.begin(), 0.0);
}

double Straying::misfit_odds(const MemberWeights& weights) const {
  return -log_unit_ - std::log(as_member(weights));
}

// By EM, in which a fringe may be misfits, lest they teach that members stray.
MemberWeights Straying::learn(const std::vector<Straying>& all) {
  MemberWeights weights = kEvenWeights;
  for (int sweep = 0; sweep < kLearningSweeps; ++sweep) {
    // On single answers, lying halfway looks like a further group, and so must never seem too rare.
    MemberWeights counts{1, kStrayerCount, kStrayerCount, 1};
    for (std::size_t place = 0; place < all.size(); place += all.size() / kMostLearners + 1) {
      const Straying& one = all[place];
      const double either = one.as_member(weights) + kMisfitPrior * std::exp(-one.log_unit_);
      for (std::size_t share = 0; share < counts.size(); ++share)
        counts[share] += weights[share] * one.shares_[share] / either;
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
  const auto decile = [&odds](Count tenths) {
    const auto place = odds.begin() + (size_of(odds) - 1) * tenths / 10;
    std::nth_element(odds.begin(), place, odds.end());
    return *place;
  };
  const double median = std::max(-kClearOdds, decile(5));
  const double high = decile(9);
  return std::max(least, high + kStandingOut * (high - median));
}

}  // namespace banditclust
