#include "core/design/probes.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <queue>

#include "core/design/task_summaries.h"

namespace banditclust {
namespace {

// A task's share of passes is half trusted once it has so many cells.
constexpr double kHalfTrustedCells = 3;
// These are the most tasks that probes ask: on each side of those where the groups agree, and of
// those where they differ.
constexpr std::size_t kMostAgreedTasks = 256;
constexpr int kMostDisputedTasks = 30;
// A task is disputed if it is worth more than this share of the best.
constexpr double kLeastDisputedShare = 0.05;
// Answers may be shares although their squares pass a coin's by this much rounding.
constexpr double kRounding = 1e-3;

// The odds below are the log odds of an expert's being a misfit.

// An expert is suspect above these odds, and cleared below those.
constexpr double kSuspectOdds = 1;
constexpr double kClearedOdds = -6;
// The few highest are suspect too, if they pass the median by this and are above that.
constexpr double kLeastLead = 0.5;
constexpr double kLeastLeaderOdds = -2;
// A suspect above these odds may be of a related model, and so is cleared only slowly.
constexpr double kLingeringOdds = -1;
// A probe is expected to lower the odds of such a suspect by this, and those of others by that.
constexpr double kSlowClearing = 0.03;
constexpr double kUsualClearing = 0.125;

// One in so many of a suspect's probes is where the groups agree.
constexpr int kAgreedEvery = 5;
// These are the most probes of one cell, and of one expert in a round.
constexpr int kMostOfACell = 16;
constexpr int kMostOfAnExpert = 120;

// Cheap tasks that many have answered. Of pass/fail tasks, those that all pass and those that all
// fail take turns, so that no constant answer gets by.
std::vector<Index> agreed_tasks(const Table& table, const Context& context) {
  const std::vector<Tally> columns = table.columns();
  const bool are_shares = std::all_of(columns.begin(), columns.end(), [](const Tally& cells) {
    return cells.mean >= 0 &&
           cells.squares <= cells.count * cells.mean * (1 - cells.mean) + kRounding;
  });
  std::array<std::vector<std::pair<double, Index>>, 2> sides;
  for (Index task = 0; task < table.tasks(); ++task) {
    const auto [cells, mean, unused] = columns[task];
    const double known =
        cells / (cells + kHalfTrustedCells) * (are_shares ? std::abs(2 * mean - 1) : 1);
    const bool is_dear = context.prices[task] > context.prices.usual(0);
    if (cells >= 2)
      sides[are_shares && mean > 0.5 ? 1 : 0].emplace_back((is_dear ? 1 : 0) - known, task);
  }
  std::vector<Index> tasks;
  for (auto& side : sides) std::sort(side.begin(), side.end());
  for (std::size_t place = 0; place < kMostAgreedTasks; ++place) {
    for (const auto& side : sides) {
      if (place < side.size()) tasks.push_back(side[place].second);
    }
  }
  return tasks;
}

// Those on which the groups differ most, where a further group would differ too.
std::vector<Index> disputed_tasks(const std::vector<TaskSummary>& summaries, const Prices& prices) {
  std::vector<std::pair<double, Index>> ranked;
  ranked.reserve(summaries.size());
  for (const TaskSummary& task : summaries)
    ranked.emplace_back(-prices.worth(task.separation, size_of(ranked)), size_of(ranked));
  // The worths are negated, so that the best come first.
  std::sort(ranked.begin(), ranked.end());
  std::vector<Index> tasks;
  for (const auto& [worth, task] : ranked) {
    if (size_of(tasks) < kMostDisputedTasks && worth < kLeastDisputedShare * ranked[0].first)
      tasks.push_back(task);
  }
  return tasks;
}

using Lists = std::array<std::vector<Index>, 2>;
constexpr std::size_t kAgreed = 0;
constexpr std::size_t kDisputed = 1;

// An expert's place in the queue for probes.
struct Turn {
  double odds;  // that it is expected to have, if it is a member
  Index expert;
  bool is_suspect = false;
  Index asked = 0;
  std::array<Index, 2> next{};  // places in the lists

