// Where the mixture's groups lie, in the units of the noise, and the scores that would tell them
// apart. All of it is guesswork, which costs no delta.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/evidence/score.h"
#include "core/model/memberships.h"
#include "core/model/table.h"
#include "core/model/thresholds.h"

namespace banditclust {

// Scores are usable if the standard error of each centre's is below this.
constexpr double kUsableError = 0.12;

struct Estimate {
  double value = 0;
  double variance = HUGE_VAL;
};

class Centres {
 public:
  Centres(const Noise& noise, Prices prices) : noise_(&noise), prices_(std::move(prices)) {}
  // From the cells of the `panel`.
  Centres(const Context& context, const Table& table, const std::vector<Index>& panel,
          const Memberships& memberships);

  const Prices& prices() const { return prices_; }
  Index groups() const { return groups_; }
  Index tasks() const { return size_of(lasting_); }
  const Estimate& at(Index task, Label group) const {
    return means_[static_cast<std::size_t>(task) * groups_ + group];
  }
  // By task: how far its cells vary within the groups beyond the noise, in standard errors.
  const std::vector<double>& unexplained() const { return unexplained_; }
  // The gap that is left after so many standard `errors`, over the spread of an answer.
  double separation(Index task, Label one, Label other, double errors) const;
  // The log likelihood of a cell in a group, up to a constant.
  double log_likelihood(const Entry& cell, Label group) const;

  // Takes the `panel`'s chances of the groups anew, by that.
  void sort(const Table& table, const std::vector<Index>& panel, Memberships& memberships) const;

  // The cheapest score on the tasks that are `usable`, among those that keep the experts' own
  // deviations inside the faces. A share `closed` of the cells cannot be asked.
  std::optional<Score> design(Label low, Label high, Index experts, double closed,
                              const std::function<bool(Index)>& usable) const;

  // The variances of a score: from the noise in one draw of each task, at this `value`; from the
  // experts' own deviations; and from not knowing a group's centre.
  double noise_variance(const Score& score, double value) const;
  double own_variance(const Score& score) const;
  double centre_variance(const Score& score, Label group) const;
  // The greater standard error of its two centres.
  double error(const Score& score) const;
  // How far from where they are expected the scores of so many experts may lie.
  double reach(const Score& score, Index experts) const;
  // An expert's score by its cells alone. It is unknown until they are all read.
  Estimate measure(const Score& score, const Row& row) const;

  void persist(const Archive& archive, Index most_groups, Index tasks);

 private:
  double answer_variance(Index task, Label one, Label other) const;

  const Noise* noise_;
  Prices prices_;
  Index groups_ = 0;
  std::vector<Estimate> means_;
  std::vector<double> lasting_;  // by task: the variance of the experts' means within a group
  std::vector<double> unexplained_;
};

}  // namespace banditclust
