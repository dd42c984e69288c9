// Who is unlike every group. A member's answer may stray from its group's law now and then, and a
// misfit's does so often, or follows the law of a further group. No one or two tasks can therefore
// make a misfit.
#pragma once

#include <array>
#include <vector>

#include "core/model/likelihood.h"

namespace banditclust {

// The shares of a member's answers that may be anything.
constexpr std::array<double, 3> kMemberStrays{0.01, 0.04, 0.12};
// How common each of those is, and then lying halfway to another group. A fit learns them.
using MemberWeights = std::array<double, kMemberStrays.size() + 1>;
constexpr MemberWeights kEvenWeights{0.25, 0.25, 0.25, 0.25};

// A row's likelihood as a member's, over that as a misfit's.
class Straying {
 public:
  // A member is of the `nearest` group, or halfway to the `next`. The laws are by group and column,
  // and must not rest on the row. Its amounts have Student's tails, with so many degrees of
  // `freedom`.
  Straying(const Row& row, const std::vector<std::vector<Law>>& laws, Label nearest, Label next,
           const Latent& latent, double freedom);
  Straying() = default;

  double misfit_odds(const MemberWeights& weights) const;
  static MemberWeights learn(const std::vector<Straying>& all);

 private:
  double as_member(const MemberWeights& weights) const;

  // Of each kind of member: the likelihoods as shares of one amount, and the logarithm of that.
  MemberWeights shares_{};
  double log_unit_ = 0;
};

// The odds past which an expert is named, from those of all who were fitted.
double misfit_threshold(std::vector<double> odds);

}  // namespace banditclust
