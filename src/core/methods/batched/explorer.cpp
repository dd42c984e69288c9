#include "core/methods/batched/explorer.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace banditclust {
namespace {

double draws_at_once(const Noise& noise) { return noise.is_bounded() ? 2 : 1; }

std::deque<Index> ranking(const std::vector<double>& gaps, const Context& context) {
  const std::vector<Index> order = context.prices.best_first(gaps, context.random);
  return {order.begin(), order.end()};
}

std::deque<Index> pair_ranking(const Centres& centres, Label one, Label other,
                               const Context& context) {
  std::vector<double> separations(centres.tasks());
  for (Index task = 0; task < centres.tasks(); ++task)
    separations[task] = centres.separation(task, one, other, kMargin);
  return ranking(separations, context);
}

// Tasks in the order in which they are first offered.
struct Shortlist {
  void add(Index task) {
    if (taken.insert(task).second) tasks.push_back(task);
  }
  // Takes a ranking's best that is not yet taken, and uses the ranking up so far.
  void add_next(std::deque<Index>& ranking) {
    while (!ranking.empty() && taken.count(ranking.front()) > 0) ranking.pop_front();
    if (!ranking.empty()) add(ranking.front());
  }

  std::vector<Index> tasks;
  std::set<Index> taken;
};

}  // namespace

double closed_share(const Cells& cells, const Table& table) {
  double read = 1;
  for (const Row& row : table.rows()) read += size_of(row);
  return 1 - static_cast<double>(cells.listed()) / cells.experts() / cells.tasks() +
         cells.lost() / (read + cells.lost());
}

Explorer::Explorer(const Problem& problem)
    : experts_(problem.experts),
      tasks_(problem.tasks),
      fewest_groups_(problem.fewest_groups),
      most_groups_(problem.most_groups),
      fit_(problem.experts, problem.fewest_groups) {}

void Explorer::learn(const Observations& observations, const Context& context) {
  if (screen_.panel().empty()) return;
  std::vector<char> fitted(tasks_);
  for (Index place = 0; place < std::min(kSample, size_of(screen_.tasks())); ++place)
    fitted[screen_.tasks()[place]] = 1;
  Data data = observations.bundled().data(fit_.chances, most_groups_, fitted);
  Rows rows(experts_);
  for (const Index expert : screen_.panel()) rows[expert] = std::move(data.rows[expert]);
  data.rows = std::move(rows);
  fit_.update(data, fewest_groups_, most_groups_, Effort::restart, context.examples, context.poll);
  // The centres need only the chances.
  fit_.mixture = {};
}

Proposal Explorer::proposal(const Table& table, const Context& context) const {
  const std::vector<Index>& panel = screen_.panel();
  if (panel.empty()) return {Centres(context.noise, context.prices), experts_, 0};
  // The mixture judges an expert by the others, and so is never sure of a group's only member.
  const Index groups = fit_.chances.groups();
  const Memberships memberships = size_of(panel) > 3 * groups
                                      ? fit_.chances
                                      : Memberships(fit_.chances.labels(), groups, kNegligible);
  return {{context, table, panel, memberships}, experts_, closed_share(context.cells, table)};
}

Label Explorer::guess(Index expert) const {
  return fit_.chances.log_odds(expert) > 0 ? fit_.chances.likeliest(expert) : kUndecided;
}

Index Explorer::likely_groups() const { return std::min(most_groups_, fit_.chances.groups() + 2); }

// Among many experts a rare group is likelier, and a larger panel costs little beside the trials.
double Explorer::full_panel() const {
  const double groups = likely_groups();
  return kFullPanel * groups * std::max(1.0, std::sqrt(experts_ / groups) / kFullPanel);
}

std::vector<Index> Explorer::best_tasks(double wanted, const Proposal& proposal, const Table& table,
                                        const Context& context) const {
  const Centres& centres = proposal.centres;
  std::vector<double> variation =
      Centres(context, table, screen_.panel(), {experts_, 1}).unexplained();
  for (Index task = 0; task < tasks_; ++task) {
    if (context.cells.listed_on(task) < 2) variation[task] = -HUGE_VAL;
  }
  std::deque<Index> varied = ranking(variation, context);
  std::deque<Index> unexplained = ranking(centres.unexplained(), context);
  std::deque<Index> hinted(context.likely_tasks.begin(), context.likely_tasks.end());
  std::vector<std::deque<Index>> pairs;
  for (Label high = 1; high < centres.groups(); ++high) {
    for (Label low = 0; low < high; ++low)
      pairs.push_back(pair_ranking(centres, low, high, context));
  }
  Shortlist shortlist;
  for (std::size_t turn = 0; size_of(shortlist.tasks) < std::min<double>(wanted, tasks_); ++turn) {
    if (screen_.tasks().empty()) shortlist.add_next(hinted);
    if (!pairs.empty()) shortlist.add_next(pairs[turn % pairs.size()]);
    if (turn % 2 == 0) shortlist.add_next(varied);
    if (turn % 4 == 1) shortlist.add_next(unexplained);
  }
  return shortlist.tasks;
}

void Explorer::screen(Round& round, double size, double left, const Proposal& proposal,
                      const Context& context) {
  const double groups = likely_groups();
  const double unit = draws_at_once(context.noise);
  const double queries = size / context.prices.usual();
  const double had = size_of(screen_.panel());
  const double full = std::min<double>(experts_, full_panel());
  const Screen::Block first{
      std::clamp<double>(std::round(queries / (2 * groups * unit)), 1, tasks_),
      2 * kFirstCells * groups};
  const Screen::Block last{
      std::clamp(queries / full / 2, kFewestTasks * (groups - 1), 5 * kFewestTasks * (groups - 1)),
      full};
  // Past the plan, the groups may be rare, or lie on tasks that were left out.
  Screen::Block next{std::sqrt(first.tasks * last.tasks), std::min(2 * had, 16 * full_panel())};
  if (left > 0) next = screen_.next(first, last, left);
  const std::vector<Index> tasks = best_tasks(next.tasks, proposal, round.table(), context);
  const double affordable = std::max(first.experts, 0.75 * had + queries / size_of(tasks) / unit);
  screen_.ask(round, tasks, std::min(next.experts, affordable), size, unit);
}

void Explorer::measure(Round& round, double size, const Proposal& proposal,
                       const Context& context) {
  // Closed cells will call for spare scores.
  const double spare = 1 + 10 * closed_share(context.cells, round.table());
  Shortlist shortlist;
  for (const Score& score : proposal.scores) {
    const std::deque<Index> best = pair_ranking(proposal.centres, score.low, score.high, context);
    for (const Score::Term& term : score.terms) shortlist.add(term.task);
    for (Index place = 0; place < spare * size_of(score.terms) && place < tasks_; ++place)
      shortlist.add(best[place]);
  }
  const std::vector<Index> tasks = shortlist.tasks;
  for (const Index task : screen_.tasks()) shortlist.add(task);
  const double experts = std::min(full_panel(), size / context.prices.usual() / size_of(tasks) / 2);
  screen_.ask(round, tasks, experts, size, draws_at_once(context.noise));
  screen_.keep(shortlist.tasks);
}

void Explorer::persist(const Archive& archive) {
  screen_.persist(archive, experts_, tasks_);
  fit_.persist(archive.scope("fit"), {1.0 * fewest_groups_, 1.0 * most_groups_}, tasks_);
}

}  // namespace banditclust
