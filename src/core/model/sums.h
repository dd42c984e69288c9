// All that a fit's coefficients need of the cells. On each column a group's members give a weighted
// regression of their responses on its terms, which are 1 and their factors.
#pragma once

#include <vector>

#include "core/model/members.h"

namespace banditclust {

// By expert: has its row one answer on each graded column?
std::vector<char> full_rows(const Data& data);

class Sums {
 public:
  // Those of one group on one column.
  struct Regression {
    double members() const { return sums[0]; }
    double squares() const { return sums[1]; }  // of the responses
    double pull(Index term) const { return sums[2 + term]; }
    double product(Index one, Index other) const {
      const auto [low, high] = std::minmax(one, other);
      return sums[2 + terms + high * (high + 1) / 2 + low];
    }

    const double* sums;
    Index terms;
  };

  // A fit's cells as they now stand.
  struct Source {
    const Data& data;
    const std::vector<char>& is_full;           // by expert
    const std::vector<std::vector<Law>>& laws;  // by group, then column
    const Slices& slices;
    const StandardFactors& standard;
  };

  void add_up(const Source& source, Index factors, const Poll& poll);
  Regression on(Index column, Label label) const { return {&sums_[place(column, label)], terms_}; }

 private:
  static constexpr Index width(Index terms) { return 2 + terms + terms * (terms + 1) / 2; }
  std::size_t place(Index column, Label label) const {
    return (static_cast<std::size_t>(label) * columns_ + column) * width(terms_);
  }
  // Those of the groups from `first` up to `end`.
  template <Index Terms>
  void add_members(const Source& source, Label first, Label end);

  Index terms_ = 1;
  Index columns_ = 0;
  std::vector<double> sums_;
};

}  // namespace banditclust
