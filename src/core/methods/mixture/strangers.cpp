#include "core/methods/mixture/strangers.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

// A stranger may be anywhere, so its law has heavier tails than a member's.
constexpr double kStrayFreedom = 8;

// The more experts the classes have done for, the less likely a stranger is. And the classes of a
// real table are rough, so a stranger must also stand out from the members.
double threshold_among(std::vector<double> strangeness) {
  constexpr double kLeast = 2;
  constexpr double kFence = 2;
  constexpr double kLowestMedian = -3;  // very typical members are no reason for a higher fence
  const double least = std::max(kLeast, std::log(strangeness.size() + 1) - 2);
  if (strangeness.empty()) return least;
  std::sort(strangeness.begin(), strangeness.end());
  const double median = strangeness[(strangeness.size() - 1) / 2];
  const double high = strangeness[(strangeness.size() - 1) * 9 / 10];
  return std::max(least, high + kFence * (high - std::max(median, kLowestMedian)));
}

}  // namespace

Strangers::Strangers(Index columns, Index classes)
    : members_(classes, RowLaw(columns)),
      unlike_(members_),
      between_(columns, kStrayFreedom),
      astray_(columns, kStrayFreedom) {}

void Strangers::learn(Index column, const Scale& scale, const ClassFit* classes) {
  constexpr double kStrayDoubt = 3;
  constexpr double kStrayShare =
      0.4;  // of a stray's two-valued answers, which are tosses of a coin
  const Index count = size_of(unlike_);
  Tally means;
  ClassFit usual{0, 0, 0};
  for (Label label = 0; label < count; ++label) {
    members_[label][column] = {scale, classes[label]};
    means.add(1, classes[label].mean);
    usual.variance += classes[label].whole_variance() / count;
    usual.doubt += classes[label].doubt / count;
  }
  usual.mean = means.mean;
  const double scatter = means.squares / std::max(1, count - 1) / usual.variance;
  for (Label label = 0; label < count; ++label) {
    const double others = means.mean + (means.mean - classes[label].mean) / std::max(1, count - 1);
    unlike_[label][column] = {scale, {others, usual.variance, usual.doubt + scatter}};
  }
  usual.doubt += scatter;
  between_[column] = {scale, usual};
  usual.doubt += scale.two_valued ? kStrayShare : kStrayDoubt;
  if (scale.two_valued)
    usual.mean += kStrayShare * (0.5 - scale.share_at(usual.mean)) / scale.share_step;
  astray_[column] = {scale, usual};
}

double Strangers::strangeness(const Row& row) const {
  Label nearest = 0;
  double log_density = -HUGE_VAL;
  for (Label label = 0; label < size_of(members_); ++label) {
    const double own = members_[label].explain(row, log_density).log_density;
    if (own > log_density) nearest = label;
    log_density = std::max(log_density, own);
  }
  const double familiar = std::max(log_density, between_.explain(row).log_density);
  return std::max(unlike_[nearest].explain(row).log_density - log_density,
                  astray_.explain(row).log_density - familiar);
}

Misfits misfits_of(Mixture mixture, const Standardised& scores) {
  constexpr Index kFolds = 100;
  const Index experts = size_of(scores.rows);
  Strangers strangers(size_of(scores.scales), mixture.memberships().classes());
  std::vector<Index> judged;
  std::vector<double> strangeness;
  std::vector<Index> learnt_for(scores.scales.size(), kNone);
  std::vector<ClassFit> classes;
  for (Index fold = 0; fold < std::min(kFolds, experts); ++fold) {
    for (Index expert = fold; expert < experts; expert += kFolds) mixture.enter(expert, -1);
    for (Index expert = fold; expert < experts; expert += kFolds) {
      for (const Entry& cell : scores.rows[expert]) {
        if (std::exchange(learnt_for[cell.task], fold) == fold) continue;
        mixture.fit(cell.task, classes);
        strangers.learn(cell.task, scores.scales[cell.task], classes.data());
      }
      if (scores.rows[expert].empty()) continue;
      judged.push_back(expert);
      strangeness.push_back(strangers.strangeness(scores.rows[expert]));
    }
    for (Index expert = fold; expert < experts; expert += kFolds) mixture.enter(expert, 1);
  }
  Misfits misfits{{}, threshold_among(strangeness)};
  for (std::size_t place = 0; place < judged.size(); ++place) {
    if (strangeness[place] > misfits.threshold) misfits.experts.push_back(judged[place]);
  }
  std::sort(misfits.experts.begin(), misfits.experts.end());
  return misfits;
}

}  // namespace banditclust
