// Chooses one round's cells for the mixture method. Each call adds about `size` to the
// batch's cost, the most useful first, or less if the cells or the caps run out.
#pragma once

#include <vector>

#include "core/design/round.h"
#include "core/methods/mixture/mixture_fit.h"

namespace banditclust {

class CellChooser {
 public:
  CellChooser(Round& round, const MixtureFit& fit, const Memberships& memberships, Stream& random)
      : round_(round),
        fit_(fit),
        memberships_(memberships),
        cells_(round.cells()),
        random_(random) {}

  // A block of random experts and at most `most_tasks` random tasks, or of all the experts.
  void pilot(double size, double most_tasks, bool everyone);

  // Every cell that is unread.
  void read_all();

  // Repeats the cells of the experts who have most.
  void deepen(double size);

  // More cells of the tasks that might prove best, on a panel drawn from all classes.
  void try_tasks(double size);

  // The best tasks, for the experts who are least clear and whose log odds are short of `sure`.
  // With `few_rounds` an expert is given more at once, in case its answers go badly.
  // Those before `first_newcomer` give way to the later ones sooner.
  void settle_experts(double size, double sure, bool few_rounds, Index first_newcomer);

 private:
  // All experts in some order, and each one's place in it.
  struct Queue {
    explicit Queue(std::vector<Index> experts);
    std::vector<Index> order;
    std::vector<Index> rank;
  };

  // Asks `task` of the first `wanted` experts who have not had it.
  void ask_first(Index task, const Queue& queue, double wanted);
  Queue clearest_first();

  Round& round_;
  const MixtureFit& fit_;
  const Memberships& memberships_;
  const Cells& cells_;
  Stream& random_;
};

}  // namespace banditclust
