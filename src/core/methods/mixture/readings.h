// What the mixture method has read: the cells' means, and what single answers and repeats have
// shown of each task.
#pragma once

#include <cmath>
#include <vector>

#include "core/methods/table/table.h"

namespace banditclust {

// How a task's answers become standard scores.
struct Scale {
  double cells = 0;
  double centre = 0;
  double spread = 0;  // of one answer; zero if the task is constant
  bool two_valued = false;
  double low = 0;  // a two-valued task's values; for any other, where outliers are pulled in to
  double high = 0;
  double noise = 0;  // the variance of a cell's repeats, in standard scores
};

// The cells of the tasks that vary, in standard scores.
struct Standardised {
  Rows rows;
  std::vector<Scale> scales;
};

class Readings {
 public:
  Readings(Index experts, Index tasks) : table_(experts, tasks), tasks_(tasks) {}

  const Table& table() const { return table_; }
  void add(Index expert, Index task, double count, double mean);
  // More `groups` lie farther out, and so leave more room before a value counts as an outlier.
  Standardised standardised(Index groups) const;
  void persist(const Archive& archive);

 private:
  struct Seen {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    bool graded = false;  // has it shown more than two values?
    double squares = 0;   // within cells
    double freedom = 0;

    void note(double answer);
  };

  Table table_;
  std::vector<Seen> tasks_;
};

}  // namespace banditclust
