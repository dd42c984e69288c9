#include "core/evidence/cores.h"

#include <algorithm>
#include <string>
#include <utility>

namespace banditclust {

void Cores::fix(Index groups, std::vector<Score> scores) {
  if (!scores_.empty()) throw BadState("scores");
  ++attempts_;
  scores_ = std::move(scores);
  representatives_.assign(groups, kNone);
}

void Cores::add(Score score) {
  for (Candidate& candidate : candidates_)
    candidate.lacking.push_back(score.concerns(candidate.group) ? candidate.threshold : 0);
  scores_.push_back(std::move(score));
}

Index Cores::nominate(Index expert, Label group) {
  Candidate candidate{expert, group, {}, next_threshold()};
  ++nominated_;
  for (const Score& score : scores_)
    candidate.lacking.push_back(score.concerns(group) ? candidate.threshold : 0);
  candidates_.push_back(std::move(candidate));
  return size_of(candidates_) - 1;
}

void Cores::test(Index candidate, const Bet& bet, const std::vector<Draws>& by_task,
                 const Noise& noise) {
  const Score& score = scores_[bet.score];
  const Label group = candidates_[candidate].group;
  if (bet.edge != score.face(group) || score.depth(group, bet.expected) < 0) throw BadState("bet");
  double& lacking = candidates_[candidate].lacking[bet.score];
  lacking = std::max(0.0, lacking - score.evidence(bet, by_task, noise));
}

Cores::Progress Cores::furthest(Label group) const {
  Progress best;
  for (const auto& [expert, own, lacking, threshold] : candidates_) {
    const auto open = std::find_if(lacking.begin(), lacking.end(), [](double x) { return x > 0; });
    const auto scores = static_cast<Index>(open - lacking.begin());
    if (own == group && scores > best.scores) best = {scores, expert};
  }
  return best;
}

bool Cores::is_proved(Index scores) const {
  for (Label group = 0; group < groups(); ++group) {
    const auto has_passed = [&](const Candidate& one) {
      return one.group == group && one.expert == representatives_[group] &&
             std::all_of(one.lacking.begin(), one.lacking.begin() + scores,
                         [](double x) { return x == 0; });
    };
    if (std::none_of(candidates_.begin(), candidates_.end(), has_passed)) return false;
  }
  return true;
}

void Cores::assume(std::vector<Index> representatives) {
  certified_ = size_of(scores_);
  representatives_ = std::move(representatives);
}

void Cores::review() {
  Index scores = size_of(scores_);
  for (Label group = 0; group < groups(); ++group) scores = std::min(scores, passed(group));
  if (scores <= certified_ || scores < pair_count(groups())) return;
  certified_ = scores;
  for (Label group = 0; group < groups(); ++group) representatives_[group] = furthest(group).expert;
}

void Cores::persist(const Archive& archive, Index experts, Index groups, Index tasks) {
  persist_scores(archive.scope("scores"), scores_, groups, tasks);
  archive.value("certified", certified_, below(size_of(scores_) + 1));
  archive.value("attempts", attempts_, {scores_.empty() ? 0.0 : 1.0, INT16_MAX});
  archive.value("nominated", nominated_, kCounts);
  representatives_.resize(scores_.empty() ? 0 : groups);
  archive.fixed("representatives", representatives_,
                certified_ > 0 ? below(experts) : none_or_below(0));
  const Archive candidates = archive.scope("candidates");
  candidates.length("expert", candidates_);
  candidates.field("expert", candidates_, &Candidate::expert, below(experts));
  candidates.field("group", candidates_, &Candidate::group, below(this->groups()));
  candidates.field("threshold", candidates_, &Candidate::threshold, kPositive);
  for (Index place = 0; place < size_of(candidates_); ++place) {
    candidates_[place].lacking.resize(scores_.size());
    candidates.fixed(std::to_string(place + 1), candidates_[place].lacking, {0});
  }
}

}  // namespace banditclust
