// Failed queries, where an NA means that a cell may be asked again.
#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "core/archive.h"
#include "core/batch.h"

namespace banditclust {

class Retries {
 public:
  // A cell is lost once it has given no answer in this many of its rounds in a row.
  static constexpr int kMostFailures = 8;

  // Marks the answers of the cells that this round has lost, among its first `own` entries. A round
  // with no answer at all may be an outage, and begins no cell's count. The run has made `queries`.
  void count_failures(const Batch& batch, Answers& answers, std::size_t own, Count queries);

  // Asks only once of a cell that seems to have gone, so that finding out costs little.
  void spare(Batch& batch) const;

  // For a method that needs whole answers. If some are short, it keeps them, leaves in `batch` what
  // is still owed, and is false. Otherwise `batch` and `answers` are those of the whole proposal.
  bool gather(Batch& batch, Answers& answers);
  // Notes a new proposal for that.
  void expect(const Batch& batch) {
    proposal_ = batch;
    gathered_.assign(batch.size(), {});
  }
  bool is_gathering() const { return !proposal_.empty(); }
  const Batch& proposal() const { return proposal_; }

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  using Cell = std::pair<Index, Index>;  // expert and task

  std::map<Cell, int> failures_;
  Batch proposal_;
  std::vector<Tally> gathered_;
};

}  // namespace banditclust
