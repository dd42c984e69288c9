// The experts as a fit sees them: each in every group of which it has a fair chance.
#pragma once

#include <vector>

#include "core/model/likelihood.h"

namespace banditclust {

// The degrees of freedom of Student's tails start here, and their prior is centred here.
constexpr double kUsualFreedom = 12;

struct Member {
  Index expert = 0;
  Label label = 0;
  double share = 0;  // its chance of that group
  Latent latent;
};
using Members = std::vector<Member>;  // by ascending expert

// Gives the factors mean zero in each group, so that none can stand in for a gap between groups.
// Giving them their variance too spares many sweeps (Liu, Rubin and Wu, 1998).
class StandardFactors {
 public:
  StandardFactors(const Members& members, Index groups, Index factors);
  void apply(Member& member) const;

 private:
  Index factors_;
  std::vector<std::array<double, kFactorCapacity>> means_;  // by group
  std::array<double, kFactorCapacity> stretches_{};
};

// Moves the degrees of `freedom` a step up or down, if that raises the score. Returns the part of
// the score that depends on them, and that the members' densities leave out.
double update_freedom(const Members& members, double& freedom);

}  // namespace banditclust
