#include "core/search/guided_search.h"

#include <algorithm>

namespace banditclust {
namespace {

// The examples in each of the `sets`, or in one. Those of one name are compared with an expert who
// has none, unless the set was founded by one of them.
ExpertSets named_sets(const Context& context, const ExpertSets* sets) {
  const Examples& examples = context.examples;
  ExpertSets named(context.cells.experts(), sets != nullptr ? sets->count() : 1);
  for (Label set = 0; set < named.count(); ++set) {
    Examples own;
    std::copy_if(
        examples.begin(), examples.end(), std::back_inserter(own),
        [&](const Example& one) { return sets == nullptr || sets->set_of(one.expert) == set; });
    if (own.empty()) continue;
    const auto has_first_name = [&own](const Example& one) { return one.name == own[0].name; };
    if (std::all_of(own.begin(), own.end(), has_first_name)) {
      Index other = sets != nullptr ? sets->entered(set).front() : 0;
      while (sets == nullptr && other + 1 < context.cells.experts() && is_among(other, own))
        ++other;
      if (is_among(other, own) || (sets != nullptr && sets->set_of(other) != set)) continue;
      named.move(other, set);
    }
    for (const Example& example : own) named.move(example.expert, set);
  }
  return named;
}

}  // namespace

std::optional<Lead> GuidedSearch::propose(Batch& batch, const Context& context,
                                          const Tuning& tuning, const ExpertSets* sets) {
  by_task_.used = !context.likely_tasks.empty();
  by_name_.used = !context.examples.empty();
  by_task_.guiding = by_name_.guiding = false;
  // Within sets, the odd experts are fewer and the columns more.
  const double start = tuning.guide_start * context.noise.least_draws() *
                       (sets != nullptr ? 3 : 1) * context.prices.usual();
  std::optional<Lead> lead;
  const auto follow = [&](Guide& guide, const ExpertSets* among, const std::vector<Index>* only) {
    lead = guide.search.propose(batch, context, tuning, among, only);
    guide.debt += context.prices.of(batch);
    return guide.guiding = lead || !batch.empty();
  };
  if (by_task_.used && by_task_.debt < start && follow(by_task_, sets, &context.likely_tasks))
    return lead;
  if (by_name_.used && by_name_.debt < start) {
    const ExpertSets named = named_sets(context, sets);
    if (follow(by_name_, &named, nullptr)) return lead;
  }
  lead = blind_.propose(batch, context, tuning, sets);
  by_task_.debt -= tuning.guide_share * context.prices.of(batch);
  by_name_.debt -= tuning.example_share * context.prices.of(batch);
  return lead;
}

BandedSearch& GuidedSearch::last() {
  return by_task_.guiding ? by_task_.search : by_name_.guiding ? by_name_.search : blind_;
}

void GuidedSearch::take_back(const std::array<Tally, 2>& draws) {
  for (Guide* guide : {&by_task_, &by_name_}) {
    if (guide->guiding) guide->debt += draws[0].count + draws[1].count;
  }
  last().take_back(draws);
}

// A guide whose lead it was earns another head start.
void GuidedSearch::confirm() {
  if (by_task_.guiding) by_task_.debt = 0;
  if (by_name_.guiding) by_name_.debt = 0;
  by_name_.search = {};
}

void GuidedSearch::Guide::persist(const Archive& archive, Index experts, Index tasks, Index sets) {
  if (archive.reading()) used = archive.has("debt");
  if (!used) return;
  search.persist(archive, experts, tasks, sets);
  archive.value("guiding", guiding);
  archive.value("debt", debt, kFinite);
}

void GuidedSearch::persist(const Archive& archive, Index experts, Index tasks, Index sets) {
  blind_.persist(archive, experts, tasks, sets);
  by_task_.persist(archive.scope("guide"), experts, tasks, sets);
  by_name_.persist(archive.scope("examples"), experts, tasks, std::max(1, sets));
}

}  // namespace banditclust
