// Picks the task that best tells apart the groups that an expert may be in.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/design/round.h"
#include "core/design/task_summaries.h"

namespace banditclust {

class TaskPicker {
 public:
  // The tasks, by how well they tell two groups apart for their price.
  struct Ranking {
    std::vector<double> divergence;
    std::vector<double> fall;  // of the bound on a wrong label, through one answer
    std::vector<Index> order;
  };
  // Two groups that an expert may be in.
  struct Pair {
    const Ranking* tasks = nullptr;
    double odds = 0;   // against their being the two likeliest, once the batch is answered
    Index open = 0;    // no task before this place in the order may be asked
    Index unread = 0;  // and none before this one is unread
  };
  using Pairs = std::vector<Pair>;

  // It counts on this share of the log odds that an answer is expected to add.
  TaskPicker(const Round& round, const Mixture& mixture, const std::vector<TaskSummary>& summaries,
             double progress);

  Pairs pairs(const double* log_chances);
  // The log odds between the expert's two likeliest groups.
  static double margin(const Pairs& pairs);

  // No cell is asked again of an expert whose group is certain.
  std::optional<Index> pick(Index expert, Pairs& pairs) const;
  // Expects what `count` more draws of a cell that `had` some will show.
  void expect(Pairs& pairs, Index task, double had, double count) const;

 private:
  const Ranking& ranking(Label one, Label other);
  double added_worth(Index task, double had, double count) const;
  std::vector<Index> shortlist(Index expert, Pair& pair, Index unread_wanted) const;

  const Round& round_;
  const Mixture& mixture_;
  const std::vector<TaskSummary>& summaries_;
  double progress_;
  std::map<std::pair<Label, Label>, Ranking> rankings_;
  std::vector<std::vector<Index>> listed_;  // each expert's tasks, if the table is sparse
};

}  // namespace banditclust
