// A mixture with independent cells given the class: Bernoulli on tasks that have shown two values,
// Gaussian on the rest. Each expert is scored against the other experts' cells only (collapsed
// variational Bayes), so that a fit does not grow sure of itself on thin data.
#pragma once

#include <vector>

#include "core/methods/mixture/memberships.h"
#include "core/methods/mixture/readings.h"

namespace banditclust {

// What a fit says of one class on one task, in standard scores.
struct ClassFit {
  double mean = 0;
  double variance = 1;  // of one answer
  double doubt = 0;     // the variance of `mean`, as a share of that
};

struct TaskFit {
  double variance = 1;    // of one answer, within a class
  double separation = 0;  // a typical gap between two classes, over that spread
  double doubt = 0;       // the standard error of `separation`
};

// The chance of a two-valued task's higher value, for a class with this mean in standard scores.
double chance_of_high(const Scale& scale, double mean);

// The log density of a cell under a class, up to a constant.
double log_density(const Entry& entry, const Scale& scale, const ClassFit& fitted);

class Mixture {
 public:
  // The weights in `scores` are what each cell's draws are worth.
  Mixture(const Standardised& scores, Memberships start);

  void converge(const Poll& poll);

  // The log chance of each expert's cells given all the others', up to a constant.
  double score() const { return score_; }
  // The classes were chosen to suit that score, the more so the more means they have. This takes
  // off a price for them, so that fits with different numbers of classes can be compared.
  double merit() const { return score_ - price_; }
  const Memberships& memberships() const { return memberships_; }
  std::vector<double> shares() const;
  // Fills in one element of `classes` for each class.
  TaskFit fit(Index task, std::vector<ClassFit>& classes) const;
  // Takes an expert's cells out of the fit (-1), or puts them back (1).
  void enter(Index expert, double sign);

 private:
  // One class's standard scores on one task, weighted by the experts' memberships.
  struct Sums {
    double cells = 0;
    double weight = 0;
    double total = 0;
    double squares = 0;
  };
  struct Gaps {
    double variance = 1;    // within a class
    double useful = 0;      // the chance that the task has any gap
    double squares = 0;     // if so, the mean squared gap, in units of `variance`
    double doubt = 0;       // and a gap's variance, likewise
    double log_volume = 0;  // of the prior that the data leave for the means
  };

  Gaps gaps(Index task, std::vector<ClassFit>& classes) const;
  void learn_prior();
  double sweep();

  const Standardised* scores_;
  Memberships memberships_;
  Index classes_;
  std::vector<Sums> sums_;  // by task, then class
  std::vector<double> members_;
  double useful_share_ = 0.5;    // of tasks
  std::vector<double> offsets_;  // how far each class lies above the others on a useful task
  double gap_variance_ = 2;      // of such a task's gaps about those, in within-class variances
  double unit_ = 1;              // a typical cell's variance, likewise: the prior's scale for gaps
  double price_ = 0;
  double score_ = 0;
};

}  // namespace banditclust
