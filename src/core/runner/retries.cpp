#include "core/runner/retries.h"

#include <algorithm>
#include <set>

namespace banditclust {

void Retries::count_failures(const Batch& batch, Answers& answers, std::size_t own, Count queries) {
  // A batch may name a cell many times, and one answer speaks for all.
  std::set<Cell> failed;
  const auto cell = [&batch](std::size_t entry) {
    return Cell{batch[entry].expert, batch[entry].task};
  };
  for (std::size_t entry = 0; entry < own; ++entry) {
    if (batch[entry].count > 0 && answers[entry].count == 0) failed.insert(cell(entry));
  }
  bool silent = true;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    if (answers[entry].count == 0) continue;
    silent = false;
    failed.erase(cell(entry));
    failures_.erase(cell(entry));
  }
  // With no control to ask, only their small number tells dead cells from a service that is down.
  constexpr Count kFew = 5;  // other queries for each failing cell
  const bool may_be_outage =
      silent && (own < batch.size() || (kFew + kMostFailures) * size_of(failures_) > queries);
  std::set<Cell> lost;
  for (const Cell& one : failed) {
    // In a silent round, only a cell that has failed beside others' answers goes on counting.
    if (silent && failures_.count(one) == 0) continue;
    int& failures = failures_[one];
    failures = std::min(failures + 1, may_be_outage ? kMostFailures - 1 : kMostFailures);
    if (failures < kMostFailures) continue;
    failures_.erase(one);
    lost.insert(one);
  }
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    if (lost.count(cell(entry)) > 0) answers[entry].lost = true;
  }
}

void Retries::spare(Batch& batch) const {
  constexpr int kSuspect = 2;
  for (Request& request : batch) {
    const auto found = failures_.find({request.expert, request.task});
    if (found != failures_.end() && found->second >= kSuspect)
      request.count = std::min<Count>(request.count, 1);
  }
}

bool Retries::gather(Batch& batch, Answers& answers) {
  bool whole = true;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    gathered_[entry].add(answers[entry]);
    const auto owed = proposal_[entry].count - static_cast<Count>(gathered_[entry].count);
    batch[entry].count = answers[entry].lost ? 0 : owed;
    whole = whole && batch[entry].count == 0;
  }
  if (!whole) return false;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [count, mean, squares] = gathered_[entry];
    const bool lost = static_cast<Count>(count) < proposal_[entry].count;
    answers[entry] = lost ? Answer{0, 0, 0, true} : Answer{proposal_[entry].count, mean, squares};
  }
  batch = std::exchange(proposal_, {});
  gathered_.clear();
  return true;
}

void Retries::persist(const Archive& archive, Index experts, Index tasks) {
  // A request's count stands for the cell's failures.
  Batch failing;
  for (const auto& [cell, failures] : failures_)
    failing.push_back({cell.first, cell.second, failures});
  archive.scope("failures").requests(failing, experts, tasks, {1, kMostFailures - 1});
  for (const auto& [expert, task, failures] : failing)
    failures_[{expert, task}] = static_cast<int>(failures);

  archive.scope("proposal").requests(proposal_, experts, tasks);
  gathered_.resize(proposal_.size());
  archive.scope("gathered").tallies(gathered_);
  for (std::size_t entry = 0; entry < proposal_.size(); ++entry) {
    archive.require(gathered_[entry].count <= static_cast<double>(proposal_[entry].count),
                    "gathered");
  }
}

}  // namespace banditclust
