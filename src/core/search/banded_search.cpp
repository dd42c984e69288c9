#include "core/search/banded_search.h"

#include <algorithm>
#include <numeric>

namespace banditclust {

std::vector<Index> BandedSearch::queue(const Bands& bands, const Tuning& tuning) const {
  std::vector<double> shares;
  for (const auto& [tasks, price] : bands)
    shares.push_back(std::sqrt(size_of(tasks)) / std::pow(price, tuning.band_thrift));
  const double others = std::accumulate(shares.begin(), shares.end() - 1, 0.0);
  shares.back() = std::max(shares.back(), tuning.dearest_share * others);
  std::vector<double> turns;
  for (Index band = 0; band < size_of(bands); ++band) {
    const double price = bands[band].price / bands[0].price;
    turns.push_back((searches_[band].effort() * price + tuning.band_delay * (price - 1)) /
                    shares[band]);
  }
  std::vector<Index> queue(bands.size());
  std::iota(queue.begin(), queue.end(), 0);
  std::stable_sort(queue.begin(), queue.end(),
                   [&turns](Index one, Index other) { return turns[one] < turns[other]; });
  return queue;
}

bool BandedSearch::waits(const Lead& lead, Index band, const Bands& bands,
                         const Tuning& tuning) const {
  double cheaper = 0;
  for (Index other = 0; other < band; ++other)
    cheaper += searches_[other].effort() * bands[other].price;
  const double dearer = bands[band].price - bands[0].price;
  return cheaper < tuning.lead_delay * dearer * (0.1 + 1 / lead.gap / lead.gap);
}

std::optional<Lead> BandedSearch::propose(Batch& batch, const Context& context,
                                          const Tuning& tuning, const ExpertSets* sets,
                                          const std::vector<Index>* only) {
  const Prices& prices = context.prices;
  if (!prices.vary()) return searches_[0].propose(batch, context, tuning, sets, only);
  const Bands own = only != nullptr ? prices.bands_of(*only) : Bands{};
  const Bands& bands = only != nullptr ? own : prices.bands();
  searches_.resize(bands.size());
  std::optional<Lead> waiting;
  for (const Index band : queue(bands, tuning)) {
    if (waiting && band > band_) continue;
    const auto lead = searches_[band].propose(batch, context, tuning, sets, &bands[band].tasks);
    if (!lead && batch.empty()) continue;
    band_ = band;
    if (!lead || !waits(*lead, band, bands, tuning)) return lead;
    waiting = lead;
  }
  return waiting;
}

void BandedSearch::persist(const Archive& archive, Index experts, Index tasks, Index sets) {
  searches_[0].persist(archive, experts, tasks, sets);
  if (archive.reading() ? archive.lacks("bands") : searches_.size() == 1) return;
  Index bands = size_of(searches_);
  archive.value("bands", bands, {1, static_cast<double>(tasks)});
  archive.value("band", band_, below(bands));
  searches_.resize(bands);
  for (Index band = 1; band < bands; ++band)
    searches_[band].persist(archive.scope("band." + std::to_string(band)), experts, tasks, sets);
}

}  // namespace banditclust
