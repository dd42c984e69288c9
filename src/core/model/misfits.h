// Who is unlike every group. A member's answer may stray from its group's law now and then, and a
// misfit's does so often. No one or two tasks can therefore make a misfit.
#pragma once

#include <array>
#include <vector>

#include "core/model/likelihood.h"

namespace banditclust {

// The shares of a member's answers that may be anything. A fit learns how common each is.
constexpr std::array<double, 3> kMemberStrays{0.01, 0.04, 0.12};
using StrayWeights = std::array<double, kMemberStrays.size()>;

// A row's likelihood as a member's, over that as a misfit's.
class Straying {
 public:
  // A member is of the `nearest` group, or halfway to the `next`. The laws are by column, and must
  // not rest on the row.
  Straying(const Row& row, const std::vector<Law>& nearest, const std::vector<Law>& next,
           const Latent& latent);

  double misfit_odds(const StrayWeights& weights) const;
  static StrayWeights learn(const std::vector<Straying>& all);

 private:
  StrayWeights logs_{};
};

// The odds past which an expert is named, from those of all who were fitted.
double misfit_threshold(std::vector<double> odds);

}  // namespace banditclust
