#include "core/model/prior.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

// The guess at a variance is worth so many observations.
constexpr double kGuessWorth = 3;

void add_to(Site& site, const Site& more) {
  site.precision += more.precision;
  site.pull += more.pull;
}

void add_to(Lessons::Effects& effects, const Lessons::Effects& more) {
  effects.squares += more.squares;
  effects.determined += more.determined;
}

}  // namespace

void Lessons::add(const Lessons& other) {
  add_to(centre, other.centre);
  add_to(levels, other.levels);
  for (std::size_t label = 0; label < groups.size(); ++label) {
    add_to(groups[label].gaps, other.groups[label].gaps);
    for (std::size_t trait = 0; trait < groups[label].offsets.size(); ++trait)
      add_to(groups[label].offsets[trait], other.groups[label].offsets[trait]);
  }
  departures.add(other.departures);
}

void Lessons::forget() {
  centre = {};
  levels = {};
  std::fill(groups.begin(), groups.end(), OfGroup{});
  departures = {};
}

Prior::Prior(Index groups, double level_variance, double gap_variance, double offset_variance)
    : offset_variance_(offset_variance),
      levels_{level_variance},
      gaps_(groups, {gap_variance}),
      offsets_(groups) {}

double Prior::gap_variance() const {
  Tally variances;
  for (const Variance& own : gaps_) variances.add(1, own.variance);
  return share_ * variances.mean;
}

double Prior::Variance::learn(const Lessons::Effects& effects) {
  const auto [squares, determined] = effects;
  const double ratio = guess / variance;
  const double log_prior =
      kGuessWorth * (std::log(ratio) + 1 - ratio) / 2 - std::log1p(determined / kGuessWorth) / 2;
  variance = (squares + kGuessWorth * guess) / (determined + kGuessWorth);
  return log_prior;
}

double Prior::Mean::learn(const Site& step, double prior_variance) {
  const auto [precision, pull] = step;
  const double log_prior =
      -(mean * mean / prior_variance + std::log1p(precision * prior_variance)) / 2;
  mean += (pull - mean / prior_variance) / (precision + 1 / prior_variance);
  return log_prior;
}

double Prior::offset(Label label, const Traits& traits) const {
  return offsets_[label][0].mean * traits[0] + offsets_[label][1].mean * traits[1];
}

Prior::Branch Prior::branch(const std::vector<Site>& sites, const Traits& traits, double common,
                            bool departs) const {
  Site level{1 / levels_.variance, centre_.mean / levels_.variance};
  double twice = -centre_.mean * level.pull;
  double volume = 1;
  for (Label label = 0; label < size_of(sites); ++label) {
    const auto [precision, pull] = sites[label];
    const double gap_variance = departs ? gaps_[label].variance : 0;
    const double shift = departs ? offset(label, traits) - common : 0;
    const double loose = 1 / (1 + gap_variance * precision);
    const double rest = pull - precision * shift;
    twice += (pull + rest) * shift + loose * gap_variance * rest * rest;
    level.precision += loose * precision;
    level.pull += loose * rest;
    volume *= loose;
    // One logarithm serves for many groups, short of an underflow.
    if (volume < 1e-200) twice += std::log(std::exchange(volume, 1));
  }
  const double mean = level.pull / level.precision;
  twice += mean * level.pull + std::log(volume / level.precision / levels_.variance);
  return {{mean, 1 / level.precision}, twice / 2};
}

Prior::Posterior Prior::posterior(const std::vector<Site>& sites, const Traits& traits,
                                  std::vector<Normal>& coefficients, Lessons& lessons) const {
  // A trait comes from the column's own answers. An offset that all groups had would therefore
  // give away its level, and any groups would beat one.
  Tally common;
  for (Label label = 0; label < size_of(sites); ++label)
    common.add(sites[label].precision, offset(label, traits));
  const Branch shared = branch(sites, traits, common.mean, false);
  const Branch apart = branch(sites, traits, common.mean, true);
  const double gain = size_of(sites) > 1 ? apart.log_evidence - shared.log_evidence : -HUGE_VAL;
  const double lesser = std::exp(-std::abs(gain));
  const double both = gain > 0 ? share_ + (1 - share_) * lesser : share_ * lesser + 1 - share_;
  const double departs = share_ * (gain > 0 ? 1 : lesser) / both;

  // The groups' surprises add up to the pull of the level's prior, which no offset can take over.
  const double of_level =
      common.count > 0 ? (apart.level.mean - centre_.mean) / levels_.variance / common.count : 0;
  Posterior found{-shared.log_evidence - std::max(0.0, gain) - std::log(both)};
  if (size_of(sites) == 1) found.divergence = -shared.log_evidence;
  for (Label label = 0; label < size_of(sites); ++label) {
    const auto [precision, pull] = sites[label];
    const Variance& gaps = gaps_[label];
    const double loose = 1 / (1 + gaps.variance * precision);
    const double expected = apart.level.mean + offset(label, traits) - common.mean;
    const double surprise = loose * (pull - precision * expected);
    const double gap = gaps.variance * surprise;
    const double away = expected + gap - shared.level.mean;
    const double variance = loose * (gaps.variance + loose * apart.level.variance);
    Normal& coefficient = coefficients[label];
    coefficient = {
        shared.level.mean + departs * away,
        departs * variance + (1 - departs) * (shared.level.variance + departs * away * away)};
    found.divergence +=
        pull * coefficient.mean -
        precision * (coefficient.mean * coefficient.mean + coefficient.variance) / 2;

    const double trust = loose * precision;
    const double settled = gaps.variance * trust * (1 - trust * apart.level.variance);
    found.gap_variance += departs * gaps.variance * (1 - settled) / size_of(sites);
    Lessons::OfGroup& own = lessons.groups[label];
    add_to(own.gaps, {departs * gap * gap, departs * settled});
    for (std::size_t trait = 0; trait < traits.size(); ++trait) {
      add_to(own.offsets[trait], {departs * trust * traits[trait] * traits[trait],
                                  departs * (surprise - precision * of_level) * traits[trait]});
    }
  }
  for (const auto& [level, chance] :
       {std::pair(apart.level, departs), std::pair(shared.level, 1 - departs)}) {
    const double settled = chance * (1 - level.variance / levels_.variance);
    add_to(lessons.levels, {chance * std::pow(level.mean - centre_.mean, 2), settled});
    add_to(lessons.centre,
           {settled / levels_.variance, chance * (level.mean - centre_.mean) / levels_.variance});
  }
  lessons.departures.add(1, departs);
  return found;
}

double Prior::learn(const Lessons& lessons) {
  double log_prior =
      centre_.learn(lessons.centre, 1) + (learns_levels_ ? levels_.learn(lessons.levels) : 0);
  if (size_of(offsets_) == 1) return log_prior;
  log_prior += std::log(4 * share_ * (1 - share_));
  for (Label label = 0; label < size_of(gaps_); ++label)
    log_prior += gaps_[label].learn(lessons.groups[label].gaps);
  for (Label label = 0; label < size_of(offsets_); ++label) {
    const auto& steps = lessons.groups[label].offsets;
    log_prior += offsets_[label][0].learn(steps[0], offset_variance_) +
                 offsets_[label][1].learn(steps[1], offset_variance_);
  }
  const Tally& seen = lessons.departures;
  share_ = (seen.count * seen.mean + 1) / (seen.count + 2);
  return log_prior;
}

}  // namespace banditclust
