// Chooses one round's cells for the read-once method. Each call fills the batch with about
// `size` cells that are open and unread, the most useful first, or with fewer if they run out.
#pragma once

#include <vector>

#include "core/methods/table/mixture.h"

namespace banditclust {

class CellChooser {
 public:
  CellChooser(const Table& table, const MixtureFit& fit, const Context& context, Batch& batch)
      : table_(table), fit_(fit), cells_(context.cells), random_(context.random), batch_(batch) {}

  // A block of random experts and random tasks.
  void pilot(double size);

  // More cells of the tasks that might prove best, on a panel drawn from both classes.
  void try_tasks(double size);

  // The best tasks, for the experts whose log odds are nearest zero and short of `sure`.
  void settle_experts(double size, double sure);

  double unread_experts() const;
  bool any_unsure(double sure) const;

 private:
  // All experts in some order, and each one's place in it.
  struct Queue {
    explicit Queue(std::vector<Index> experts);
    std::vector<Index> order;
    std::vector<Index> rank;
  };

  bool fresh(Index expert, Index task) const {
    return !table_.has(expert, task) && cells_.open(expert, task);
  }
  // Asks `task` of the first experts who can take it, until `wanted` have it, counting `asked`.
  void ask_first(Index task, const Queue& queue, double wanted,
                 const std::vector<Index>& asked = {});
  Queue clearest_first();
  std::vector<Index> tasks_by_promise(double optimism);

  const Table& table_;
  const MixtureFit& fit_;
  const Cells& cells_;
  Stream& random_;
  Batch& batch_;
};

}  // namespace banditclust
