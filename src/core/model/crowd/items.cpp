#include "core/model/crowd/items.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace banditclust {
namespace {

// A truth with less than this chance is left out of the counts.
constexpr double kLeastChance = 1e-6;
// No answer is taken to be less likely than this.
constexpr double kLeastEntry = 1e-9;
// A state's chance is held above this, since arithmetic on denormal numbers is slow.
constexpr double kLeastState = 1e-200;
// The states are scaled after so many votes, which cannot take one from that to a denormal number.
constexpr Index kVotesAScaling = 8;

// What a lure on an option of this chance does to the total of a row.
double lured_total(double chance) { return 1 + (kLureOdds - 1) * chance; }

void normalise(std::vector<double>& chances) {
  const double scale = 1 / std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance = chance > 0 ? std::max(kLeastState, chance * scale) : 0;
}

}  // namespace

Confusions::Confusions(const HabitCounts& counts, const WorkerGroups& groups)
    : options_(counts.options), entries_(counts.hits.size()), steps_(counts.hits.size()) {
  for (Index worker = 0; worker < counts.workers; ++worker)
    groups.expect(worker, &entries_[counts.place(worker)]);
  for (std::size_t place = 0; place < entries_.size(); ++place) {
    steps_[place] = 1 / (counts.exposures[place] + kGroupWorth);
    entries_[place] = (counts.hits[place] + kGroupWorth * entries_[place]) * steps_[place];
  }
}

void Confusions::row(Index worker, Index truth, Index option, double hits, double* chances) const {
  const std::size_t first = (static_cast<std::size_t>(worker) * options_ + truth) * options_;
  std::copy_n(&entries_[first], options_, chances);
  chances[option] = std::max(kLeastEntry, chances[option] - hits * steps_[first + option]);
  const double scale = 1 / std::accumulate(chances, chances + options_, 0.0);
  for (Index answer = 0; answer < options_; ++answer) chances[answer] *= scale;
}

void ItemBelief::weigh(std::vector<double>& states, Index vote, double power) const {
  const double* likelihoods = &likelihoods_[vote * states.size()];
  for (std::size_t state = 0; state < states.size(); ++state)
    states[state] *= power == 1 ? likelihoods[state] : std::pow(likelihoods[state], power);
}

void ItemBelief::add_up(const std::vector<double>& states, std::vector<double>& truths) const {
  for (Index truth = 0; truth < options_; ++truth)
    truths[truth] =
        std::accumulate(&states[place(truth)], &states[place(truth)] + options_ + 1, 0.0);
}

void ItemBelief::read(Index item, const double* counted) {
  item_ = item;
  states_ = prior_;
  const Index gold = answers_.gold(item);
  for (Index truth = 0; gold != kNone && truth < options_; ++truth) {
    if (truth != gold) std::fill_n(&states_[place(truth)], options_ + 1, 0);
  }
  const Span<const CrowdAnswers::Vote> votes = answers_.of(item);
  likelihoods_.resize(votes.size() * states_.size());
  shrinks_.resize(likelihoods_.size());
  Index read = 0;
  for (const auto& [worker, option, weight] : votes) {
    for (Index truth = 0; truth < options_; ++truth) {
      confusions_.row(worker, truth, option, weight * counted[truth], row_.data());
      double* shrinks = &shrinks_[read * states_.size() + place(truth)];
      double* likelihoods = &likelihoods_[read * states_.size() + place(truth)];
      const double plain = row_[option];
      for (Index lure = 0; lure < options_; ++lure) {
        shrinks[lure] = 1 / lured_total(row_[lure]);
        likelihoods[lure] = plain * shrinks[lure];
      }
      likelihoods[option] *= kLureOdds;
      likelihoods[options_] = plain;
    }
    weigh(states_, read, weight);
    if (++read % kVotesAScaling == 0) normalise(states_);
  }
  normalise(states_);
  add_up(states_, truths_);
}

void ItemBelief::count(HabitCounts& counts) {
  for (Index truth = 0; truth < options_; ++truth) {
    if (truths_[truth] < kLeastChance) continue;
    const double* own = &states_[place(truth)];
    std::size_t state = place(truth);
    for (const CrowdAnswers::Vote& vote : answers_.of(item_)) {
      const double* shrinks = &shrinks_[std::exchange(state, state + states_.size())];
      const std::size_t first =
          counts.place(vote.worker) + static_cast<std::size_t>(truth) * options_;
      double shared = own[options_];
      for (Index lure = 0; lure < options_; ++lure) {
        const double exposure = own[lure] * shrinks[lure];
        shared += exposure;
        counts.exposures[first + lure] += vote.weight * (kLureOdds - 1) * exposure;
      }
      for (Index answer = 0; answer < options_; ++answer)
        counts.exposures[first + answer] += vote.weight * shared;
      counts.hits[first + vote.option] += vote.weight * truths_[truth];
    }
  }
}

std::vector<double> ItemBelief::truths_without(const CrowdAnswers::Vote& vote) {
  scratch_ = states_;
  // A worker's repeats stand together, and all go with it.
  const Span<const CrowdAnswers::Vote> votes = answers_.of(item_);
  const CrowdAnswers::Vote* own = &vote;
  while (own != votes.begin() && (own - 1)->worker == vote.worker) --own;
  for (; own != votes.end() && own->worker == vote.worker; ++own)
    weigh(scratch_, static_cast<Index>(own - votes.begin()), -own->weight);
  normalise(scratch_);
  std::vector<double> truths(options_);
  add_up(scratch_, truths);
  return truths;
}

double ItemBelief::worth_of(Index worker) {
  // By answer: its chance, and the sum of the squares of its joint chances with each truth.
  scratch_.assign(2 * static_cast<std::size_t>(options_), 0);
  double worth = 0;
  for (Index truth = 0; truth < options_; ++truth) {
    confusions_.row(worker, truth, 0, 0, row_.data());
    const double* own = &states_[place(truth)];
    double shared = own[options_];
    for (Index lure = 0; lure < options_; ++lure) shared += own[lure] / lured_total(row_[lure]);
    for (Index answer = 0; answer < options_; ++answer) {
      const double joint =
          row_[answer] * (shared + (kLureOdds - 1) * own[answer] / lured_total(row_[answer]));
      scratch_[answer] += joint;
      scratch_[options_ + answer] += joint * joint;
    }
    worth -= truths_[truth] * truths_[truth];
  }
  for (Index answer = 0; answer < options_; ++answer)
    worth += scratch_[options_ + answer] / scratch_[answer];
  return worth;
}

}  // namespace banditclust
