// Disjoint sets of experts who are thought to be alike. The split search compares within them.
#pragma once

#include <utility>
#include <vector>

#include "core/context.h"

namespace banditclust {

class ExpertSets {
 public:
  ExpertSets() = default;
  ExpertSets(Index experts, Index sets)
      : set_of_(experts, kUndecided), entered_(sets), sizes_(sets) {}

  Index count() const { return size_of(entered_); }
  Index size(Label set) const { return sizes_[set]; }
  Label set_of(Index expert) const { return set_of_[expert]; }
  // All who ever entered a set, in order. It only grows, so a search can keep its place in it.
  const std::vector<Index>& entered(Label set) const { return entered_[set]; }

  void add_set() {
    entered_.emplace_back();
    sizes_.push_back(0);
  }
  // kUndecided takes the expert out.
  void move(Index expert, Label set) {
    const Label before = std::exchange(set_of_[expert], set);
    if (before == set) return;
    if (before != kUndecided) --sizes_[before];
    if (set == kUndecided) return;
    entered_[set].push_back(expert);
    ++sizes_[set];
  }

  void persist(const Archive& archive, Index experts, Index sets) {
    set_of_.resize(experts, kUndecided);
    entered_.resize(sets);
    archive.fixed("of", archive.by_expert(set_of_), none_or_below(sets));
    for (Label set = 0; set < sets; ++set)
      archive.list(std::to_string(set), entered_[set], below(experts));
    sizes_.assign(sets, 0);
    for (const Label set : set_of_) {
      if (set != kUndecided) ++sizes_[set];
    }
  }

 private:
  std::vector<Label> set_of_;
  std::vector<std::vector<Index>> entered_;
  std::vector<Index> sizes_;
};

}  // namespace banditclust
