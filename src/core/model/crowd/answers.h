// A crowd's answers, item by item. Workers, items and options are places.
#pragma once

#include <vector>

#include "core/archive.h"

namespace banditclust {

class CrowdAnswers {
 public:
  struct Vote {
    Index worker = 0;
    Index option = 0;
    // A worker's repeats are not independent, so its answers to one item share a weight of 1.
    double weight = 1;
  };
  struct Given {
    Index item = 0;
    Vote vote;
  };

  // `gold` has each item's true option, or none.
  CrowdAnswers(const std::vector<Given>& answers, Index workers, Index options,
               std::vector<Index> gold);

  Index workers() const { return workers_; }
  Index items() const { return size_of(gold_); }
  Index options() const { return options_; }
  Index gold(Index item) const { return gold_[item]; }
  // By ascending worker.
  Span<const Vote> of(Index item) const {
    return {votes_.data() + starts_[item], starts_[item + 1] - starts_[item]};
  }

 private:
  // Of one item. A worker has one for each option that it gave.
  void add_votes(std::vector<Vote> given);

  Index workers_;
  Index options_;
  std::vector<Index> gold_;
  std::vector<std::size_t> starts_;
  std::vector<Vote> votes_;
};

}  // namespace banditclust
