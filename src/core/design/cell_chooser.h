// Chooses one round's cells from a fitted mixture. Each call adds about `size` to the batch's cost,
// the most useful first, or less if the cells or the caps run out.
#pragma once

#include <vector>

#include "core/design/block.h"
#include "core/design/task_summaries.h"

namespace banditclust {

class CellChooser {
 public:
  CellChooser(Round& round, const Mixture& mixture, const std::vector<TaskSummary>& summaries,
              const Memberships& memberships)
      : round_(round),
        mixture_(mixture),
        summaries_(summaries),
        memberships_(memberships),
        cells_(round.cells()),
        random_(round.random()) {}

  // Every cell that is unread.
  void read_all();

  // Repeats the cells of the experts who have most.
  void deepen(double size);

  // More cells of the tasks that might prove best, on a panel drawn from all groups.
  void try_tasks(double size);

  // The best tasks, for the experts who are least clear and whose log odds are short of `sure`.
  // With `few_rounds` an expert is given more at once, in case its answers go badly.
  // Those before `first_newcomer` give way sooner to the later ones.
  void settle_experts(double size, double sure, bool few_rounds, Index first_newcomer);

 private:
  Queue clearest_first();

  Round& round_;
  const Mixture& mixture_;
  const std::vector<TaskSummary>& summaries_;
  const Memberships& memberships_;
  const Cells& cells_;
  Stream& random_;
};

}  // namespace banditclust
