#include "core/methods/table/table.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

template <class SomeRow>
auto place_of(SomeRow& row, Index task) {
  // Whole tasks come in order, and a search would miss the cache at every probe.
  if (row.empty() || row.back().task < task) return row.end();
  return std::lower_bound(row.begin(), row.end(), task,
                          [](const Entry& entry, Index wanted) { return entry.task < wanted; });
}

}  // namespace

double Profile::spread() const { return values.count > 0 ? std::sqrt(squares / values.count) : 0; }

bool Table::has(Index expert, Index task) const {
  const auto found = place_of(rows_[expert], task);
  return found != rows_[expert].end() && found->task == task;
}

void Table::blend(Index expert, Index task, double value, double share) {
  Row& row = rows_[expert];
  const auto found = place_of(row, task);
  if (found != row.end() && found->task == task) {
    found->value += share * (value - found->value);
  } else {
    row.insert(found, {task, value});
  }
}

std::vector<Profile> Table::profiles() const {
  std::vector<Profile> profiles(tasks_);
  for (const Row& row : rows_) {
    for (const auto& [task, value] : row) {
      Profile& profile = profiles[task];
      if (profile.values.count == 0) profile.low = profile.high = profile.values.mean = value;
      if (profile.low < profile.high && value != profile.low && value != profile.high) {
        profile.two_valued = false;
      }
      profile.low = std::min(profile.low, value);
      profile.high = std::max(profile.high, value);
      const double step = value - profile.values.mean;
      profile.values.add(1, value);
      profile.squares += step * (value - profile.values.mean);
    }
  }
  return profiles;
}

void Table::persist(const Archive& archive) {
  struct Stored {
    Index expert = 0;
    Index task = 0;
    double value = 0;
  };
  std::size_t filled = 0;
  for (const Row& row : rows_) filled += row.size();
  std::vector<Stored> cells;
  cells.reserve(filled);
  for (Index expert = 0; expert < size_of(rows_); ++expert) {
    for (const auto& [task, value] : rows_[expert]) cells.push_back({expert, task, value});
  }
  archive.length("expert", cells);
  archive.field("expert", cells, &Stored::expert, below(size_of(rows_)));
  archive.field("task", cells, &Stored::task, below(tasks_));
  archive.field("value", cells, &Stored::value, kFinite);
  if (!archive.reading()) return;
  for (const auto& [expert, task, value] : cells) blend(expert, task, value);
}

}  // namespace banditclust
