// The driver's accounts: where the queries went, what they cost, and how much repeated draws
// varied.
#pragma once

#include <numeric>
#include <vector>

#include "core/archive.h"
#include "core/context.h"

namespace banditclust {

struct Ledger {
  Ledger(Index experts, Index tasks, Index steps)
      : by_step(steps),
        cost_by_step(steps),
        by_expert(experts),
        by_task(tasks),
        squares(tasks),
        freedom(tasks) {}

  void book(const Batch& batch, Step step, const Prices& prices) {
    Count spent = 0;
    for (const auto [expert, task, count] : batch) {
      spent += count;
      by_expert[expert] += static_cast<double>(count);
      by_task[task] += static_cast<double>(count);
    }
    queries += spent;
    by_step[step] += static_cast<double>(spent);
    cost_by_step[step] += prices.vary() ? prices.of(batch) : static_cast<double>(spent);
    rounds += spent > 0 ? 1 : 0;
  }

  double cost() const { return std::accumulate(cost_by_step.begin(), cost_by_step.end(), 0.0); }

  // For answers made of raw values, on the unit noise scale.
  void book_spread(const Batch& batch, const Answers& answers) {
    for (std::size_t entry = 0; entry < batch.size(); ++entry) {
      if (answers[entry].count < 2) continue;
      squares[batch[entry].task] += answers[entry].squares;
      freedom[batch[entry].task] += static_cast<double>(answers[entry].count - 1);
    }
  }

  void persist(const Archive& archive) {
    archive.value("queries", queries, kCounts);
    archive.value("rounds", rounds, kCounts);
    archive.fixed("by_step", by_step, kCounts);
    archive.fixed("cost_by_step", cost_by_step, kCounts);
    archive.fixed("by_expert", archive.by_expert(by_expert), kCounts);
    archive.fixed("by_task", by_task, kCounts);
    archive.fixed("squares", squares);
    archive.fixed("freedom", freedom, kCounts);
  }

  Count queries = 0;
  Count rounds = 0;
  std::vector<double> by_step;
  std::vector<double> cost_by_step;
  std::vector<double> by_expert;
  std::vector<double> by_task;
  std::vector<double> squares;  // by task, within requests
  std::vector<double> freedom;  // their degrees of freedom
};

}  // namespace banditclust
