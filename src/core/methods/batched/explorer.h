// The rounds before the cores are fixed: a screen of the tasks, whose panel the mixture sorts. It
// keeps the tasks that vary, that tell some pair of groups apart, or that the groups leave
// unexplained.
#pragma once

#include <vector>

#include "core/design/screen.h"
#include "core/methods/batched/proposal.h"
#include "core/model/observations.h"
#include "core/model/selection.h"
#include "core/problem.h"

namespace banditclust {

class Explorer {
 public:
  explicit Explorer(const Problem& problem);

  // Fits the mixture to the panel.
  void learn(const Observations& observations, const Context& context);
  Proposal proposal(const Table& table, const Context& context) const;
  // So many stages are `left`, with this one, or none past the plan.
  void screen(Round& round, double size, double left, const Proposal& proposal,
              const Context& context);
  // Asks only the tasks of the proposal's scores, and the next best.
  void measure(Round& round, double size, const Proposal& proposal, const Context& context);
  // Of an expert on the panel.
  Label guess(Index expert) const;

  void persist(const Archive& archive);

 private:
  Index likely_groups() const;
  double full_panel() const;
  std::vector<Index> best_tasks(double wanted, const Proposal& proposal, const Table& table,
                                const Context& context) const;

  Index experts_;
  Index tasks_;
  Index fewest_groups_;
  Index most_groups_;
  Screen screen_;
  Selection fit_;
};

// The share of the cells in `table` that cannot be asked, or of all that a recorded table lacks.
double closed_share(const Cells& cells, const Table& table);

}  // namespace banditclust
