// The cells that a method has read, one value each, expert by expert.
#pragma once

#include <vector>

#include "core/archive.h"
#include "core/batch.h"

namespace banditclust {

struct Entry {
  Index task = 0;
  double value = 0;
};
using Row = std::vector<Entry>;  // by ascending task
using Rows = std::vector<Row>;

// What the values read so far say of one task.
struct Profile {
  Tally values;
  double squares = 0;  // sum of squared deviations
  double low = 0;
  double high = 0;
  bool two_valued = true;

  double spread() const;
};

class Table {
 public:
  Table(Index experts, Index tasks) : rows_(experts), tasks_(tasks) {}

  const Rows& rows() const { return rows_; }
  Index tasks() const { return tasks_; }
  bool has(Index expert, Index task) const;

  // Moves a cell's value `share` of the way to `value`. A new cell takes `value` whole.
  void blend(Index expert, Index task, double value, double share = 1);

  std::vector<Profile> profiles() const;
  void persist(const Archive& archive);

 private:
  Rows rows_;
  Index tasks_;
};

}  // namespace banditclust
