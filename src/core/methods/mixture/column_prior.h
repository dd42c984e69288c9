// What the other columns say of a class on one column. Two numbers are shrunk this way: the class's
// loading, and its chance of a two-valued column's higher value.
#pragma once

#include <array>
#include <vector>

#include "core/methods/mixture/class_sums.h"
#include "core/methods/mixture/law.h"

namespace banditclust {

// A normal prior, whose mean is linear in two traits of the column.
class ColumnPrior {
 public:
  // What one column's own cells say, in the prior's units.
  struct Sight {
    double precision = 0;
    double pull = 0;  // the estimate times that precision
    std::array<double, 2> traits{};
    double weight = 1;  // the chance that the prior is for this column
  };

  ColumnPrior(std::array<double, 2> slopes, double variance)
      : slopes_(slopes), variance_(variance) {}

  double mean(const std::array<double, 2>& traits) const {
    return slopes_[0] * traits[0] + slopes_[1] * traits[1];
  }
  double variance() const { return variance_; }
  // One step of empirical Bayes.
  void learn(const std::vector<Sight>& sights);

 private:
  std::array<double, 2> slopes_;
  double variance_;
};

// An able member may be better at everything, or more like its class and less like the others.
class LoadingPrior : public ColumnPrior {
 public:
  struct Loading {
    double mean = 0;
    double variance = 0;
  };

  LoadingPrior() : ColumnPrior({0.2, 0.2}, 0.1) {}
  // `average` is the column's, over all classes.
  static Sight sight(const ClassSums& sums, const Scale& scale, double average);
  Loading shrink(const ClassSums& sums, const Scale& scale, double average) const;
};

// A class may have about the same chance whatever the task, as guessers do.
class ChancePrior : public ColumnPrior {
 public:
  ChancePrior() : ColumnPrior({0, 0}, 1) {}
  static bool covers(const Scale& scale) { return scale.two_valued && scale.ordered; }
  // It is for the columns that tell classes apart, as this one does with the chance `useful`.
  Sight sight(const ClassSums& sums, const Scale& scale, double useful) const;
  void shrink(ClassFit& fitted, const Scale& scale, double useful) const;
};

}  // namespace banditclust
