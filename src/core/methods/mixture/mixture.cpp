#include "core/methods/mixture/mixture.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace banditclust {
namespace {

constexpr double kPriorMembers = 2;  // added to each class
constexpr int kPriorSteps = 6;       // of learning the priors, before the first sweep
constexpr Index kFolds = 29;
constexpr double kSettled = 2e-3;     // the mean change of a chance, in a sweep that ends a fit
constexpr double kLeastShare = 1e-4;  // of an expert, below which a class does not count it
constexpr double kFarBehind = 10;     // in log density
constexpr Index kFewestColumns = 5;   // from which a prior for chances is learnt

// The priors have seen every expert, so the evidence pays for their parameters.
constexpr double kClassPenalty = 3;
constexpr double kAbilityPenalty = 3;

double divergence(const Ability& from, const Ability& to) {
  const double ratio = from.variance / to.variance;
  return (ratio - 1 - std::log(ratio) + std::pow(from.mean - to.mean, 2) / to.variance) / 2;
}

}  // namespace

Mixture::Mixture(const Standardised& scores, Memberships start)
    : scores_(&scores),
      memberships_(std::move(start)),
      classes_(memberships_.classes()),
      sums_(scores.scales.size() * classes_),
      members_(classes_),
      loadings_(memberships_.has_abilities() ? classes_ : 0),
      chances_(classes_),
      useful_(scores.scales.size(), 0.5),
      gap_prior_(scores, classes_),
      log_densities_(scores.rows.size()),
      laws_(classes_, RowLaw(size_of(scores.scales))),
      law_versions_(scores.scales.size()),
      explanations_(classes_),
      scratch_fits_(classes_),
      scratch_sums_(classes_),
      scratch_loadings_(classes_) {
  for (Index expert = 0; expert < size_of(scores.rows); ++expert) enter(expert, 1);
  for (int step = 0; step < kPriorSteps; ++step) learn_priors();
}

void Mixture::converge(const Poll& poll, int most_sweeps) {
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    poll();
    if (this->sweep() < kSettled) break;
  }
}

// Ability and class can stand in for each other, and a fit that is left to run trades them to suit
// any skew in the answers. So the classes are held at first, and then get few sweeps. Two-valued
// cells have no skew to suit, and need more.
Mixture Mixture::with_abilities(const Poll& poll) const {
  constexpr int kHeld = 3;
  constexpr int kFree = 2;
  constexpr int kFreeIfTwoValued = 6;  // more
  Mixture able(*scores_, memberships_.with_abilities(true));
  for (int sweep = 0; sweep < kHeld; ++sweep) {
    poll();
    able.sweep(true);
  }
  able.converge(
      poll, static_cast<int>(std::lround(kFree + kFreeIfTwoValued * scores_->two_valued_share())));
  return able;
}

void Mixture::enter(Index expert, double sign) {
  const Row& row = scores_->rows[expert];
  ++version_;
  for (Label label = 0; label < classes_ && !row.empty(); ++label) {
    if (memberships_.of(expert)[label] < std::log(kLeastShare)) continue;
    const double share = sign * memberships_.chance(expert, label);
    const Ability ability = memberships_.ability(expert, label);
    const double ability_square = ability.mean * ability.mean + ability.variance;
    members_[label] += share;
    for (const auto& [column, draws, value] : row) {
      ClassSums& sums = sums_[static_cast<std::size_t>(column) * classes_ + label];
      const double weight = share * draws;
      sums.cells += share;
      sums.weight += weight;
      sums.total += weight * value;
      sums.squares += weight * value * value;
      sums.abilities += weight * ability.mean;
      sums.ability_squares += weight * ability_square;
      sums.products += weight * value * ability.mean;
    }
  }
}

double Mixture::average_on(Index column) const {
  double total = 0;
  double weight = 1;
  for (Label label = 0; label < classes_; ++label) {
    total += sums_on(column)[label].total;
    weight += sums_on(column)[label].weight;
  }
  return total / weight;
}

Gaps Mixture::gaps(Index column, std::vector<ClassFit>& classes) const {
  const Scale& scale = scores_->scales[column];
  const ClassSums* sums = sums_on(column);
  if (loadings_.empty() || scale.spread == 0) return gap_prior_.gaps(sums, scale.ordered, classes);
  const double average = average_on(column);
  for (Label label = 0; label < classes_; ++label) {
    scratch_loadings_[label] = loadings_[label].shrink(sums[label], scale, average);
    scratch_sums_[label] = sums[label].without_abilities(scratch_loadings_[label].mean);
  }
  const Gaps found = gap_prior_.gaps(scratch_sums_.data(), scale.ordered, classes);
  for (Label label = 0; label < classes_; ++label) {
    classes[label].loading = scratch_loadings_[label].mean;
    classes[label].doubt += scratch_loadings_[label].variance / classes[label].variance;
  }
  return found;
}

