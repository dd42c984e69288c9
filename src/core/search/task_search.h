// Looks for a task with a wider gap, by comparing labelled experts. It spends no delta.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "core/context.h"
#include "core/random/random_order.h"
#include "core/search/ladder.h"
#include "core/search/lead.h"

namespace banditclust {

// What the task search is to look for.
struct TaskGoal {
  double gap = 0;                          // a task's worth must beat this, to pay for its samples
  double allowance = 0;                    // for all of the task search's cost so far
  double spent = 0;                        // of that
  std::function<bool(Index task)> useful;  // implies an expert of each side to ask
  std::function<Index(Label side, Index task)> expert;  // whom to ask
};

class TaskSearch {
 public:
  // Gives a lead, or fills `batch`, or does neither if more looking is not worth its price.
  std::optional<Lead> propose(Batch& batch, const TaskGoal& goal, const Context& context,
                              const Tuning& tuning);
  void absorb(const Answers& answers);

  void persist(const Archive& archive, Index tasks);

 private:
  struct Arm {
    Index task = 0;
    Tally first;
    Tally second;

    double draws() const { return std::min(first.count, second.count); }
  };
  // The arms as they stand against a goal.
  struct Survey {
    std::vector<Candidate> candidates;
    std::vector<Index> promising;
    std::vector<Index> unseen;
    Lead lead;
    double usable = 0;  // the prices of the arms that are of use to the goal
  };

  Survey survey(const TaskGoal& goal, bool ranked, const Context& context,
                const Tuning& tuning) const;
  void ask(Batch& batch, Index arm, double draws, const TaskGoal& goal);
  // Adds tasks until the ladder is full. Each takes as much of its width as it costs.
  void widen(Batch& batch, double usable, const TaskGoal& goal, const Context& context);

  std::vector<Arm> arms_;
  std::vector<Index> asked_;  // the arm behind each pair of requests
  RandomOrder tasks_;
  double width_ = 0;
};

}  // namespace banditclust
