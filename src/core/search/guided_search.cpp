#include "core/search/guided_search.h"

namespace banditclust {

std::optional<Lead> GuidedSearch::propose(Batch& batch, const Context& context,
                                          const Tuning& tuning, const ExpertSets* sets) {
  const std::vector<Index>& likely = context.likely_tasks;
  used_ = !likely.empty();
  // Within sets, the odd experts are fewer and the columns more.
  const double start = tuning.guide_start * context.noise.least_draws() * (sets != nullptr ? 3 : 1);
  guiding_ = used_ && debt_ < start * context.prices.usual();
  if (guiding_) {
    const auto lead = guided_.propose(batch, context, tuning, sets, &likely);
    debt_ += context.prices.of(batch);
    if (lead || !batch.empty()) return lead;
    guiding_ = false;
  }
  const auto lead = blind_.propose(batch, context, tuning, sets);
  debt_ -= tuning.guide_share * context.prices.of(batch);
  return lead;
}

void GuidedSearch::take_back(const std::array<Tally, 2>& draws) {
  if (guiding_) debt_ += draws[0].count + draws[1].count;
  (guiding_ ? guided_ : blind_).take_back(draws);
}

void GuidedSearch::persist(const Archive& archive, Index experts, Index tasks, Index sets) {
  blind_.persist(archive, experts, tasks, sets);
  const Archive guide = archive.scope("guide");
  if (archive.reading()) used_ = guide.has("debt");
  if (!used_) return;
  guided_.persist(guide, experts, tasks, sets);
  guide.value("guiding", guiding_);
  guide.value("debt", debt_, kFinite);
}

}  // namespace banditclust