void Mixture::learn_priors() {
  learn_column_priors();
  GapPrior::Lesson lesson(classes_);
  for (Index column = 0; column < size_of(scores_->scales); ++column) {
    const Scale& scale = scores_->scales[column];
    if (scale.cells < 2 || scale.spread == 0) continue;
    const Gaps found = gaps(column, scratch_fits_);
    useful_[column] = found.useful;
    lesson.add(found, scale.ordered, scratch_fits_);
  }
  gap_prior_.learn(lesson);
}

std::vector<double> Mixture::shares() const {
  std::vector<double> shares;
  for (const double members : members_) shares.push_back(std::max(0.0, members) + kPriorMembers);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

void Mixture::learn_column_priors() {
  std::vector<std::vector<ColumnPrior::Sight>> loadings(loadings_.size());
  std::vector<std::vector<ColumnPrior::Sight>> chances(chances_.size());
  for (Index column = 0; column < size_of(scores_->scales); ++column) {
    const Scale& scale = scores_->scales[column];
    if (scale.cells < 2 || scale.spread == 0) continue;
    const double average = average_on(column);
    for (Label label = 0; label < classes_; ++label) {
      ClassSums sums = sums_on(column)[label];
      if (!loadings_.empty()) {
        loadings[label].push_back(LoadingPrior::sight(sums, scale, average));
        sums = sums.without_abilities(loadings_[label].shrink(sums, scale, average).mean);
      }
      if (ChancePrior::covers(scale))
        chances[label].push_back(chances_[label].sight(sums, scale, useful_[column]));
    }
  }
  for (Label label = 0; label < size_of(loadings_); ++label)
    loadings_[label].learn(loadings[label]);
  for (Label label = 0; label < size_of(chances_); ++label) {
    if (size_of(chances[label]) >= kFewestColumns) chances_[label].learn(chances[label]);
  }
}

Gaps Mixture::fit_classes(Index column, std::vector<ClassFit>& classes) const {
  const Gaps found = gaps(column, classes);
  const Scale& scale = scores_->scales[column];
  for (Label label = 0; label < classes_ && ChancePrior::covers(scale); ++label) {
    chances_[label].shrink(classes[label], scale, found.useful);
  }
  return found;
}

// Gives each class's abilities the mean and variance of their prior, which sweeps alone would take
// long to do (parameter expansion: Liu, Rubin and Wu, 1998).
void Mixture::standardise_abilities() {
  for (Label label = 0; label < size_of(loadings_); ++label) {
    Tally abilities{1, 0, 1};
    for (Index expert = 0; expert < size_of(scores_->rows); ++expert) {
      if (scores_->rows[expert].empty() || memberships_.of(expert)[label] < std::log(kLeastShare))
        continue;
      const double share = memberships_.chance(expert, label);
      const auto [mean, variance] = memberships_.ability(expert, label);
      abilities.add(share, mean, share * variance);
    }
    const double shift = abilities.mean;
    const double factor = 1 / spread_of(abilities);
    for (Index expert = 0; expert < size_of(scores_->rows); ++expert) {
      const auto [mean, variance] = memberships_.ability(expert, label);
      memberships_.set_ability(expert, label,
                               {factor * (mean - shift), factor * factor * variance});
    }
    for (std::size_t place = label; place < sums_.size(); place += classes_) {
      ClassSums& sums = sums_[place];
      sums.ability_squares += shift * (shift * sums.weight - 2 * sums.abilities);
      sums.ability_squares *= factor * factor;
      sums.abilities = factor * (sums.abilities - shift * sums.weight);
      sums.products = factor * (sums.products - shift * sums.total);
    }
  }
}

const std::vector<Explanation>& Mixture::explain(const Row& row, Label first) {
  if (std::exchange(shares_version_, version_) != version_) {
    log_shares_ = shares();
    for (double& share : log_shares_) share = std::log(share);
  }
  for (const Entry& cell : row) {
    if (std::exchange(law_versions_[cell.task], version_) == version_) continue;
    fit_classes(cell.task, scratch_fits_);
    for (Label label = 0; label < classes_; ++label)
      laws_[label][cell.task] = {scores_->scales[cell.task], scratch_fits_[label]};
  }
  double best = -HUGE_VAL;
  for (Label turn = 0; turn < classes_; ++turn) {
    const Label label = (first + turn) % classes_;
    explanations_[label] = laws_[label].explain(row, best - kFarBehind);
    explanations_[label].log_density += log_shares_[label];
    best = std::max(best, explanations_[label].log_density);
  }
  return explanations_;
}

double Mixture::sweep(bool held) {
  standardise_abilities();
  learn_priors();
  const Index experts = size_of(scores_->rows);
  const Index folds = std::min(experts, kFolds);
  Tally moves;
  for (Index fold = 0; fold < folds; ++fold) {
    for (Index expert = fold; expert < experts; expert += folds) enter(expert, -1);
    for (Index expert = fold; expert < experts; expert += folds) {
      if (scores_->rows[expert].empty()) continue;
      const Label label = memberships_.likeliest(expert);
      const double before = memberships_.chance(expert, label);
      const std::vector<Explanation>& explained = explain(scores_->rows[expert], label);
      for (Label each = 0; held && each < classes_; ++each)
        memberships_.set_ability(expert, each, explained[each].ability);
      if (!held) log_densities_[expert] = memberships_.set(expert, explained);
      moves.add(1, std::abs(memberships_.chance(expert, label) - before));
    }
    for (Index expert = fold; expert < experts; expert += folds) enter(expert, 1);
  }
  return moves.mean;
}

Memberships Mixture::place(const Rows& rows, const Poll& poll) {
  Memberships placed = Memberships(size_of(rows), classes_).with_abilities(!loadings_.empty());
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    if (expert % 1024 == 0) poll();
    if (!rows[expert].empty()) placed.set(expert, explain(rows[expert], 0));
  }
  return placed;
}

