#include "core/model/crowd/crowd.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace banditclust {
namespace {

// Before any answer, this share of the items is taken to have their truth for a lure, and that
// share another option. Few answers cannot show lures, so both are small.
constexpr double kEasyShare = 0.06;
constexpr double kMisleadingShare = 0.04;
// That belief is worth so many items of each truth.
constexpr double kLurePriorWorth = 5;
// The options' shares lie this far from the fitted ones toward those of the votes. On few answers,
// a wrong first belief about them would otherwise confirm itself.
constexpr double kVotesWeight = 0.5;
// The votes count so many further items, shared evenly. A small crowd that leans to one option may
// only have a habit of giving it.
constexpr double kEvenItems = 50;

// A sweep goes this share of the way to its new counts, lest it swing to and fro.
constexpr double kStep = 0.8;
// The number of groups is chosen after so many sweeps.
constexpr int kFirstSweeps = 8;
// The fit ends after so many more, or once the items' chances move by less than this on average.
constexpr int kMostSweeps = 40;
constexpr double kSteadyChange = 2e-4;
// So many sweeps take in the answers that have come since a fit.
constexpr int kCatchingUpSweeps = 3;
// Interrupts are looked for once in so many items.
constexpr Index kItemsAPoll = 256;

void step_toward(double* values, const double* targets, std::size_t size) {
  for (std::size_t place = 0; place < size; ++place)
    values[place] += kStep * (targets[place] - values[place]);
}

}  // namespace

Crowd::Crowd(const CrowdAnswers& answers)
    : answers_(answers),
      votes_(answers.options(), kEvenItems / answers.options()),
      truths_(static_cast<std::size_t>(answers.items()) * answers.options()),
      counts_(answers.workers(), answers.options()) {
  const Index options = answers.options();
  for (Index item = 0; item < answers.items(); ++item) {
    double total = 0;
    for (const auto& vote : answers.of(item)) total += vote.weight;
    for (const auto& vote : answers.of(item)) {
      votes_[vote.option] += vote.weight / total;
      truths(item)[answers.gold(item) == kNone ? vote.option : answers.gold(item)] +=
          vote.weight / total;
    }
  }
  const double total = std::accumulate(votes_.begin(), votes_.end(), 0.0);
  for (double& share : votes_) share /= total;
  learn_prior(std::vector<double>(static_cast<std::size_t>(options) * (options + 1)));
}

// As if no item had a lure.
void Crowd::count_plainly() {
  const Index options = answers_.options();
  for (Index item = 0; item < answers_.items(); ++item) {
    for (const auto& [worker, option, weight] : answers_.of(item)) {
      for (Index truth = 0; truth < options; ++truth) {
        const std::size_t first = counts_.place(worker) + static_cast<std::size_t>(truth) * options;
        counts_.hits[first + option] += weight * truths(item)[truth];
        for (Index answer = 0; answer < options; ++answer)
          counts_.exposures[first + answer] += weight * truths(item)[truth];
      }
    }
  }
}

void Crowd::learn_prior(const std::vector<double>& states) {
  const Index options = answers_.options();
  const double items = std::accumulate(states.begin(), states.end(), 0.0);
  prior_.resize(states.size());
  for (Index truth = 0; truth < options; ++truth) {
    const std::size_t first = static_cast<std::size_t>(truth) * (options + 1);
    const double own = std::accumulate(&states[first], &states[first] + options + 1, 0.0);
    const double share =
        kVotesWeight * votes_[truth] + (1 - kVotesWeight) * (own + votes_[truth]) / (items + 1);
    for (Index lure = 0; lure <= options; ++lure) {
      const double usual = lure == options ? 1 - kEasyShare - kMisleadingShare
                           : lure == truth ? kEasyShare
                                           : kMisleadingShare / (options - 1);
      prior_[first + lure] =
          share * (states[first + lure] + kLurePriorWorth * usual) / (own + kLurePriorWorth);
    }
  }
}

