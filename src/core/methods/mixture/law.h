// The mixture's law of answers, in standard scores. An expert has a class and, within it, a
// standard normal ability. Given both, its cells are independent: Gaussian about a line in the
// ability or, on a two-valued column, Bernoulli with log odds on such a line. The Gaussian cells of
// a row share a random scale, which gives them Student's tails.
#pragma once

#include <algorithm>
#include <vector>

#include "core/model/columns.h"
#include "core/model/memberships.h"

namespace banditclust {

// One class on one column.
struct ClassFit {
  double mean = 0;
  double variance = 1;  // of one answer, given the ability
  double doubt = 0;     // the variance of `mean`, as a share of that
  double loading = 0;   // how far the mean rises with a unit of ability

  double whole_variance() const { return variance + loading * loading; }
};

// The chance of a two-valued column's higher value, for a class with this mean.
double chance_of_high(const Scale& scale, double mean);

// A ClassFit, in the form in which densities are quickest.
class CellLaw {
 public:
  CellLaw() = default;
  CellLaw(const Scale& scale, const ClassFit& fitted);

  // At an ability of zero, and up to a term that is the same for every class.
  double log_density(const Entry& cell) const;

 private:
  friend class RowLaw;
  double highs(const Entry& cell) const { return std::clamp(origin_ + unit_ * cell.value, 0., 1.); }
  // Repeats cannot outweigh the doubt about the class's own chance.
  double trials(const Entry& cell) const {
    return cell.weight * (1 + doubt_) / (1 + cell.weight * doubt_);
  }

  double centre_ = 0;  // at an ability of zero: the mean, or the chance of the higher value
  double slope_ = 0;   // of that mean, or of the log odds
  double variance_ = 1;
  double doubt_ = 0;
  double origin_ = 0;  // with `unit_`, takes a standard score to a share of higher values
  double unit_ = 0;    // zero for a Gaussian column
};

// A class's laws on all columns.
class RowLaw {
 public:
  // `freedom` is that of Student's law. With much less, Gaussian tables lose accuracy.
  explicit RowLaw(Index columns, double freedom = 24) : cells_(columns), freedom_(freedom) {}
  CellLaw& operator[](Index column) { return cells_[column]; }

  // Integrates the ability out, by Laplace's method. Below `negligible`, the result is rough.
  Explanation explain(const Row& row, double negligible = -HUGE_VAL) const;

 private:
  // The log density at some ability, with its slope and its curvature there.
  struct Parabola {
    double value = 0;
    double slope = 0;
    double curvature = 0;
  };
  Parabola two_valued_gain(const Row& row, double ability) const;

  std::vector<CellLaw> cells_;
  double freedom_;
};

}  // namespace banditclust
