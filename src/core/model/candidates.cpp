#include "core/model/candidates.h"

#include <algorithm>
#include <map>

namespace banditclust {
namespace {

// A fit's rank gains this share of the squares between its groups. Without that, a factor takes the
// groups' place, and the groups take a lesser factor's. At five times this, crabs is sorted by
// size.
constexpr double kBetweenReward = 0.1;
// A rival fit's say falls by a factor of e when it lacks this score for each expert whom it moves.
constexpr double kRivalScale = 2;
// A fit that keeps less than this share of the squared gaps is no rival.
constexpr double kRivalGaps = 0.65;
// Nor is one that gives more than this share of the experts the same label.
constexpr double kMostRivalAgreement = 0.95;
// A rival with less say than this is not worth adding up.
constexpr double kLeastRivalSay = 1e-3;

}  // namespace

bool splits(const Memberships& memberships) {
  std::set<Label> labels;
  for (Index expert = 0; expert < memberships.experts() && labels.size() < 2; ++expert) {
    if (memberships.log_odds(expert) > kGuessOdds) labels.insert(memberships.likeliest(expert));
  }
  return labels.size() > 1;
}

bool Candidates::enter(const Memberships& start, Index factors) {
  // By first appearance, so that a start that was tried is known again.
  Labels labels = start.labels();
  std::map<Label, Label> numbers;
  for (Label& label : labels) label = numbers.try_emplace(label, size_of(numbers)).first->second;
  if (!tried_.emplace(factors, labels).second) return false;
  Fit fit(data_, start, factors, poll_);
  fit.converge(kRoughGain, poll_);
  const double between = fit.between();
  const std::pair rank(splits(fit.memberships()), fit.score() + kBetweenReward * between);
  entered_.push_back({factors, rank.second, between, fit.memberships()});
  if (best_ && rank <= best_rank_) return false;
  best_rank_ = rank;
  best_ = std::move(fit);
  return true;
}

void Candidates::enter(const std::vector<Labels>& starts, Index factors) {
  for (const Labels& labels : starts) enter({labels, groups_, kCertainOdds}, factors);
}

bool Candidates::choose_factors(Index most) {
  const Index before = factors();
  while (factors() < most && enter(best().memberships(), factors() + 1)) {
  }
  while (factors() > 0 && factors() <= before && enter(best().memberships(), factors() - 1)) {
  }
  return factors() != before;
}

bool Candidates::would_gain_by_a_factor() const {
  const Fit& best = best_.value();
  Fit more(data_, best.memberships(), factors() + 1, poll_);
  more.converge(kRoughGain, poll_, best.score());
  return more.score() > best.score();
}

void Candidates::heed_rivals(Memberships& chances, const std::vector<Index>& experts) const {
  const Labels labels = best_.value().memberships().labels();
  const double most = best_.value().between();
  std::vector<std::vector<double>> sums(experts.size(), std::vector<double>(groups_));
  double total = 0;
  for (const auto& [its_factors, rank, between, rival] : entered_) {
    // A further factor can stand in for a true gap, which casts no doubt on that gap.
    if (its_factors > factors()) continue;
    // Each of a rival's groups stands for the one that it overlaps most.
    std::vector<std::vector<double>> overlaps(groups_, std::vector<double>(groups_));
    for (Index place = 0; place < size_of(labels); ++place)
      ++overlaps[rival.likeliest(place)][labels[place]];
    Labels partners;
    double agreeing = 0;
    for (const std::vector<double>& overlap : overlaps) {
      partners.push_back(place_of_most(overlap));
      agreeing += overlap[partners.back()];
    }
    const double weight = std::exp(std::min(0.0, rank - best_rank_.second) / kRivalScale /
                                   (size_of(labels) - agreeing)) *
                          (std::min(1.0, between / most) - kRivalGaps) / (1 - kRivalGaps);
    if (agreeing > kMostRivalAgreement * size_of(labels) || !(weight > kLeastRivalSay)) continue;
    total += weight;
    for (Index place = 0; place < size_of(labels); ++place) {
      for (Label label = 0; label < groups_; ++label)
        sums[place][partners[label]] += weight * rival.chance(place, label);
    }
  }
  // Together the rivals have half the say of the best, and so they overturn few of its labels.
  for (Index place = 0; place < size_of(labels) && total > 0; ++place) {
    std::vector<double>& logs = sums[place];
    for (Label label = 0; label < groups_; ++label) {
      const double chance = std::max(kPositive.low, chances.chance(experts[place], label));
      logs[label] = std::log(chance + logs[label] / std::max(1.0, 2 * total));
    }
    chances.set(experts[place], logs);
  }
}

}  // namespace banditclust
