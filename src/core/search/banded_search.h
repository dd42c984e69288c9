// The split search, with one ladder for each band of prices. The cheap bands go first and get most
// of the money, but each gets a fixed share, in case only its tasks differ.
#pragma once

#include "core/search/split_search.h"

namespace banditclust {

// Its functions are those of SplitSearch.
class BandedSearch {
 public:
  std::optional<Lead> propose(Batch& batch, const Context& context, const Tuning& tuning,
                              const ExpertSets* sets = nullptr,
                              const std::vector<Index>* only = nullptr);
  void absorb(const Answers& answers) { searches_[band_].absorb(answers); }
  void take_back(const std::array<Tally, 2>& draws) { searches_[band_].take_back(draws); }
  void persist(const Archive& archive, Index experts, Index tasks, Index sets = 0);

 private:
  using Bands = std::vector<Prices::Band>;

  // Those whose turn comes first, first.
  std::vector<Index> queue(const Bands& bands, const Tuning& tuning) const;
  // Is a lead so dear to test that the cheaper bands should first look further?
  bool waits(const Lead& lead, Index band, const Bands& bands, const Tuning& tuning) const;

  std::vector<SplitSearch> searches_{SplitSearch()};
  Index band_ = 0;  // of the last batch or lead
};

}  // namespace banditclust
