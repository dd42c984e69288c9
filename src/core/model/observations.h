// What the mixture method has read: the cells' means, and what single answers and repeats have
// shown of each task.
#pragma once

#include <cmath>
#include <vector>

#include "core/model/options.h"

namespace banditclust {

class Readings {
 public:
  // `categorical` is by task.
  Readings(Index experts, const std::vector<double>& categorical)
      : table_(experts, size_of(categorical)),
        tasks_(categorical.size()),
        choices_(experts),
        categorical_(categorical) {}

  // A categorical cell has only its draws here.
  const Table& table() const { return table_; }
  const Choices& choices() const { return choices_; }
  const std::vector<double>& categorical() const { return categorical_; }
  // A categorical task's answers must come singly.
  void add(Index expert, Index task, double count, double mean);
  // More `groups` lie farther out, and so leave more room before a value counts as an outlier.
  Standardised standardised(Index groups) const;
  // The cells on these scales, which may be another table's.
  Rows rows_on(const std::vector<Scale>& scales) const;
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
  Choices choices_;
  std::vector<double> categorical_;
};

}  // namespace banditclust
