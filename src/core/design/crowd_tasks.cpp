#include "core/design/crowd_tasks.h"

#include <algorithm>
#include <tuple>

#include "core/model/table.h"

namespace banditclust {
namespace {

// A worker's first so many answers are to items whose labels are nearly sure, which show its skill.
constexpr Index kShowingItems = 4;
// An item shows something only if its label has at least this chance.
constexpr double kLeastShowingConfidence = 0.8;

struct Offer {
  double worth = 0;
  std::uint64_t tie = 0;  // differs by worker, so that two who ask at once get different items
  Index item = 0;
  Index label = 0;

  bool operator<(const Offer& other) const {
    return std::tie(other.worth, tie) < std::tie(worth, other.tie);
  }
};

std::vector<Offer> best_of(std::vector<Offer> offers, Index count) {
  const auto end = offers.begin() + std::min(count, size_of(offers));
  std::partial_sort(offers.begin(), end, offers.end());
  offers.erase(end, offers.end());
  return offers;
}

// The labels take turns, since one who always gives the same answer would pass on a single one.
std::vector<Offer> of_each_label(const std::vector<Offer>& offers, Index count, Index options,
                                 Index first) {
  std::vector<std::vector<Offer>> by_label(options);
  for (const Offer& offer : offers) by_label[offer.label].push_back(offer);
  for (std::vector<Offer>& own : by_label) own = best_of(own, count);
  std::vector<Offer> chosen;
  for (Index turn = 0; turn < count * options && size_of(chosen) < count; ++turn) {
    const std::vector<Offer>& own = by_label[(first + turn) % options];
    if (turn / options < size_of(own)) chosen.push_back(own[turn / options]);
  }
  return chosen;
}

}  // namespace

std::vector<Index> items_for(Index worker, const Crowd& crowd, const Skill& skill,
                             const std::vector<char>& open, const Handout& handout,
                             const Poll& poll) {
  if (skill.is_poor(handout.least_skill)) return {};
  const CrowdAnswers& answers = crowd.answers();
  std::vector<char> wanted = open;
  Index answered = 0;
  for (Index item = 0; item < answers.items(); ++item) {
    const auto votes = answers.of(item);
    if (std::none_of(votes.begin(), votes.end(),
                     [=](const auto& vote) { return vote.worker == worker; }))
      continue;
    wanted[item] = 0;
    ++answered;
  }
  std::vector<Offer> doubtful;
  std::vector<Offer> showing;
  crowd.read_items(
      [&](Index item, ItemBelief& belief) {
        const Index label = place_of_most(belief.truths());
        const double confidence = belief.truths()[label];
        const bool is_sure = confidence >= handout.confidence;
        const std::uint64_t tie = mix(mix(0, worker), item);
        if (!is_sure) doubtful.push_back({belief.worth_of(worker), tie, item, label});
        // Those that are not yet sure come first, since the answer then serves twice.
        if (answered < kShowingItems && confidence >= kLeastShowingConfidence)
          showing.push_back({is_sure ? 0 : confidence, tie, item, label});
      },
      poll, wanted);
  if (doubtful.empty()) return {};
  std::vector<Offer> offers = of_each_label(
      showing, std::clamp(kShowingItems - answered, 0, handout.size), answers.options(), answered);
  const std::vector<Offer> rest = best_of(doubtful, handout.size);
  offers.insert(offers.end(), rest.begin(), rest.end());
  std::vector<Index> items;
  for (const Offer& offer : offers) {
    if (size_of(items) < handout.size && std::count(items.begin(), items.end(), offer.item) == 0)
      items.push_back(offer.item);
  }
  return items;
}

}  // namespace banditclust
