// Narrows many tasks down to a few, by successive halving: each stage asks fewer tasks of a larger
// panel of experts.
#pragma once

#include <vector>

#include "core/design/round.h"

namespace banditclust {

// A screen's first stage gives each task so many cells, the fewest that show whether it varies.
constexpr double kFirstCells = 3;

class Screen {
 public:
  struct Block {
    double tasks = 0;
    double experts = 0;
  };

  const std::vector<Index>& panel() const { return panel_; }
  // Those of the latest stage, the best first.
  const std::vector<Index>& tasks() const { return tasks_; }
  void seat(Index expert) {
    if (std::count(panel_.begin(), panel_.end(), expert) == 0) panel_.push_back(expert);
  }
  void keep(std::vector<Index> tasks) { tasks_ = std::move(tasks); }

  // The next stage on the way from the `first` block to the `last`, which is the `left`-th from
  // now.
  Block next(Block first, Block last, double left) const;
  // Spends `size` on the `tasks`, with at least so many `experts` on the panel. A cell gets a
  // multiple of `unit` draws.
  void ask(Round& round, const std::vector<Index>& tasks, double experts, double size, double unit);

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  void enlarge_panel(const Round& round, double wanted, double queries);

  std::vector<Index> panel_;
  std::vector<Index> tasks_;
};

// How much each task's cells vary, in squared `units`. Few cells are shrunk toward the usual.
std::vector<double> relative_variances(const Table& table, const std::vector<double>& units);

}  // namespace banditclust
