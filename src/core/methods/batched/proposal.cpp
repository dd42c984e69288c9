#include "core/methods/batched/proposal.h"

#include <algorithm>
#include <map>
#include <utility>

namespace banditclust {
namespace {

// Measuring asks so many more tasks for each of a score's, times the share of closed cells.
constexpr double kSpareTasks = 10;
// It also asks up to so many tasks on which a group's members still differ.
constexpr Index kDoubtfulTasks = 6;

}  // namespace

double closed_share(const Cells& cells, const Table& table) {
  double read = 1;
  for (const Row& row : table.rows()) read += size_of(row);
  return 1 - cells.density() + cells.lost() / (read + cells.lost());
}

Proposal::Proposal(GroupMeans means, const Table& table, const Context& context)
    : centres(std::move(means), context.prices), closed(closed_share(context.cells, table)) {
  const Index experts = context.cells.experts();
  for (const auto& [low, high] : pairs_of(centres.groups())) {
    if (auto score = centres.design(low, high, experts, closed, [](Index) { return true; }))
      scores.push_back(std::move(*score));
  }
  if (size_of(scores) < pair_count(centres.groups())) scores.clear();
}

double Proposal::error() const {
  double most = scores.empty() ? HUGE_VAL : 0;
  for (const Score& score : scores) most = std::max(most, centres.error(score));
  return most;
}

double Proposal::cost(Label group, double distance, double evidence) const {
  // One draw serves all the scores that have its task.
  std::map<Index, double> draws;
  for (const Score& score : scores) {
    if (!score.concerns(group)) continue;
    const double passes = 2 * evidence * centres.noise_variance(score, 0.5) / distance / distance;
    for (const Score::Term& term : score.terms)
      draws[term.task] = std::max(draws[term.task], std::ceil(passes));
  }
  double sum = 0;
  for (const auto& [task, count] : draws) sum += count * centres.prices()[task];
  return sum;
}

Shortlist Proposal::tasks_to_measure(const Context& context) const {
  // Closed cells will call for spare scores.
  const double spare = 1 + kSpareTasks * closed;
  Shortlist shortlist;
  for (const Score& score : scores) {
    const Ranking best = pair_ranking(centres, score.low, score.high, context);
    for (const Score::Term& term : score.terms) shortlist.add(term.task);
    for (Index place = 0; place < spare * size_of(score.terms) && place < size_of(best); ++place)
      shortlist.add(best[place]);
  }
  // Where a group's members still differ, the scout's check may find a further one.
  const Ranking doubtful = ranking(centres.unexplained(), context);
  for (Index place = 0; place < std::min(kDoubtfulTasks, size_of(doubtful)); ++place) {
    if (centres.unexplained()[doubtful[place]] > kLuckErrors) shortlist.add(doubtful[place]);
  }
  return shortlist;
}

}  // namespace banditclust
