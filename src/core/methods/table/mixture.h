// A two-class mixture with independent cells given the class: Bernoulli on tasks that have shown
// two values, Gaussian on the rest. Each expert is scored against the other experts' cells only
// (collapsed variational Bayes), so that a fit does not grow sure of itself on thin data.
#pragma once

#include <array>
#include <vector>

#include "core/methods/method.h"
#include "core/methods/table/table.h"

namespace banditclust {

// What a fit says of one task, on the task's own scale where one applies.
struct TaskFit {
  double cells = 0;
  double gap = 0;         // class 1's mean minus class 0's, shrunk toward zero
  double separation = 0;  // that gap over the spread within a class, unsigned
  double doubt = 0;       // the standard error of `separation`
};

struct MixtureFit {
  std::vector<double> log_odds;  // of class 1, for each expert
  std::vector<TaskFit> tasks;
};

// Refines `log_odds`. With `restart`, or if that fit has no split, fresh starts compete with it.
MixtureFit fit_mixture(const Table& table, const std::vector<double>& log_odds, bool restart,
                       Stream& random, const Poll& poll);

}  // namespace banditclust
