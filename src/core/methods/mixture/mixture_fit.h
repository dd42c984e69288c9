// Fits a mixture to what has been read: how much repeats are worth, how many classes there are, and
// which of several starts does best.
#pragma once

#include <algorithm>
#include <vector>

#include "core/methods/mixture/mixture.h"

namespace banditclust {

// How many independent answers a cell's `draws` are worth, if this share of an answer's variance
// within a class lasts, and so comes back with every repeat.
inline double worth(double draws, double lasting) {
  // No share is taken for zero, so that no one cell can outweigh all others.
  constexpr double kLeast = 0.03;
  return draws > 0 ? draws / (1 + (draws - 1) * std::max(kLeast, lasting)) : 0;
}

// The readings as a mixture takes them, with each cell weighted by its worth.
struct Weighed : Standardised {
  Weighed(const Readings& readings, Index most_groups, const Memberships& memberships);
  std::vector<double> lasting;  // by task
};

// Refines `running`. With `restart`, or if that fit has no split, fresh starts compete with it, for
// each number of classes from `fewest` to `most` until more stop paying.
Memberships fit_mixture(const Weighed& scores, const Memberships& running, Index fewest, Index most,
                        bool restart, Stream& random, const Poll& poll);

// Do these classes predict the cells clearly better than one does?
bool beats_one_group(const Weighed& scores, const Memberships& memberships, const Poll& poll);

// All that the choice of cells and the report need of a fit.
class MixtureFit {
 public:
  MixtureFit(const Weighed& scores, const Memberships& memberships);

  const ClassFit& of(Index task, Label label) const {
    return classes_[static_cast<std::size_t>(task) * shares.size() + label];
  }
  // The log odds that one answer is expected to add between two classes.
  double divergence(Index task, Label one, Label other) const;

  std::vector<Scale> scales;
  std::vector<double> lasting;
  std::vector<TaskFit> tasks;
  std::vector<double> shares;

 private:
  std::vector<ClassFit> classes_;
};

}  // namespace banditclust
