// The split search, beside two that follow hints. One looks only at the tasks that earlier answers
// suggest, and one only at experts with different names. Each has a head start and then a fixed
// share of the cost, so bad advice costs little.
#pragma once

#include "core/search/banded_search.h"

namespace banditclust {

// Its functions are those of SplitSearch.
class GuidedSearch {
 public:
  std::optional<Lead> propose(Batch& batch, const Context& context, const Tuning& tuning,
                              const ExpertSets* sets = nullptr);
  void absorb(const Answers& answers) { last().absorb(answers); }
  void take_back(const std::array<Tally, 2>& draws);
  // The last lead has proved true, and the sets have changed.
  void confirm();
  void persist(const Archive& archive, Index experts, Index tasks, Index sets = 0);

 private:
  struct Guide {
    BandedSearch search;
    bool used = false;
    bool guiding = false;  // was the last batch or lead its own?
    double debt = 0;       // what it has spent beyond its share

    void persist(const Archive& archive, Index experts, Index tasks, Index sets);
  };

  BandedSearch& last();

  BandedSearch blind_;
  Guide by_task_;
  Guide by_name_;
};

}  // namespace banditclust