double Mixture::score() const {
  return std::accumulate(log_densities_.begin(), log_densities_.end(), 0.0);
}

double Mixture::evidence(const Poll& poll) const {
  Mixture growing = *this;
  std::fill(growing.sums_.begin(), growing.sums_.end(), ClassSums{});
  std::fill(growing.members_.begin(), growing.members_.end(), 0);
  ++growing.version_;
  double evidence = -kClassPenalty * classes_ - kAbilityPenalty * size_of(loadings_);
  const Index experts = size_of(scores_->rows);
  for (Index first = 0; first < experts;) {
    poll();
    const Index end = std::min(experts, first + 1 + first / 16);
    for (Index expert = first; expert < end; ++expert) {
      const auto& explained =
          growing.explain(scores_->rows[expert], memberships_.likeliest(expert));
      for (Label label = 0; label < classes_; ++label) {
        const double chance = memberships_.chance(expert, label);
        if (chance < kLeastShare) continue;
        evidence +=
            chance * (explained[label].log_density - memberships_.of(expert)[label] -
                      divergence(memberships_.ability(expert, label), explained[label].ability));
      }
    }
    for (; first < end; ++first) growing.enter(first, 1);
  }
  return evidence;
}

double Mixture::overstatement() const {
  const std::vector<double> shares = this->shares();
  Tally doubt;
  for (Index expert = 0; expert < size_of(scores_->rows); ++expert) {
    double own = 0;
    for (Label label = 0; label < classes_; ++label) {
      const double chance = memberships_.chance(expert, label);
      own += chance * (1 - chance) / shares[label];
    }
    doubt.add(size_of(scores_->rows[expert]), own);
  }
  double learning = 0;
  for (Index column = 0; column < size_of(useful_); ++column) {
    const Scale& scale = scores_->scales[column];
    if (scale.cells >= 2 && scale.spread > 0)
      learning += useful_[column] * std::log(scale.cells) / 2;
  }
  return doubt.mean * learning;
}

ColumnFit Mixture::fit(Index column, std::vector<ClassFit>& classes) const {
  classes.resize(classes_);
  const Gaps found = fit_classes(column, classes);
  const Scale& scale = scores_->scales[column];
  double variance = found.variance;
  const std::vector<double> shares = this->shares();
  for (Label label = 0; label < classes_; ++label)
    variance += shares[label] * classes[label].loading * classes[label].loading;
  const double given_ability = found.variance / variance;
  const double doubt = std::sqrt(found.useful * found.doubt * given_ability);
  if (scale.spread > 0)
    return {variance, found.useful * std::sqrt(found.squares * given_ability), doubt};
  // The offsets alone are no reason to think that such a column tells the classes apart.
  for (ClassFit& fitted : classes) fitted.mean = 0;
  return {variance, 0, scale.cells > 3 ? 0 : doubt};
}

}  // namespace banditclust
