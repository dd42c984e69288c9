#include "core/methods/batched/draft.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace banditclust {
namespace {

// The draws of each task that some bets need together.
class Load {
 public:
  Load(const Centres& centres, double distance, double evidence)
      : centres_(&centres), factor_(2 * evidence / distance / distance) {}

  Load with(const Score& score) const {
    Load more = *this;
    const double passes = std::ceil(factor_ * centres_->noise_variance(score, 0.5));
    for (const Score::Term& term : score.terms)
      more.draws_[term.task] = std::max(more.draws_[term.task], passes);
    return more;
  }
  bool has(Index task) const { return draws_.count(task) > 0; }
  double total() const {
    double sum = 0;
    for (const auto& [task, draws] : draws_) sum += draws * centres_->prices()[task];
    return sum;
  }

 private:
  const Centres* centres_;
  double factor_;
  std::map<Index, double> draws_;
};

bool has_same_tasks(const Score& one, const Score& other) {
  return std::equal(one.terms.begin(), one.terms.end(), other.terms.begin(), other.terms.end(),
                    [](const Score::Term& a, const Score::Term& b) { return a.task == b.task; });
}

// The scores of one group's members, by rival. One draw may serve against several rivals, so a task
// on which the group stands alone is worth more than its gaps say.
std::map<Label, Score> own_scores(const Centres& centres, const std::vector<Score>& plain,
                                  Label group, Index experts, double closed) {
  constexpr double kNearlyAsGood = 0.6;
  constexpr double kMostReach = 2.2 * kFace;  // that the sharing is worth
  const Load none(centres, 1 - kFace, Centres::kUsualEvidence);
  std::vector<std::pair<double, Label>> rivals;  // the dearest first
  for (Label rival = 0; rival < centres.groups(); ++rival) {
    if (rival != group)
      rivals.emplace_back(none.with(plain[pair_index(group, rival)]).total(), rival);
  }
  std::sort(rivals.rbegin(), rivals.rend());
  const auto square = [&](Index task, Label rival) {
    return std::pow(std::max(0.0, centres.separation(task, group, rival, 1)), 2) /
           centres.prices()[task];
  };
  std::map<Label, Score> chosen;
  Load load = none;
  for (auto next = rivals.begin(); next != rivals.end(); ++next) {
    const Label rival = next->second;
    std::vector<double> merits(centres.tasks());
    for (Index task = 0; task < centres.tasks(); ++task) {
      for (auto later = next; later != rivals.end(); ++later)
        merits[task] += later->first * std::min(square(task, rival), square(task, later->second));
    }
    const auto sharing = [&](Index task) { return merits[task] / square(task, rival); };
    const double least =
        kNearlyAsGood * sharing(static_cast<Index>(std::max_element(merits.begin(), merits.end()) -
                                                   merits.begin()));
    Score best = plain[pair_index(group, rival)];
    const double most_reach = std::max(kMostReach, 1.2 * centres.reach(best, experts));
    const auto design = [&](const std::function<bool(Index)>& usable) {
      auto score = centres.design(best.low, best.high, experts, closed, usable);
      return score && centres.reach(*score, experts) <= most_reach ? score : std::nullopt;
    };
    if (const auto shared = design([&](Index task) { return sharing(task) >= least; }))
      best = *shared;
    const auto reused = design([&load](Index task) { return load.has(task); });
    if (reused && load.with(*reused).total() <= load.with(best).total()) best = *reused;
    load = load.with(best);
    chosen[rival] = best;
  }
  return chosen;
}

}  // namespace

Draft::Draft(Centres found, Index experts, double closed) : centres(std::move(found)) {
  std::vector<Score> plain;
  for (Label high = 1; high < centres.groups(); ++high) {
    for (Label low = 0; low < high; ++low) {
      auto score = centres.design(low, high, experts, closed, [](Index) { return true; });
      if (!score) return;
      plain.push_back(std::move(*score));
    }
  }
  scores = plain;
  for (Label group = 0; centres.groups() > 2 && group < centres.groups(); ++group) {
    for (auto& [rival, score] : own_scores(centres, plain, group, experts, closed)) {
      if (group < rival) {
        scores[pair_index(group, rival)] = score;
      } else if (!has_same_tasks(score, scores[pair_index(group, rival)])) {
        score.serves = group;
        scores.push_back(score);
      }
    }
  }
}

double Draft::doubt() const {
  double most = scores.empty() ? HUGE_VAL : 0;
  for (const Score& score : scores) most = std::max(most, centres.doubt(score));
  return most;
}

double Draft::cost(Label group, bool every_face, double distance, double evidence) const {
  Load load(centres, distance, evidence);
  for (Index place = 0; place < size_of(scores); ++place) {
    const Score& score = scores[place];
    if (score.concerns(group) &&
        (every_face || place == score_for(scores, group, score.low + score.high - group)))
      load = load.with(score);
  }
  return load.total();
}

Index score_for(const std::vector<Score>& scores, Label group, Label rival) {
  for (Index place = 0; rival < group && place < size_of(scores); ++place) {
    if (scores[place].serves == group && scores[place].low == rival) return place;
  }
  return pair_index(group, rival);
}

}  // namespace banditclust
