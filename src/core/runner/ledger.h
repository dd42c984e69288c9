// The driver's accounts: where the queries went, and how much repeated draws varied.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/archive.h"
#include "core/methods/method.h"

namespace banditclust {

struct Ledger {
  Ledger(Index experts, Index tasks)
      : by_expert(experts), by_task(tasks), squares(tasks), freedom(tasks) {}

  // Books a settled batch, whose answers are on the unit noise scale.
  void book(const Batch& batch, const Answers& answers, Step step) {
    Count spent = 0;
    for (std::size_t entry = 0; entry < batch.size(); ++entry) {
      const auto [expert, task, count] = batch[entry];
      spent += count;
      by_expert[expert] += static_cast<double>(count);
      by_task[task] += static_cast<double>(count);
      squares[task] += answers[entry].squares;
      freedom[task] += static_cast<double>(std::max<Count>(answers[entry].count - 1, 0));
    }
    queries += spent;
    requests += static_cast<Count>(batch.size());
    by_step[static_cast<int>(step)] += static_cast<double>(spent);
    rounds += spent > 0 ? 1 : 0;
  }

  void persist(const Archive& archive) {
    archive.value("queries", queries, kCounts);
    archive.value("rounds", rounds, kCounts);
    archive.fixed("by_step", by_step, kCounts);
    archive.fixed("by_expert", by_expert, kCounts);
    archive.fixed("by_task", by_task, kCounts);
    archive.fixed("squares", squares);
    archive.fixed("freedom", freedom, kCounts);
  }

  Count queries = 0;
  Count rounds = 0;
  Count requests = 0;  // in this process; for bench/speed.R
  std::array<double, kSteps> by_step{};
  std::vector<double> by_expert;
  std::vector<double> by_task;
  std::vector<double> squares;  // by task, within requests
  std::vector<double> freedom;  // their degrees of freedom
};

}  // namespace banditclust
