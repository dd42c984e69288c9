#include "core/runner/retries.h"

#include <utility>

namespace banditclust {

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
  archive.scope("proposal").requests(proposal_, experts, tasks);
  gathered_.resize(proposal_.size());
  archive.scope("gathered").tallies(gathered_);
  for (std::size_t entry = 0; entry < proposal_.size(); ++entry) {
    archive.require(gathered_[entry].count <= static_cast<double>(proposal_[entry].count),
                    "gathered");
  }
}

}  // namespace banditclust
