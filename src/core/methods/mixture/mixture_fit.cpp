#include "core/methods/mixture/mixture_fit.h"

#include <cmath>

namespace banditclust {

MixtureFit::MixtureFit(const Standardised& scores, const Mixture& mixture)
    : scales(scores.scales),
      shares(mixture.shares()),
      border_abilities_(shares.size() * shares.size(), {1, 0, 0}) {
  const Memberships& memberships = mixture.memberships();
  for (Index expert = 0; memberships.has_abilities() && expert < memberships.experts(); ++expert) {
    const Label own = memberships.likeliest(expert);
    for (Label rival = 0; rival < size_of(shares) && !scores.rows[expert].empty(); ++rival) {
      const double doubt =
          std::sqrt(memberships.chance(expert, own) * memberships.chance(expert, rival));
      border_abilities_[own * shares.size() + rival].add(doubt,
                                                         memberships.ability(expert, own).mean);
      border_abilities_[rival * shares.size() + own].add(doubt,
                                                         memberships.ability(expert, rival).mean);
    }
  }
  std::vector<ClassFit> own;
  for (Index column = 0; column < size_of(scales); ++column) {
    const ColumnFit found = mixture.fit(column, own);
    classes.insert(classes.end(), own.begin(), own.end());
    if (scales[column].ordered) {
      tasks.push_back(found);
      continue;
    }
    ColumnFit& task = tasks[scales[column].task];
    const double reach = std::sqrt(scales[column].reach);
    task.separation = std::hypot(task.separation, reach * found.separation);
    task.doubt = std::max(task.doubt, reach * found.doubt);
  }
}

std::vector<double> MixtureFit::divergences(Label one, Label other) const {
  std::vector<double> divergences(tasks.size());
  const double ability = border_abilities_[one * shares.size() + other].mean;
  const double other_ability = border_abilities_[other * shares.size() + one].mean;
  for (Index column = 0; column < size_of(scales); ++column) {
    const ClassFit& first = of(column, one);
    const ClassFit& second = of(column, other);
    // The abilities of graded answers may be mere skew.
    const double by_ability =
        scales[column].two_valued ? first.loading * ability - second.loading * other_ability : 0;
    const double gap = first.mean - second.mean + by_ability;
    divergences[scales[column].task] +=
        scales[column].reach * gap * gap / (first.whole_variance() + second.whole_variance());
  }
  return divergences;
}

}  // namespace banditclust
