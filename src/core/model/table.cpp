#include "core/model/table.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

template <class SomeRow>
auto place_of(SomeRow& row, Index task) {
  // Whole tasks come in order, and a search would miss the cache at every probe.
  if (row.empty() || row.back().task < task) return row.end();
  // In a row with no gaps, a task is at its own place.
  if (task < size_of(row) && row[task].task == task) return row.begin() + task;
  return std::lower_bound(row.begin(), row.end(), task,
                          [](const Entry& entry, Index wanted) { return entry.task < wanted; });
}

}  // namespace

const Entry* find_cell(const Row& row, Index task) {
  const auto found = place_of(row, task);
  return found != row.end() && found->task == task ? &*found : nullptr;
}

double count_cells(const Rows& rows) {
  std::size_t cells = 0;
  for (const Row& row : rows) cells += row.size();
  return static_cast<double>(cells);
}

double Table::draws(Index expert, Index task) const {
  const Entry* cell = find_cell(rows_[expert], task);
  return cell != nullptr ? cell->weight : 0;
}

std::optional<double> Table::add(Index expert, Index task, double count, double mean) {
  Row& row = rows_[expert];
  const auto found = place_of(row, task);
  if (found == row.end() || found->task != task) {
    row.insert(found, {task, static_cast<float>(count), mean});
    return std::nullopt;
  }
  Tally cell{found->weight, found->value};
  cell.add(count, mean);
  *found = {task, static_cast<float>(cell.count), cell.mean};
  return cell.squares;
}

void Table::count_in(const std::vector<double>& bundles) {
  for (Row& row : rows_) {
    for (Entry& cell : row)
      cell.weight = static_cast<float>(std::max(1.0, cell.weight / bundles[cell.task]));
  }
}

std::vector<Index> Table::experts_read() const {
  std::vector<Index> experts;
  for (Index expert = 0; expert < size_of(rows_); ++expert) {
    if (!rows_[expert].empty()) experts.push_back(expert);
  }
  return experts;
}

std::vector<Tally> Table::columns() const {
  // Each column is summed about its first value, so that a large baseline costs no precision.
  std::vector<Tally> columns(tasks_);
  std::vector<double> firsts(tasks_);
  for (const Row& row : rows_) {
    for (const auto& [task, weight, value] : row) {
      Tally& sums = columns[task];
      if (sums.count++ == 0) firsts[task] = value;
      sums.mean += value - firsts[task];
      sums.squares += (value - firsts[task]) * (value - firsts[task]);
    }
  }
  for (Index task = 0; task < tasks_; ++task) {
    const auto [count, sum, squares] = columns[task];
    if (count > 0)
      columns[task] = {count, firsts[task] + sum / count,
                       std::max(0.0, squares - sum * sum / count)};
  }
  return columns;
}

Frame Table::group_means(Index groups, const std::function<double(Index, Label)>& share) const {
  constexpr double kLeastCells = 0.5;
  Frame frame{{{"cells", {}}, {"mean", {}}, {"sd", {}}}, {{"task", {}}, {"label", {}}}};
  for (Label label = 0; label < groups; ++label) {
    std::vector<Tally> means(tasks_);
    for (Index expert = 0; expert < size_of(rows_); ++expert) {
      const double part = share(expert, label);
      if (!(part > 0)) continue;
      for (const Entry& entry : rows_[expert]) means[entry.task].add(part, entry.value);
    }
    for (Index task = 0; task < tasks_; ++task) {
      if (means[task].count < kLeastCells) continue;
      frame.add_row({{"task", task}, {"label", label}}, {{"cells", means[task].count},
                                                         {"mean", means[task].mean},
                                                         {"sd", spread_of(means[task])}});
    }
  }
  return frame;
}

void persist_rows(const Archive& archive, Rows& rows, Index tasks, Range weights) {
  struct Stored {
    Index expert = 0;
    Index task = 0;
    double draws = 0;
    double value = 0;
  };
  std::vector<Stored> cells;
  cells.reserve(static_cast<std::size_t>(count_cells(rows)));
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    for (const auto& [task, draws, value] : rows[expert])
      cells.push_back({expert, task, draws, value});
  }
  archive.length("expert", cells);
  archive.field("expert", cells, &Stored::expert, below(size_of(rows)));
  archive.field("task", cells, &Stored::task, below(tasks));
  archive.field("draws", cells, &Stored::draws, weights);
  archive.field("value", cells, &Stored::value, kFinite);
  if (!archive.reading()) return;
  for (const auto& [expert, task, draws, value] : cells) {
    archive.require(find_cell(rows[expert], task) == nullptr, "task");
    rows[expert].insert(place_of(rows[expert], task), {task, static_cast<float>(draws), value});
  }
}

}  // namespace banditclust
