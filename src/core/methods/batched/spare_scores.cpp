#include "core/methods/batched/spare_scores.h"

#include <algorithm>
#include <utility>

namespace banditclust {
namespace {

// A pair of groups has at most so many scores, since each is one more face for two representatives.
constexpr int kMostScores = 8;

// Can the group's latest candidate be asked this task?
bool suits_candidate(const Cores& cores, Label group, Index task, const Cells& cells) {
  const auto& all = cores.candidates();
  const auto latest = std::find_if(all.rbegin(), all.rend(), [&](const Cores::Candidate& one) {
    return one.group == group && !cells.dropped(one.expert);
  });
  return latest == all.rend() || cells.open(latest->expert, task);
}

}  // namespace

bool can_take(const Score& score, Index expert, const Cells& cells) {
  return std::all_of(score.terms.begin(), score.terms.end(),
                     [&](const Score::Term& term) { return cells.open(expert, term.task); });
}

Index usable_score(const std::vector<Score>& scores, Label one, Label other, Index expert,
                   const Cells& cells) {
  for (Index score = pair_index(one, other); score < size_of(scores); ++score) {
    const Score& own = scores[score];
    if (own.concerns(one) && own.concerns(other) && can_take(own, expert, cells)) return score;
  }
  return kNone;
}

std::vector<Label> open_groups(const Trials& trials, Index trial, const std::vector<double>& logs) {
  std::vector<Label> groups;
  for (Label group = 0; group < size_of(logs); ++group) {
    if (!trials.e_values(trial)[group].ruled_out) groups.push_back(group);
  }
  if (groups.empty()) throw BadState("ruled_out");
  std::stable_sort(groups.begin(), groups.end(),
                   [&logs](Label one, Label other) { return logs[one] > logs[other]; });
  return groups;
}

void add_spare_scores(Certifier& certifier, const Table& table, const Cells& cells) {
  if (cells.all_open()) return;
  Cores& cores = certifier.cores();
  const Centres& centres = certifier.centres();
  const Positions positions(centres, cores.scores(), table);
  const double closed = closed_share(cells, table);
  std::vector<Index> counts(pair_count(cores.groups()));
  for (const Score& score : cores.scores()) ++counts[pair_index(score.low, score.high)];
  for (const Index trial : certifier.trials().active()) {
    const Index expert = certifier.trials().expert(trial);
    if (cells.dropped(expert)) continue;
    const std::vector<Label> groups = open_groups(
        certifier.trials(), trial, positions.log_likelihoods(certifier.trials().expert(trial)));
    for (Index place = 1; place < size_of(groups); ++place) {
      const Label low = std::min(groups[0], groups[place]);
      const Label high = std::max(groups[0], groups[place]);
      Index& count = counts[pair_index(low, high)];
      if (count >= kMostScores ||
          usable_score(cores.scores(), groups[0], groups[place], expert, cells) != kNone)
        continue;
      auto score = centres.design(low, high, cells.experts(), closed, [&](Index task) {
        return cells.open(expert, task) && suits_candidate(cores, low, task, cells) &&
               suits_candidate(cores, high, task, cells);
      });
      if (!score || centres.error(*score) > kUsableError) continue;
      cores.add(std::move(*score));
      ++count;
    }
  }
}

}  // namespace banditclust