  bool operator<(const Turn& other) const {
    return std::pair(odds, -expert) < std::pair(other.odds, -other.expert);
  }
  // Labelling asks the disputed tasks anyway, so only a suspect needs more of them.
  std::optional<std::size_t> next_list(const Lists& lists) const {
    const auto has_more = [&](std::size_t list) {
      return next[list] < kMostOfACell * size_of(lists[list]);
    };
    const bool is_due = is_suspect && asked % kAgreedEvery != 0;
    const std::size_t list =
        has_more(kDisputed) && (is_due || !has_more(kAgreed)) ? kDisputed : kAgreed;
    return has_more(list) && asked < kMostOfAnExpert ? std::optional(list) : std::nullopt;
  }
};

// Of those who are neither cleared nor named.
std::priority_queue<Turn> first_turns(const Selection& fit, bool suspects_only) {
  std::vector<Turn> turns;
  for (Index expert = 0; expert < size_of(fit.misfit_odds); ++expert) {
    const double odds = std::isfinite(fit.misfit_odds[expert]) ? fit.misfit_odds[expert] : 0;
    if (odds > kClearedOdds && odds <= fit.mixture.misfit_threshold)
      turns.push_back({odds, expert});
  }
  if (turns.empty()) return {};
  std::partial_sort(turns.begin(), turns.begin() + std::min(kFringe, size_of(turns)), turns.end(),
                    [](const Turn& one, const Turn& other) { return other < one; });
  std::vector<double> all = fit.misfit_odds;
  const auto median = all.begin() + size_of(all) / 2;
  std::nth_element(all.begin(), median, all.end());
  const double standing_out = std::max(*median + kLeastLead, kLeastLeaderOdds);
  for (Index rank = 0; rank < size_of(turns); ++rank) {
    const double odds = fit.misfit_odds[turns[rank].expert];
    turns[rank].is_suspect = odds > kSuspectOdds || (rank < kFringe && odds > standing_out);
  }
  erase_where(turns, [=](const Turn& turn) { return suspects_only && !turn.is_suspect; });
  return {turns.begin(), turns.end()};
}

}  // namespace

void probe(Round& round, const Selection& fit, double routine, double most) {
  const Context& context = round.context();
  std::priority_queue<Turn> turns = first_turns(fit, routine < 1);
  if (turns.empty() || most < 1) return;
  const std::vector<TaskSummary> summaries = task_summaries(fit.mixture, round.table());
  const Lists lists{agreed_tasks(round.table(), context),
                    disputed_tasks(summaries, context.prices)};
  const double dearest =
      context.prices.vary() ? context.prices[context.prices.ascending().back()] : 1;
  while (!turns.empty() && most >= dearest) {
    Turn turn = turns.top();
    turns.pop();
    const std::optional<std::size_t> list = turn.next_list(lists);
    if (!list || (!turn.is_suspect && routine < 1)) continue;
    // Unread cells come first.
    const auto [pass, place] = std::div(turn.next[*list]++, size_of(lists[*list]));
    const Index task = lists[*list][place];
    const double cost = round.top_up(
        turn.expert, task, summaries[task].correlation < kMostRepeatCorrelation ? pass : 0);
    most -= cost;
    routine -= turn.is_suspect ? 0 : cost;
    if (cost > 0) {
      const bool lingers = turn.is_suspect && fit.misfit_odds[turn.expert] > kLingeringOdds;
      ++turn.asked;
      turn.odds -= (lingers ? kSlowClearing : kUsualClearing) / std::sqrt(1 + pass);
    }
    if (turn.odds > kClearedOdds) turns.push(turn);
  }
}

void MisfitWatch::find(const Observations& observations, const std::vector<Label>& guesses,
                       Index groups, const std::vector<Index>& typical, const Poll& poll) {
  fit_ = {observations, guesses, groups, poll};
  for (const Index expert : typical) fit_.misfit_odds[expert] = -kCertainOdds;
  named_ = fit_.misfits;
  erase_where(named_, [this](Index expert) { return fit_.misfit_odds[expert] < 0; });
}

void MisfitWatch::probe(Round& round, Budget budget) {
  const Context& context = round.context();
  const double others = context.prices.of(round.batch());
  const double due = std::max(budget.share * (context.spent() + others), budget.least) - spent_;
  const double before = round.size();
  banditclust::probe(round, fit_, others > 0 ? std::min(due, budget.routine) : 0,
                     std::min(context.spendable() - others, budget.most));
  // With no round left, the batch only shows what the method would still ask.
  if (context.allowance.rounds_left() > 0) spent_ += round.size() - before;
}

void MisfitWatch::persist(const Archive& archive, Index experts) {
  archive.list("misfits", named_, below(experts));
  archive.value("probed", spent_, kCounts);
}

}  // namespace banditclust
