// The split search, beside a second one that looks only at the tasks that earlier answers suggest.
// That one has a head start and then a fixed share of the cost, so bad advice costs little.
#pragma once

#include "core/search/banded_search.h"

namespace banditclust {

// Its functions are those of SplitSearch.
class GuidedSearch {
 public:
  std::optional<Lead> propose(Batch& batch, const Context& context, const Tuning& tuning,
                              const ExpertSets* sets = nullptr);
  void absorb(const Answers& answers) { (guiding_ ? guided_ : blind_).absorb(answers); }
  void take_back(const std::array<Tally, 2>& draws);
  // The last lead has proved true. If it was the guide's, that earns another head start.
  void confirm() {
    if (guiding_) debt_ = 0;
  }
  void persist(const Archive& archive, Index experts, Index tasks, Index sets = 0);

 private:
  BandedSearch blind_;
  BandedSearch guided_;
  bool used_ = false;
  bool guiding_ = false;  // was the last batch or lead the guided search's?
  double debt_ = 0;       // what it has spent beyond its share
};

}  // namespace banditclust