void Crowd::read_items(const std::function<void(Index, ItemBelief&)>& use, const Poll& poll,
                       const std::vector<char>& wanted) const {
  const Confusions confusions(counts_, groups_);
  ItemBelief belief(answers_, confusions, prior_);
  for (Index item = 0; item < answers_.items(); ++item) {
    if (item % kItemsAPoll == 0) poll();
    if (!wanted.empty() && wanted[item] == 0) continue;
    belief.read(item, &truths_[static_cast<std::size_t>(item) * answers_.options()]);
    use(item, belief);
  }
}

double Crowd::sweep(bool learns, const Poll& poll) {
  const Index options = answers_.options();
  HabitCounts counts(answers_.workers(), options);
  std::vector<double> states(prior_.size());
  Tally changes;
  read_items(
      [&](Index item, ItemBelief& belief) {
        if (answers_.of(item).size() == 0) return;
        belief.count(counts);
        std::transform(states.begin(), states.end(), belief.states().begin(), states.begin(),
                       std::plus<>());
        double change = 0;
        for (Index truth = 0; truth < options; ++truth)
          change += std::abs(belief.truths()[truth] - truths(item)[truth]);
        changes.add(1, change / 2);
        step_toward(truths(item), belief.truths().data(), options);
      },
      poll);
  step_toward(counts_.hits.data(), counts.hits.data(), counts.hits.size());
  step_toward(counts_.exposures.data(), counts.exposures.data(), counts.exposures.size());
  if (learns) {
    learn_prior(states);
    groups_.learn(counts_);
  }
  groups_.sort(counts_);
  return changes.mean;
}

void Crowd::fit(Index fewest_groups, Index most_groups, const Poll& poll) {
  count_plainly();
  groups_ = WorkerGroups(counts_, most_groups);
  groups_.sort(counts_);
  for (int sweeps = 0; sweeps < kFirstSweeps; ++sweeps) sweep(true, poll);
  groups_ = WorkerGroups::best(counts_, fewest_groups, most_groups, poll);
  for (int sweeps = 0; sweeps < kMostSweeps; ++sweeps) {
    if (sweep(true, poll) < kSteadyChange) break;
  }
}

void Crowd::persist(const Archive& archive) {
  archive.fixed("prior", prior_, kPositive);
  groups_.persist(archive.scope("groups"), answers_.options());
  archive.fixed("truths", truths_, {0, 2});
  archive.fixed("hits", counts_.hits, {0});
  archive.fixed("exposures", counts_.exposures, {0});
}

void Crowd::restore(const Archive& archive, bool has_all, const Poll& poll) {
  archive.fixed("prior", prior_, kPositive);
  groups_.persist(archive.scope("groups"), answers_.options());
  const auto stored = [&archive](const char* name, const std::vector<double>& all) {
    std::vector<double> first;
    archive.list(name, first, {0});
    archive.require(first.size() <= all.size(), name);
    return first;
  };
  const std::vector<double> earlier = stored("truths", truths_);
  const Index options = answers_.options();
  for (Index item = 0; item < size_of(earlier) / options; ++item) {
    // An item that had no answer has no stored chances, and so keeps its votes.
    const double* own = &earlier[static_cast<std::size_t>(item) * options];
    if (std::accumulate(own, own + options, 0.0) > 0) std::copy_n(own, options, truths(item));
  }
  if (has_all) {
    for (auto [name, all] :
         {std::pair("hits", &counts_.hits), std::pair("exposures", &counts_.exposures)}) {
      const std::vector<double> first = stored(name, *all);
      std::copy(first.begin(), first.end(), all->begin());
    }
  } else {
    count_plainly();
  }
  groups_.sort(counts_);
  for (int sweeps = 0; !has_all && sweeps < kCatchingUpSweeps; ++sweeps) sweep(false, poll);
}

}  // namespace banditclust
