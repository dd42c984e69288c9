// The experts as a fit sees them: each in every group of which it has a fair chance.
#pragma once

#include <vector>

#include "core/model/likelihood.h"
#include "core/model/memberships.h"

namespace banditclust {

// The degrees of freedom of Student's tails start here, and their prior is centred here.
constexpr double kUsualFreedom = 12;

struct Member {
  Index expert = 0;
  Label label = 0;
  double share = 0;  // its chance of that group
  Latent latent;
};

// What explain() leaves out of the log density of a row with so many `graded` cells.
double log_tails_constant(double freedom, Index graded);

// What some members say of Student's degrees of freedom, and of a step up or down from them.
class Tails {
 public:
  explicit Tails(double freedom = kUsualFreedom);
  void add(const Member& member);
  void add(const Tails& other);
  // Sets `freedom` to the best of the three. Returns the part of the score that depends on it, and
  // that the members' densities leave out.
  double learn(double& freedom) const;

 private:
  using Three = std::array<double, 3>;
  Three tried_;
  Three scores_{};
  std::vector<double> rows_;  // by their graded cells
};

// Some consecutive experts, whom one thread updates. Sums go slice by slice, so that no result
// depends on the number of threads.
struct Slice {
  Index first = 0;
  Index end = 0;
  std::vector<Member> members;  // by ascending expert
  double score = 0;
  Tails tails;
};
using Slices = std::vector<Slice>;

// With no members yet.
Slices slices_of(const Rows& rows);

// Do some group's members fall into clumps along one of the factors?
bool has_clumps(const Slices& slices, const Memberships& groups, Index factors);

// Gives the factors mean zero in each group, so that none can stand in for a gap between groups.
// Giving them their variance too spares many sweeps (Liu, Rubin and Wu, 1998).
class StandardFactors {
 public:
  StandardFactors(const Slices& slices, Index groups, Index factors);
  Latent of(const Member& member) const;

 private:
  Index factors_;
  std::vector<std::array<double, kFactorCapacity>> means_;  // by group
  std::array<double, kFactorCapacity> stretches_{};
};

}  // namespace banditclust
