// Where the scout's groups lie on each task, in the units of the noise. All of it is guesswork,
// which costs no delta.
#pragma once

#include <vector>

#include "core/model/memberships.h"

namespace banditclust {

struct Estimate {
  double value = 0;
  double variance = HUGE_VAL;
};

class GroupMeans {
 public:
  // Has no groups.
  explicit GroupMeans(const Noise& noise) : noise_(&noise) {}
  // From the cells of the `panel`.
  GroupMeans(const Noise& noise, const Table& table, const std::vector<Index>& panel,
             const Memberships& memberships);

  const Noise& noise() const { return *noise_; }
  Index groups() const { return groups_; }
  Index tasks() const { return size_of(lasting_); }
  const Estimate& at(Index task, Label group) const {
    return means_[static_cast<std::size_t>(task) * groups_ + group];
  }
  // The variance of the experts' own means within a group, which no repeat averages out.
  double lasting_variance(Index task) const { return lasting_[task]; }
  // The variance of an answer between two groups' means, with the experts' own deviations.
  double answer_variance(Index task, Label one, Label other) const;
  // By task: how far its cells vary within the groups beyond the noise, in standard errors.
  const std::vector<double>& unexplained() const { return unexplained_; }
  // The gap that is left after so many standard `errors`, over the spread of an answer.
  double separation(Index task, Label one, Label other, double errors) const;
  // The log likelihood of a cell in a group, up to a constant.
  double log_likelihood(const Entry& cell, Label group) const;

  // Takes the `panel`'s chances of the groups anew, by that.
  void sort(const Table& table, const std::vector<Index>& panel, Memberships& memberships) const;

  void persist(const Archive& archive, Index most_groups, Index tasks);

 private:
  const Noise* noise_;
  Index groups_ = 0;
  std::vector<Estimate> means_;
  std::vector<double> lasting_;
  std::vector<double> unexplained_;
};

}  // namespace banditclust
