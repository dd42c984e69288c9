#include "core/methods/mixture/memberships.h"

#include <algorithm>
#include <limits>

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

}  // namespace

Memberships::Memberships(Index experts, Index classes)
    : classes_(classes), logs_(place(experts), -std::log(classes)) {}

Memberships::Memberships(const std::vector<Label>& labels, Index classes, double odds)
    : Memberships(size_of(labels), classes) {
  std::vector<double> logs(classes);
  for (Index expert = 0; expert < size_of(labels); ++expert) {
    if (labels[expert] == kUndecided) continue;
    std::fill(logs.begin(), logs.end(), 0);
    logs[labels[expert]] = odds;
    set(expert, logs);
  }
}

Label Memberships::likeliest(Index expert) const {
  return static_cast<Label>(std::max_element(of(expert), of(expert) + classes_) - of(expert));
}

double Memberships::clarity(Index expert) const {
  const Label label = likeliest(expert);
  return of(expert)[label] - log_sum(of(expert), classes_, label);
}

double Memberships::set(Index expert, const std::vector<double>& logs) {
  const double total = log_sum(logs.data(), classes_);
  for (Label label = 0; label < classes_; ++label)
    logs_[place(expert) + label] = logs[label] - total;
  return total;
}

Memberships Memberships::without(Label label) const {
  Memberships fewer(experts(), classes_ - 1);
  std::vector<double> logs;
  for (Index expert = 0; expert < experts(); ++expert) {
    logs.assign(of(expert), of(expert) + classes_);
    logs.erase(logs.begin() + label);
    fewer.set(expert, logs);
  }
  return fewer;
}

void Memberships::persist(const Archive& archive, Range classes) {
  const Index size = experts();
  archive.value("classes", classes_, classes);
  logs_.resize(place(size));
  archive.fixed("log_chances", logs_, {kFinite.low, 0});
}

}  // namespace banditclust
