#include "core/cells.h"

namespace banditclust {
namespace {

using Keys = std::vector<std::int64_t>;  // ascending

bool has(const Keys& keys, std::int64_t key) {
  return std::binary_search(keys.begin(), keys.end(), key);
}

void join(Keys& keys, Keys more) {
  if (more.empty()) return;
  std::sort(more.begin(), more.end());
  const auto added = keys.insert(keys.end(), more.begin(), more.end());
  std::inplace_merge(keys.begin(), added, keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

}  // namespace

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
  return !dropped(expert) && !has(lost_, key(expert, task));
}

bool Cells::absent(Index expert, Index task) const {
  if (pattern_ && expert >= lacked_) return pattern_->find(expert, task) == kNone;
  return has(lost_, key(expert, task)) && !has(given_up_, key(expert, task));
}

void Cells::note_losses(const Batch& batch, const Answers& answers, bool have_failed) {
  Keys lost;
  Keys given_up;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    if (!answers[entry].lost || count == 0) continue;
    lost.push_back(key(expert, task));
    if (have_failed || dropped(expert)) given_up.push_back(lost.back());
  }
  join(lost_, std::move(lost));
  join(given_up_, std::move(given_up));
}

void Cells::reopen_given_up() {
  erase_where(lost_, [this](std::int64_t key) { return has(given_up_, key); });
  given_up_.clear();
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
  for (const auto& [name, keys] : {std::pair("lost", &lost_), std::pair("given_up", &given_up_)}) {
    archive.list(name, *keys, kCounts);
    for (std::int64_t& key : *keys) key = key / stored_experts * experts_ + key % stored_experts;
    archive.require(std::is_sorted(keys->begin(), keys->end()), name);
  }
  archive.require(std::includes(lost_.begin(), lost_.end(), given_up_.begin(), given_up_.end()),
                  "given_up");
  archive.list("dropped", dropped_, below(experts_));
  archive.require(std::is_sorted(dropped_.begin(), dropped_.end()), "dropped");
}

}  // namespace banditclust
