// The rounds before the cores are fixed: a screen of the tasks, whose panel the mixture sorts. It
// keeps the tasks that vary, that tell some pair of groups apart, or that the groups leave
// unexplained.
#pragma once

#include <vector>

#include "core/design/rare_cells.h"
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
  // By expert: is it in a group with few members on the panel?
  std::vector<char> scarce_experts() const;
  // Might a group have no member on the panel?
  bool may_miss_a_group() const;
  // On the tasks where the groups so far agree.
  RareCells rare_cells(const Table& table, const Proposal& proposal, const Context& context) const;
  // Takes their experts onto the panel, and their tasks into the next stage.
  void seat(const Batch& cells);
  // Asks only the tasks of the proposal's scores, and the next best.
  void measure(Round& round, double size, const Proposal& proposal, const Context& context);
  // Are some two of the panel's groups slices of one, or does it plainly have a group more?
  std::vector<Finding> check(const Observations& observations, const Context& context) const;
  // Of an expert on the panel.
  Label guess(Index expert) const;

  void persist(const Archive& archive);

 private:
  Data panel_data(const Observations& observations, const std::vector<Index>& tasks) const;
  Index likely_groups() const;
  double full_panel() const;
  bool is_large(Label group) const;
  std::vector<Index> best_tasks(double wanted, const Proposal& proposal, const Table& table,
                                const Context& context) const;

  Index experts_;
  Index tasks_;
  Index fewest_groups_;
  Index most_groups_;
  Screen screen_;
  Selection fit_;
  std::vector<Index> rare_tasks_;  // of this round
};

// The share of the cells in `table` that cannot be asked, or of all that a recorded table lacks.
double closed_share(const Cells& cells, const Table& table);

}  // namespace banditclust
