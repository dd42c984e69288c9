#include "core/model/memberships.h"

#include <algorithm>

namespace banditclust {

double log_sum(const double* logs, Index size, Index skipped) {
  double most = kFinite.low;
  for (Index place = 0; place < size; ++place) {
    if (place != skipped) most = std::max(most, logs[place]);
  }
  double sum = 0;
  for (Index place = 0; place < size; ++place) {
    if (place != skipped) sum += std::exp(logs[place] - most);
  }
  return most + std::log(sum);
}

Memberships::Memberships(const std::vector<Label>& labels, Index groups, double odds)
    : Memberships(size_of(labels), groups) {
  std::vector<double> leaning;
  for (Index expert = 0; expert < size_of(labels); ++expert) {
    if (labels[expert] == kUndecided) continue;
    leaning.assign(groups, 0);
    leaning[labels[expert]] = odds;
    set(expert, leaning);
  }
}

std::vector<Label> Memberships::labels() const {
  std::vector<Label> labels(experts());
  for (Index expert = 0; expert < experts(); ++expert) labels[expert] = likeliest(expert);
  return labels;
}

double Memberships::log_odds(Index expert) const {
  const Label label = likeliest(expert);
  return of(expert)[label] - log_sum(of(expert), groups_, label);
}

bool Memberships::any_short_of(double odds) const {
  for (Index expert = 0; expert < experts(); ++expert) {
    if (log_odds(expert) < odds) return true;
  }
  return false;
}

double Memberships::set(Index expert, const std::vector<double>& log_densities) {
  const double total = log_sum(log_densities.data(), groups_);
  for (Label label = 0; label < groups_; ++label)
    logs_[place(expert) + label] = log_densities[label] - total;
  return total;
}

double Memberships::set(Index expert, const std::vector<double>& log_densities,
                        std::vector<double>& chances) {
  const double most = *std::max_element(log_densities.begin(), log_densities.end());
  double sum = 0;
  for (Label label = 0; label < groups_; ++label) {
    const double behind = log_densities[label] - most;
    sum += chances[label] = behind == 0              ? 1
                            : behind > -kCertainOdds ? std::exp(static_cast<float>(behind))
                                                     : 0;
  }
  const double total = most + std::log(sum);
  for (Label label = 0; label < groups_; ++label) {
    logs_[place(expert) + label] = log_densities[label] - total;
    chances[label] /= sum;
  }
  return total;
}

Memberships Memberships::among(const std::vector<Index>& experts) const {
  Memberships part(size_of(experts), groups_);
  for (Index own = 0; own < size_of(experts); ++own)
    std::copy_n(of(experts[own]), groups_, &part.logs_[place(own)]);
  return part;
}

void Memberships::persist(const Archive& archive, Range groups) {
  const Index size = experts();
  archive.value("groups", groups_, groups);
  // Experts who have joined since are as likely in one group as in another.
  if (archive.reading()) logs_.assign(place(size), -std::log(groups_));
  archive.fixed("log_chances", archive.by_expert(logs_, groups_), {kFinite.low, 0});
}

std::vector<std::vector<GroupCells>> cells_by_group(const Rows& rows, Index tasks,
                                                    const Memberships& groups) {
  std::vector<std::vector<GroupCells>> found(groups.groups(), std::vector<GroupCells>(tasks));
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    for (Label label = 0; label < groups.groups() && !rows[expert].empty(); ++label) {
      const double share = groups.chance(expert, label);
      if (share < kLeastMembership) continue;
      for (const auto& [task, draws, value] : rows[expert]) {
        found[label][task].draws.add(share * draws, value);
        found[label][task].cells += share;
      }
    }
  }
  return found;
}

}  // namespace banditclust
