// The cells that a method has read, one mean each, expert by expert.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "core/context.h"
#include "core/outcome.h"

namespace banditclust {

struct Entry {
  Index task = 0;
  float weight = 1;  // the draws behind `value`, or what they are worth
  double value = 0;
};
using Row = std::vector<Entry>;  // by ascending task
using Rows = std::vector<Row>;

// Null if the row lacks the task.
const Entry* find_cell(const Row& row, Index task);

double count_cells(const Rows& rows);

// `weights` are those that a stored cell may have.
void persist_rows(const Archive& archive, Rows& rows, Index tasks, Range weights);

// The standard deviation of a tally's values.
inline double spread_of(const Tally& values) {
  return values.count > 0 ? std::sqrt(values.squares / values.count) : 0;
}

inline Index place_of_most(const std::vector<double>& values) {
  return static_cast<Index>(std::max_element(values.begin(), values.end()) - values.begin());
}

// Places from the highest score down, with ties in random order.
inline std::vector<Index> best_first(const std::vector<double>& scores, Stream& random) {
  return Prices().best_first(scores, random);
}

class Table {
 public:
  Table(Index experts, Index tasks) : rows_(experts), tasks_(tasks) {}

  const Rows& rows() const { return rows_; }
  Index tasks() const { return tasks_; }
  double draws(Index expert, Index task) const;

  // Adds the mean of `count` more draws. Returns how far it lies from the cell's earlier mean, as a
  // square that estimates a draw's variance, or nothing if the cell is new.
  std::optional<double> add(Index expert, Index task, double count, double mean);

  // Counts each task's draws in bundles of these sizes, with at least one in a cell.
  void count_in(const std::vector<double>& bundles);

  // Those who have a cell, ascending.
  std::vector<Index> experts_read() const;
  // Each task's cells, as one observation each.
  std::vector<Tally> columns() const;

  // Each group's mean on each task that its members have answered. `share(expert, label)` is how
  // far an expert counts toward a group.
  Frame group_means(Index groups, const std::function<double(Index, Label)>& share) const;

  void persist(const Archive& archive) { persist_rows(archive, rows_, tasks_, {1, kCounts.high}); }

 private:
  Rows rows_;
  Index tasks_;
};

}  // namespace banditclust
