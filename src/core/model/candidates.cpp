#include "core/model/candidates.h"

#include <algorithm>
#include <map>

#include "core/threads.h"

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
// A fit takes about so many sweeps.
constexpr double kUsualSweeps = 10;

}  // namespace

bool splits(const Memberships& memberships) {
  std::set<Label> labels;
  for (Index expert = 0; expert < memberships.experts() && labels.size() < 2; ++expert) {
    if (memberships.log_odds(expert) > kGuessOdds) labels.insert(memberships.likeliest(expert));
  }
  return labels.size() > 1;
}

// Labels go by first appearance, so that a start that was tried is known again.
bool Candidates::is_new(Labels labels, Index factors) {
  std::map<Label, Label> numbers;
  for (Label& label : labels) label = numbers.try_emplace(label, size_of(numbers)).first->second;
  return tried_.emplace(factors, std::move(labels)).second;
}

Fit Candidates::fitted(const Memberships& start, Index factors, const Poll& poll) const {
  Fit fit(data_, start, factors, poll);
  fit.converge(kRoughGain, poll);
  return fit;
}

bool Candidates::judge(Fit fit) {
  if (is_open_ && fit.hides_groups()) return false;
  const double between = fit.between();
  const std::pair rank(splits(fit.memberships()), fit.score() + kBetweenReward * between);
  entered_.push_back({fit.mixture().factors, rank.second, between, fit.memberships()});
  if (best_ && rank <= best_rank_) return false;
  best_rank_ = rank;
  best_ = std::move(fit);
  return true;
}

bool Candidates::enter(const Memberships& start, Index factors) {
  return is_new(start.labels(), factors) && judge(fitted(start, factors, poll_));
}

void Candidates::enter(const std::vector<Labels>& starts, Index factors) {
  std::vector<Memberships> fresh;
  for (const Labels& labels : starts) {
    fresh.emplace_back(labels, groups_, kCertainOdds);
    if (!is_new(fresh.back().labels(), factors)) fresh.pop_back();
  }
  std::vector<std::optional<Fit>> fits(fresh.size());
  const auto fit = [&](Index place, const Poll& poll) {
    fits[place] = fitted(fresh[place], factors, poll);
  };
  share_work(size_of(fresh), kUsualSweeps * size_of(fresh) * groups_ * count_cells(data_.rows), fit,
             poll_);
  for (std::optional<Fit>& one : fits) judge(std::move(one.value()));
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
