#include "core/cells.h"

namespace banditclust {

double Cells::listed_cost(const Prices& prices) const {
  if (!prices.vary()) return static_cast<double>(listed());
  double cost = 0;
  for (Index task = 0; task < tasks_; ++task) cost += listed_on(task) * prices[task];
  return cost;
}

Count Cells::listed() const {
  if (!pattern_) return static_cast<Count>(experts_) * tasks_;
  Count listed = 0;
  for (Index task = 0; task < tasks_; ++task) listed += listed_on(task);
  return listed;
}

bool Cells::look_up(Index expert, Index task) const {
  if (pattern_ && pattern_->find(expert, task) == kNone) return false;
  return !dropped(expert) && !std::binary_search(lost_.begin(), lost_.end(), key(expert, task));
}

void Cells::note_losses(const Batch& batch, const Answers& answers) {
  const auto known = static_cast<std::ptrdiff_t>(lost_.size());
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const Request& request = batch[entry];
    if (answers[entry].lost && request.count > 0)
      lost_.push_back(key(request.expert, request.task));
  }
  if (lost_.begin() + known == lost_.end()) return;
  std::sort(lost_.begin() + known, lost_.end());
  std::inplace_merge(lost_.begin(), lost_.begin() + known, lost_.end());
  lost_.erase(std::unique(lost_.begin(), lost_.end()), lost_.end());
}

void Cells::drop(Index expert) {
  if (dropped(expert)) return;
  dropped_.insert(std::upper_bound(dropped_.begin(), dropped_.end(), expert), expert);
}

Batch Cells::lost_cells() const {
  Batch cells;
  for (const std::int64_t key : lost_)
    cells.push_back({static_cast<Index>(key % experts_), static_cast<Index>(key / experts_), 1});
  return cells;
}

void Cells::persist(const Archive& archive, Index stored_experts) {
  archive.list("lost", lost_, kCounts);
  for (std::int64_t& key : lost_) key = key / stored_experts * experts_ + key % stored_experts;
  archive.list("dropped", dropped_, below(experts_));
  archive.require(std::is_sorted(lost_.begin(), lost_.end()), "lost");
  archive.require(std::is_sorted(dropped_.begin(), dropped_.end()), "dropped");
}

}  // namespace banditclust
