// Learns the model's classes. Each expert is scored against other experts' cells only (collapsed
// variational Bayes), so that a fit does not grow sure of itself on thin data.
#pragma once

#include <vector>

#include "core/methods/mixture/column_prior.h"
#include "core/methods/mixture/gap_prior.h"

namespace banditclust {

struct ColumnFit {
  double variance = 1;    // of one answer, within a class
  double separation = 0;  // a typical gap between two classes, over that spread
  double doubt = 0;       // the standard error of `separation`
};

class Mixture {
 public:
  // The weights in `scores` are the cells' effective sample sizes. It has abilities if `start` has.
  Mixture(const Standardised& scores, Memberships start);

  void converge(const Poll& poll, int most_sweeps = 8);
  // The same classes, with abilities.
  Mixture with_abilities(const Poll& poll) const;
  // Scores the experts of other rows. They do not join the fit.
  Memberships place(const Rows& rows, const Poll& poll);

  // The log chance of each expert's cells given the others', up to a constant.
  const std::vector<double>& log_densities() const { return log_densities_; }
  double score() const;
  // A lower bound on the log chance of all the cells, up to the same constant. It predicts each
  // expert from those before it and pays for its label, so a class that merely suits the noise
  // gains nothing, however the cells were chosen. The experts must be in random order.
  double evidence(const Poll& poll) const;

  // About how far that overstates it where labels are in doubt, since it takes the earlier experts'
  // chances for their labels. Each column with a gap then seems better known than it is.
  double overstatement() const;

  const Memberships& memberships() const { return memberships_; }
  std::vector<double> shares() const;
  // Fills in one element of `classes` for each class.
  ColumnFit fit(Index column, std::vector<ClassFit>& classes) const;
  // Takes an expert's cells out of the fit (-1), or puts them back (1).
  void enter(Index expert, double sign);

 private:
  const ClassSums* sums_on(Index column) const {
    return &sums_[static_cast<std::size_t>(column) * classes_];
  }
  double average_on(Index column) const;
  // These fill in `classes`: without the priors for chances, and with them.
  Gaps gaps(Index column, std::vector<ClassFit>& classes) const;
  Gaps fit_classes(Index column, std::vector<ClassFit>& classes) const;
  void learn_priors();
  void learn_column_priors();
  void standardise_abilities();
  // With each class's share in its density. `first` is the class to try first.
  const std::vector<Explanation>& explain(const Row& row, Label first);
  // Updates the experts, each fold from all the others, or only their abilities if the classes are
  // `held`. Gives the mean change of a chance.
  double sweep(bool held = false);

  const Standardised* scores_;
  Memberships memberships_;
  Index classes_;
  std::vector<ClassSums> sums_;  // by column, then class
  std::vector<double> members_;
  std::vector<LoadingPrior> loadings_;  // by class, if there are abilities
  std::vector<ChancePrior> chances_;    // by class
  std::vector<double> useful_;          // the chance that each column has any gap
  GapPrior gap_prior_;
  std::vector<double> log_densities_;

  // A column's laws are worked out when they are needed, and kept until the sums change.
  std::vector<RowLaw> laws_;  // by class
  std::vector<Count> law_versions_;
  Count version_ = 1;
  Count shares_version_ = 0;
  std::vector<double> log_shares_;
  std::vector<Explanation> explanations_;
  std::vector<ClassFit> scratch_fits_;
  mutable std::vector<ClassSums> scratch_sums_;
  mutable std::vector<LoadingPrior::Loading> scratch_loadings_;
};

}  // namespace banditclust
