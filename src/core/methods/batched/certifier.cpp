#include "core/methods/batched/certifier.h"

#include <algorithm>
#include <array>
#include <utility>

namespace banditclust {
namespace {

// Two bets on the same draws may not be multiplied.
bool has_double_bet(const std::vector<ExpertBet>& bets) {
  std::vector<std::array<Index, 3>> products;
  products.reserve(bets.size());
  for (const auto& [expert, group, candidate, bet] : bets)
    products.push_back(
        {candidate, candidate == kNone ? expert : bet.score, candidate == kNone ? group : 0});
  std::sort(products.begin(), products.end());
  return std::adjacent_find(products.begin(), products.end()) != products.end();
}

}  // namespace

Certifier::Certifier(const Problem& problem)
    : noise_(problem.noise),
      tasks_(problem.tasks),
      centres_(GroupMeans(*problem.noise), problem.prices),
      cores_(problem),
      experts_(problem.experts) {}

// A label waits until the faces that it rests on are certified.
Label Certifier::label(Index expert) const {
  const auto [earned, scores] = experts_[expert];
  return cores_.certified() >= std::max(1, scores) ? earned : kUndecided;
}

std::vector<Label> Certifier::guesses(const Table& table) const {
  std::vector<Label> labels(experts_.size(), kUndecided);
  if (!has_cores()) return labels;
  for (Index expert = 0; expert < size_of(labels); ++expert) labels[expert] = label(expert);
  return Positions(centres_, cores_.scores(), table).guesses(std::move(labels));
}

void Certifier::fix(const Proposal& proposal) {
  centres_ = proposal.centres;
  cores_.fix(centres_.groups(), proposal.scores);
  trials_.begin({}, cores_.groups(), 0, false);
}

void Certifier::prepare() {
  for (; enrolled_ < size_of(experts_); ++enrolled_)
    trials_.add({enrolled_, kNone, cores_.expert_threshold(enrolled_)});
}

void Certifier::settle(const ExpertBet& placed, Index trial, const std::vector<Draws>& by_task) {
  if (placed.candidate != kNone) {
    cores_.test(placed.candidate, placed.bet, by_task, *noise_);
    return;
  }
  if (trial == kNone) throw BadState("wagers");
  Index& scores = experts_[placed.expert].scores;
  scores = std::max(scores, placed.bet.score + 1);
  trials_.bet_against(trial, placed.group, cores_.scores()[placed.bet.score], placed.bet, by_task,
                      *noise_);
}

void Certifier::absorb(const Batch& batch, const Answers& answers, const Table& table) {
  if (has_double_bet(bets_)) throw BadState("wagers");
  std::vector<Index> trial_of(experts_.size(), kNone);
  for (const Index trial : trials_.active()) trial_of[trials_.expert(trial)] = trial;
  std::vector<Draws> by_task(tasks_);
  auto placed = bets_.begin();
  for (std::size_t first = 0, end = 0; first < batch.size(); first = end) {
    const Index expert = batch[first].expert;
    for (; end < batch.size() && batch[end].expert == expert; ++end) {
      Draws& draws = by_task[batch[end].task];
      draws.seen.add(answers[end]);
      if (answers[end].lost)
        draws.hidden += static_cast<double>(batch[end].count - answers[end].count);
    }
    for (; placed != bets_.end() && placed->expert == expert; ++placed)
      settle(*placed, trial_of[expert], by_task);
    for (std::size_t entry = first; entry < end; ++entry) by_task[batch[entry].task] = {};
  }
  bets_.clear();
  cores_.review();
  end_trials(table);
}

void Certifier::end_trials(const Table& table) {
  std::vector<char> represents(experts_.size());
  for (Label group = 0; cores_.certified() > 0 && !cores_.is_assumed() && group < cores_.groups();
       ++group) {
    const Index expert = cores_.representatives()[group];
    represents[expert] = 1;
    experts_[expert] = {group, 0};
  }
  const Positions positions(centres_, cores_.scores(), table);
  trials_.review([&](Index trial) {
    const Index expert = trials_.expert(trial);
    if (represents[expert] != 0) return false;
    const Trials::EValue* e_values = trials_.e_values(trial);
    const auto is_open = [](const Trials::EValue& e_value) { return !e_value.ruled_out; };
    if (std::count_if(e_values, e_values + cores_.groups(), is_open) > 1) return true;
    const Label label = trials_.end(trial, false);
    // The claim would allow any such label, but it would mislead. It waits for further answers.
    if (label != kUndecided && positions.is_outside(expert, label)) return true;
    experts_[expert].earned = label;
    return false;
  });
}

void Certifier::assume_cores(const Table& table) {
  const Positions positions(centres_, cores_.scores(), table);
  std::vector<Index> deepest(cores_.groups(), kNone);
  for (Label group = 0; group < cores_.groups(); ++group) {
    std::vector<Tally> depths(cores_.scores().size());
    double most = -HUGE_VAL;
    for (Index expert = 0; expert < size_of(experts_); ++expert) {
      if (experts_[expert].earned != group) continue;
      double least = HUGE_VAL;
      for (Index score = 0; score < size_of(depths); ++score) {
        const auto [value, variance] = positions.measured(expert, score);
        if (!cores_.scores()[score].concerns(group) || !std::isfinite(variance)) continue;
        const double depth = cores_.scores()[score].depth(group, value);
        depths[score].add(1 / variance, depth);
        least = std::min(least, depth - std::sqrt(variance));
      }
      if (std::isfinite(least) && least > most)
        std::tie(most, deepest[group]) = std::tie(least, expert);
    }
    const auto is_shallow = [](const Tally& depth) {
      return depth.count > 0 && depth.mean * std::sqrt(depth.count) < kLuckErrors;
    };
    if (deepest[group] == kNone || std::any_of(depths.begin(), depths.end(), is_shallow)) return;
  }
  cores_.assume(deepest);
}

void Certifier::persist(const Archive& archive, Index most_groups) {
  const Index experts = size_of(experts_);
  centres_.persist(archive.scope("centres"), most_groups, tasks_);
  const Index groups = centres_.groups();
  cores_.persist(archive.scope("cores"), experts, groups, tasks_);
  archive.require(cores_.groups() == groups, "centres.groups");
  trials_.persist(archive.scope("trials"), experts, groups, 0);
  archive.value("enrolled", enrolled_, below(experts + 1));
  const Index scores = size_of(cores_.scores());
  archive.field("earned", archive.by_expert(experts_), &Expert::earned, none_or_below(groups));
  archive.field("scores", archive.by_expert(experts_), &Expert::scores, below(scores + 1));

  const Archive bets = archive.scope("wagers");
  const auto of_bet = [](auto member) {
    return [member](ExpertBet & placed) -> auto& { return placed.bet.*member; };
  };
  bets.length("expert", bets_);
  bets.field("expert", bets_, &ExpertBet::expert, below(experts));
  bets.field("group", bets_, &ExpertBet::group, below(groups));
  bets.field("candidate", bets_, &ExpertBet::candidate,
             none_or_below(size_of(cores_.candidates())));
  bets.field("score", bets_, of_bet(&Bet::score), below(scores));
  bets.field("edge", bets_, of_bet(&Bet::edge), {kFace, 1 - kFace});
  bets.field("expected", bets_, of_bet(&Bet::expected), kFinite);
  bets.field("lacking", bets_, of_bet(&Bet::lacking), kPositive);
}

}  // namespace banditclust
