// The rounds before the cores are fixed. Each asks fewer tasks of a larger panel, and the mixture
// sorts that panel. The tasks kept are those that vary, that tell some pair of groups apart, or
// that the groups leave unexplained.
#pragma once

#include <vector>

#include "core/methods/batched/draft.h"
#include "core/methods/mixture/ensemble.h"
#include "core/model/observations.h"

namespace banditclust {

class Explorer {
 public:
  struct Stage {
    double size = 0;      // in cost
    double left = 1;      // the stages that are still to come, with this one; zero past the plan
    bool narrows = true;  // has enough been spent to leave tasks out?
  };

  explicit Explorer(const Problem& problem);

  // Fits the mixture to the panel.
  void learn(const Readings& readings, const Context& context);
  // The centres may be taken from a `part` of the table only.
  Draft draft(const Table& table, const Context& context, const Table* part = nullptr) const;
  // `room` is for further queries of each expert.
  void screen(Batch& batch, const Stage& stage, const Draft& draft, const Table& table,
              std::vector<double> room, const Context& context);
  // Asks only the tasks of the draft's scores, and the next best.
  void measure(Batch& batch, double size, const Draft& draft, const Table& table,
               std::vector<double> room, const Context& context);
  // Of an expert on the panel.
  Label guess(Index expert) const;

  void persist(const Archive& archive);

 private:
  Index likely_groups() const;
  double full_panel() const;
  std::vector<Index> best_tasks(double wanted, const Draft& draft, const Table& table,
                                const Context& context) const;
  void enlarge_panel(double wanted, double queries, const std::vector<double>& room,
                     const Context& context);
  void ask(Batch& batch, const std::vector<Index>& tasks, double size, const Table& table,
           std::vector<double>& room, const Context& context) const;

  Index experts_;
  Index tasks_;
  Index fewest_groups_;
  Index most_groups_;
  std::vector<Index> panel_;
  std::vector<Index> focus_;  // the tasks of the latest stage
  Ensemble fits_;
};

// The share of the cells in `table` that cannot be asked, or of all that a recorded table lacks.
double closed_share(const Cells& cells, const Table& table);

}  // namespace banditclust
