// The scores that would tell the groups' means apart. All of it is guesswork, which costs no delta.
#pragma once

#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "core/design/group_means.h"
#include "core/evidence/score.h"

namespace banditclust {

// Scores are usable if the standard error of each centre's is below this.
constexpr double kUsableError = 0.12;

class Centres : public GroupMeans {
 public:
  Centres(GroupMeans means, Prices prices)
      : GroupMeans(std::move(means)), prices_(std::move(prices)) {}

  const Prices& prices() const { return prices_; }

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

 private:
  Prices prices_;
};

}  // namespace banditclust
