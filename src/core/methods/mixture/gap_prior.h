// The prior for the classes' means. A column is idle, or they scatter normally about a common
// level plus each class's offset.
#pragma once

#include <vector>

#include "core/methods/mixture/class_sums.h"
#include "core/methods/mixture/law.h"

namespace banditclust {

struct Gaps {
  double variance = 1;  // within a class
  double useful = 0;    // the chance that the column has any gap
  double squares = 0;   // if so, the mean squared gap, in units of `variance`
  double doubt = 0;     // and a gap's variance, likewise
};

class GapPrior {
 public:
  // What all the columns say of the prior.
  struct Lesson {
    explicit Lesson(Index classes) : offsets(classes) {}
    void add(const Gaps& gaps, bool ordered, const std::vector<ClassFit>& classes);

    double columns = 2;
    double useful = 1;
    double squares = 0;
    double precision = 0;
    std::vector<double> offsets;
  };

  GapPrior(const Standardised& scores, Index classes);

  // From one column's `sums`, by class. Fills in `classes`, but for their loadings.
  Gaps gaps(const ClassSums* sums, bool ordered, std::vector<ClassFit>& classes) const;
  // One step of empirical Bayes.
  void learn(const Lesson& lesson);

 private:
  Index classes_;
  double prior_cells_;           // of unit variance, added to each column
  double useful_share_ = 0.5;    // of columns
  std::vector<double> offsets_;  // how far each class lies above the others on a useful column
  double gap_variance_;          // of such a column's gaps about those, in within-class variances
  double unit_;                  // a typical cell's variance, likewise: the prior's scale for gaps
};

}  // namespace banditclust
