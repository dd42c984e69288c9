// Narrows many tasks down to a few, by successive halving: each stage asks fewer tasks, and
// more of a panel of experts.
#pragma once

#include <vector>

#include "core/design/block.h"
#include "core/design/shortlist.h"

namespace banditclust {

// Among many experts a rare group is likelier, and a larger panel costs little beside the trials.
double full_panel(double experts, double groups);

class Screen {
 public:
  const std::vector<Index>& panel() const { return panel_; }
  // Those of the latest stage, the best first.
  const std::vector<Index>& tasks() const { return tasks_; }
  // Takes the experts of these cells onto the panel, and their tasks into the next stage.
  void seat(const Batch& cells);

  // Asks the next stage of a screen of so many `queries` in all, which keeps the tasks whose
  // answers vary most in their `units`. It asks nothing if the stages are over, or the tasks are
  // too few to be worth a screen. Gives the number of stages that are left after this one.
  double narrow_by_variance(Round& round, double queries, const std::vector<double>& units);
  // Spends `cost` on a stage that keeps the tasks that vary, that tell some pair of the `means`
  // apart, or that those leave unexplained. It plans for so many `groups`. So many stages are
  // `left`, with this one, or none past the plan.
  void narrow_by_gaps(Round& round, double cost, double left, const GroupMeans& means,
                      double groups);
  // Spends `cost` on these tasks alone. They then lead those of the latest stage.
  void dwell(Round& round, double cost, Shortlist tasks, double groups);

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  // The next stage on the way from the `first` block to the `last`, which is the `left`-th from
  // now.
  Block next(Block first, Block last, double left) const;
  std::vector<Index> best_tasks(double wanted, const GroupMeans& means, const Round& round) const;
  void enlarge_panel(const Round& round, double wanted, double queries);
  // Spends `size` on the `tasks`, with at least so many `experts` on the panel. A cell gets a
  // multiple of `unit` draws.
  void ask(Round& round, const std::vector<Index>& tasks, double experts, double size, double unit);

  std::vector<Index> panel_;
  std::vector<Index> tasks_;
  std::vector<Index> seated_tasks_;  // in this round
};

}  // namespace banditclust
