#include "core/cells.h"

namespace banditclust {

Cells Cells::of_first(Index experts) const {
  Cells fewer = *this;
  fewer.experts_ = experts;
  fewer.dropped_.erase(std::lower_bound(fewer.dropped_.begin(), fewer.dropped_.end(), experts),
                       fewer.dropped_.end());
  return fewer;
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

void Cells::persist(const Archive& archive) {
  archive.list("lost", lost_, kCounts);
  archive.list("dropped", dropped_, below(experts_));
  archive.require(std::is_sorted(lost_.begin(), lost_.end()), "lost");
  archive.require(std::is_sorted(dropped_.begin(), dropped_.end()), "dropped");
}

}  // namespace banditclust
