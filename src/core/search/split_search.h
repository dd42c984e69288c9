// Looks for a cell that stands out from the rest of its column: a task's cells, over all experts or
// within one set of them. It spends no delta.
#pragma once

#include <optional>
#include <vector>

#include "core/context.h"
#include "core/random/random_order.h"
#include "core/search/expert_sets.h"
#include "core/search/ladder.h"
#include "core/search/lead.h"

namespace banditclust {

class SplitSearch {
 public:
  // `unit` is the draws with which a cell begins.
  explicit SplitSearch(double unit = 1) : unit_(unit) {}

  // Gives a lead, or fills `batch`, or does neither if no two experts of a set share an open task.
  // Without `sets`, all experts are one. They may gain and lose members between calls. It looks
  // at all tasks, or at `only` these.
  std::optional<Lead> propose(Batch& batch, const Context& context, const Tuning& tuning,
                              const ExpertSets* sets = nullptr,
                              const std::vector<Index>* only = nullptr);
  void absorb(const Answers& answers);

  // Takes over further draws of the last lead's two experts, after its test has failed.
  void take_back(const std::array<Tally, 2>& draws);

  // In proportion to its queries so far.
  double effort() const;

  // `sets` is their number, or zero.
  void persist(const Archive& archive, Index experts, Index tasks, Index sets = 0);

 private:
  struct Column {
    Index task = 0;
    RandomOrder experts;
    Label set = kUndecided;
    Index shuffled = 0;  // how many experts it had at first; later ones follow those
  };
  struct Cell {
    Index column = 0;
    Index expert = 0;
    Tally draws;
  };
  // A column's total, and its cells with the lowest and highest z-scores.
  struct Summary {
    Tally total;
    Index lowest = kNone;
    Index highest = kNone;
  };

  std::vector<Summary> score(const Context& context, const ExpertSets* sets, std::vector<double>& z,
                             std::vector<Index>& unanswered);
  Lead lead_from(Index cell, const Summary& column, double z);
  void ask_again(Batch& batch, const std::vector<Index>& promoted,
                 const std::vector<Summary>& summaries, const std::vector<double>& z,
                 const Tuning& tuning);
  void ask(Batch& batch, Index cell, double draws);
  void widen(Batch& batch, const Context& context, const Tuning& tuning, const ExpertSets* sets,
             const std::vector<Index>* only);
  // Each is false once there is no column left to add.
  bool add_column(const Context& context, const std::vector<Index>* only);
  bool add_column(const Context& context, const ExpertSets& sets, const std::vector<Index>* only);
  bool add_cells(Batch& batch, Index column, Index wanted, const Context& context,
                 const ExpertSets* sets);
  void next_epoch(const Cells& cells);

  std::vector<Column> columns_;
  std::vector<Cell> cells_;
  std::vector<Index> asked_;  // the cell behind each request
  std::array<Index, 2> lead_cells_{kNone, kNone};
  RandomOrder tasks_;
  std::vector<RandomOrder> tasks_by_set_;
  Index revisit_ = 0;  // the next column to lengthen, once every task has one
  double width_ = 0;
  Count epoch_ = 0;
  double unit_;  // draws on the lowest rung
};

}  // namespace banditclust
