#include "core/methods/mixture/ensemble.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace banditclust {
namespace {

struct Matching {
  std::vector<Label> partners;  // of the first fit's classes
  double shared = 0;            // experts
};

// Greedy: the two classes that share most experts are matched first.
Matching match(const Memberships& one, const Memberships& other) {
  const Index classes = one.classes();
  std::vector<double> shared(static_cast<std::size_t>(classes) * classes);
  for (Index expert = 0; expert < one.experts(); ++expert)
    shared[static_cast<std::size_t>(one.likeliest(expert)) * classes + other.likeliest(expert)] +=
        1;
  Matching matching{std::vector<Label>(classes)};
  for (Index pair = 0; pair < classes; ++pair) {
    const auto most = std::max_element(shared.begin(), shared.end()) - shared.begin();
    const auto [own, partner] = std::pair(most / classes, most % classes);
    matching.partners[own] = static_cast<Label>(partner);
    matching.shared += shared[most];
    for (std::ptrdiff_t label = 0; label < classes; ++label)
      shared[own * classes + label] = shared[label * classes + partner] = -1;
  }
  return matching;
}

}  // namespace

double disagreement(const Memberships& one, const Memberships& other) {
  return 1 - match(one, other).shared / one.experts();
}

Ensemble::Ensemble(std::vector<Fit> fits, std::vector<Tried> tried)
    : fits_(std::move(fits)), tried_(std::move(tried)) {
  double total = 0;
  for (const Fit& fit : fits_) total += fit.weight;
  for (Fit& fit : fits_) {
    fit.weight /= total;
    if (&fit != &fits_.front())
      fit.memberships = fit.memberships.with_classes(match(leader(), fit.memberships).partners);
  }
}

bool Ensemble::finds_one_group() const {
  const auto best = std::max_element(tried_.begin(), tried_.end(), [](Tried one, Tried other) {
    return one.evidence < other.evidence;
  });
  return best != tried_.end() && best->classes == 1;
}

Memberships average(const std::vector<Ensemble::Fit>& fits) {
  Memberships averaged = fits.front().memberships.with_abilities(false);
  std::vector<Explanation> classes(averaged.classes());
  for (Index expert = 0; expert < averaged.experts() && fits.size() > 1; ++expert) {
    for (Label label = 0; label < averaged.classes(); ++label) {
      double most = -HUGE_VAL;
      for (const auto& fit : fits) most = std::max(most, fit.memberships.of(expert)[label]);
      double sum = 0;
      for (const auto& [memberships, weight] : fits)
        sum += weight * std::exp(memberships.of(expert)[label] - most);
      classes[label].log_density = most + std::log(sum);
    }
    averaged.set(expert, classes);
  }
  return averaged;
}

void Ensemble::persist(const Archive& archive, Range classes) {
  const Fit first = fits_.front();
  std::vector<double> weights;
  for (const Fit& fit : fits_) weights.push_back(fit.weight);
  archive.list("weight", weights, {kPositive.low, 1});
  archive.require(!weights.empty(), "weight");
  fits_.resize(weights.size(), first);
  for (Index place = 0; place < size_of(fits_); ++place) {
    fits_[place].weight = weights[place];
    fits_[place].memberships.persist(archive.scope(std::to_string(place + 1)), classes);
    classes.low = classes.high = leader().classes();
  }
  archive.length("tried", tried_);
  archive.field("tried", tried_, &Tried::classes, {1});
  archive.field("evidence", tried_, &Tried::evidence);
}

}  // namespace banditclust
