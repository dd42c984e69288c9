#include "core/model/memberships.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace banditclust {
namespace {

// The log of the sum of the exponentials, leaving out the element `skipped`.
double log_sum(const double* logs, Index size, Index skipped = kNone) {
  double most = std::numeric_limits<double>::lowest();
  for (Index place = 0; place < size; ++place) {
    if (place != skipped) most = std::max(most, logs[place]);
  }
  double sum = 0;
  for (Index place = 0; place < size; ++place) {
    if (place != skipped) sum += std::exp(logs[place] - most);
  }
  return most + std::log(sum);
}

std::vector<Index> first(Index count) {
  std::vector<Index> places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

}  // namespace

Memberships::Memberships(Index experts, Index classes)
    : classes_(classes), logs_(place(experts), -std::log(classes)) {}

Memberships::Memberships(const std::vector<Label>& labels, Index classes, double odds)
    : Memberships(size_of(labels), classes) {
  std::vector<Explanation> leaning;
  for (Index expert = 0; expert < size_of(labels); ++expert) {
    if (labels[expert] == kUndecided) continue;
    leaning.assign(classes, {});
    leaning[labels[expert]].log_density = odds;
    set(expert, leaning);
  }
}

Label Memberships::likeliest(Index expert) const {
  return static_cast<Label>(std::max_element(of(expert), of(expert) + classes_) - of(expert));
}

double Memberships::clarity(Index expert) const {
  const Label label = likeliest(expert);
  return of(expert)[label] - log_sum(of(expert), classes_, label);
}

double Memberships::set(Index expert, const std::vector<Explanation>& classes) {
  double* logs = &logs_[place(expert)];
  for (Label label = 0; label < classes_; ++label) {
    logs[label] = classes[label].log_density;
    set_ability(expert, label, classes[label].ability);
  }
  const double total = log_sum(logs, classes_);
  for (Label label = 0; label < classes_; ++label) logs[label] -= total;
  return total;
}

Memberships Memberships::with_abilities(bool wanted) const {
  Memberships changed = *this;
  changed.abilities_.resize(wanted ? logs_.size() : 0);
  return changed;
}

Memberships Memberships::part(const std::vector<Index>& experts,
                              const std::vector<Label>& labels) const {
  Memberships part = Memberships(size_of(experts), size_of(labels)).with_abilities(has_abilities());
  std::vector<Explanation> classes;
  for (Index place = 0; place < size_of(experts); ++place) {
    classes.clear();
    for (const Label label : labels)
      classes.push_back({of(experts[place])[label], ability(experts[place], label)});
    part.set(place, classes);
  }
  return part;
}

Memberships Memberships::among(const std::vector<Index>& experts) const {
  return part(experts, first(classes_));
}

Memberships Memberships::spread(const std::vector<Index>& places, Index experts) const {
  Memberships all = Memberships(experts, classes_).with_abilities(has_abilities());
  for (Index own = 0; own < size_of(places); ++own) {
    std::copy_n(of(own), classes_, &all.logs_[all.place(places[own])]);
    for (Label label = 0; label < classes_; ++label)
      all.set_ability(places[own], label, ability(own, label));
  }
  return all;
}

Memberships Memberships::with_classes(const std::vector<Label>& labels) const {
  return part(first(experts()), labels);
}

Memberships Memberships::without(Label label) const {
  std::vector<Label> labels = first(classes_);
  labels.erase(labels.begin() + label);
  return with_classes(labels);
}

void Memberships::persist(const Archive& archive, Range classes) {
  const Index size = experts();
  archive.value("classes", classes_, classes);
  // Experts who have joined since are as likely in one class as in another.
  if (archive.reading()) logs_.assign(place(size), -std::log(classes_));
  archive.fixed("log_chances", archive.by_expert(logs_, classes_), {kFinite.low, 0});
  if (archive.lacks("ability")) return;
  archive.length("ability", abilities_);
  if (has_abilities()) abilities_.resize(logs_.size());
  archive.field("ability", archive.by_expert(abilities_, classes_), &Ability::mean, kFinite);
  archive.field("ability_variance", archive.by_expert(abilities_, classes_), &Ability::variance,
                kPositive);
}

}  // namespace banditclust
