#include "core/methods/batched/explorer.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "core/model/shape.h"

namespace banditclust {
namespace {

// A full panel has so many experts for each group, or the root of the experts in a group if that is
// more.
constexpr double kFullPanel = 25;
// It counts on so many groups more than have been found.
constexpr Index kGroupsAhead = 2;
// If the experts are more than so many full panels, a group may have no member on the panel.
constexpr double kManyPanels = 5;
// Past the plan, the panel grows by this factor in a round, up to so many full ones.
constexpr double kLatePanelGrowth = 2;
constexpr double kMostPanels = 16;
// The affordable panel is this share of the present one, and those whom the round can pay for.
constexpr double kPanelCredit = 0.75;
// These are the fewest and the most tasks of the last stage, for each group but the first.
constexpr double kFewestTasks = 8;
constexpr double kMostTasks = 40;
// Tasks are ranked by their gaps less so many standard errors.
constexpr double kRankingErrors = 1.5;
// For so many tasks that tell a pair apart, a stage takes one that varies. For that many, it takes
// one that the groups leave unexplained.
constexpr std::size_t kVariedEvery = 2;
constexpr std::size_t kUnexplainedEvery = 4;
// One bounded answer shows little, so such a cell is asked so many times at once.
constexpr double kBoundedDraws = 2;
// The mixture is fitted to so many of the best tasks.
constexpr Index kFittedTasks = 256;

// With no more than so many on the panel for each group, the mixture's labels are taken as sure.
constexpr Index kTinyGroup = 3;
// With fewer tasks than this, so many sweeps of EM under the known noise sharpen the centres.
constexpr Index kFewTasks = 8;
constexpr int kNoiseSweeps = 10;

// The search for a rare group leaves out tasks on which two groups of more than so many members
// differ by so many standard errors.
constexpr double kLargeGroup = 8;
constexpr double kPlainGapErrors = 4;
// Members are scarce if there are fewer than so many experts in all, or so many of their group on
// the panel. An expert with this chance of such a group counts as one.
constexpr double kFewExperts = 100;
constexpr double kFewMembers = 50;
constexpr double kScarceChance = 0.1;

// Measuring asks so many more tasks for each of a score's, times the share of closed cells.
constexpr double kSpareTasks = 10;
// It also asks up to so many tasks on which a group's members still differ.
constexpr Index kDoubtfulTasks = 6;

// The check keeps so many of the screen's tasks, and fills up with those that are least explained.
constexpr Index kCheckedTasks = 128;
// A smaller panel than this cannot show that two groups are slices of one.
constexpr Index kFewestForShape = 15;
// An expert with these log odds counts as a member of a further group.
constexpr double kMemberOdds = 1.5;
// A squared gap within a group is no reason for doubt if it is below this share of the least one
// between groups.
constexpr double kSlightGap = 0.18;
// Those gaps are taken at so many standard errors less.
constexpr double kCheckingErrors = 1;

double draws_at_once(const Noise& noise) { return noise.is_bounded() ? kBoundedDraws : 1; }

std::deque<Index> ranking(const std::vector<double>& gaps, const Context& context) {
  const std::vector<Index> order = context.prices.best_first(gaps, context.random);
  return {order.begin(), order.end()};
}

std::deque<Index> pair_ranking(const Centres& centres, Label one, Label other,
                               const Context& context) {
  std::vector<double> separations(centres.tasks());
  for (Index task = 0; task < centres.tasks(); ++task)
    separations[task] = centres.separation(task, one, other, kRankingErrors);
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

Data Explorer::panel_data(const Observations& observations, const std::vector<Index>& tasks) const {
  std::vector<char> fitted(tasks_);
  for (Index place = 0; place < std::min(kFittedTasks, size_of(tasks)); ++place)
    fitted[tasks[place]] = 1;
  Data data = observations.bundled().data(fit_.chances, most_groups_, fitted);
  Rows rows(experts_);
  for (const Index expert : screen_.panel()) rows[expert] = std::move(data.rows[expert]);
  data.rows = std::move(rows);
  return data;
}

void Explorer::learn(const Observations& observations, const Context& context) {
  if (screen_.panel().empty()) return;
  fit_.update_without_fringe(panel_data(observations, screen_.tasks()), fewest_groups_,
                             most_groups_, Effort::restart, context.examples, context.poll);
  // The centres need only the chances.
  fit_.mixture = {};
}

std::vector<Finding> Explorer::check(const Observations& observations,
                                     const Context& context) const {
  // The screen has kept the tasks that suit these groups, and a further one may lie on others.
  const Centres found(context, observations.table(), screen_.panel(), fit_.chances);
  std::vector<Index> tasks = screen_.tasks();
  tasks.resize(std::min(size_of(tasks), kCheckedTasks));
  for (const Index task : ranking(found.unexplained(), context)) tasks.push_back(task);
  Data data = panel_data(observations, tasks);
  for (const Index expert : fit_.misfits) data.rows[expert].clear();
  const Index groups = fit_.chances.groups();
  if (size_of(screen_.panel()) >= kFewestForShape && !thins_out(data, fit_, true, context.poll))
    return {{Finding::Kind::continuum}};
  Selection more = fit_;
  more.update(data, groups, groups + 1, Effort::restart, context.examples, context.poll);
  if (more.chances.groups() == groups ||
      more.tried[1].score < more.tried[0].score + kFurtherGroupScore)
    return {};
  // Each new group's clearest member.
  std::vector<Index> clearest(groups + 1, kNone);
  std::vector<Index> sizes(groups + 1);
  for (const Index expert : screen_.panel()) {
    const Label label = more.chances.likeliest(expert);
    if (more.chances.log_odds(expert) < kMemberOdds) continue;
    if (sizes[label]++ == 0 ||
        more.chances.log_odds(expert) > more.chances.log_odds(clearest[label]))
      clearest[label] = expert;
  }
  if (*std::min_element(sizes.begin(), sizes.end()) <= kFringe) return {};
  const Centres centres(context, observations.table(), screen_.panel(), more.chances);
  Finding further{Finding::Kind::further_group};
  double within = 0;
  double between = HUGE_VAL;
  for (const auto& [low, high] : pairs_of(groups + 1)) {
    double squares = 0;
    for (Index task = 0; task < tasks_; ++task)
      squares += std::pow(std::max(0.0, centres.separation(task, low, high, kCheckingErrors)), 2);
    if (guess(clearest[low]) != guess(clearest[high])) {
      between = std::min(between, squares);
    } else if (squares > within) {
      within = squares;
      further = {further.kind, clearest[low], clearest[high],
                 pair_ranking(centres, low, high, context).front()};
    }
  }
  if (within < kSlightGap * between) return {};
  return {further};
}

Proposal Explorer::proposal(const Table& table, const Context& context) const {
  const std::vector<Index>& panel = screen_.panel();
  if (panel.empty()) return {Centres(context.noise, context.prices), experts_, 0};
  // The mixture judges an expert by the others, and so is never sure of a group's only member.
  const Index groups = fit_.chances.groups();
  Memberships memberships = size_of(panel) > kTinyGroup * groups
                                ? fit_.chances
                                : Memberships(fit_.chances.labels(), groups, kCertainOdds);
  Centres centres(context, table, panel, memberships);
  // It also lets no number of repeats settle an expert, which on a few tasks blurs the centres.
  for (int sweep = 0; sweep < kNoiseSweeps && tasks_ < kFewTasks; ++sweep) {
    centres.sort(table, panel, memberships);
    centres = {context, table, panel, memberships};
  }
  return {centres, experts_, closed_share(context.cells, table)};
}

Label Explorer::guess(Index expert) const {
  return fit_.chances.log_odds(expert) > 0 ? fit_.chances.likeliest(expert) : kUndecided;
}

Index Explorer::likely_groups() const {
  return std::min(most_groups_, fit_.chances.groups() + kGroupsAhead);
}

// Among many experts a rare group is likelier, and a larger panel costs little beside the trials.
double Explorer::full_panel() const {
  const double groups = likely_groups();
  return kFullPanel * groups * std::max(1.0, std::sqrt(experts_ / groups) / kFullPanel);
}

bool Explorer::may_miss_a_group() const { return experts_ > kManyPanels * full_panel(); }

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
  for (const auto& [low, high] : pairs_of(centres.groups()))
    pairs.push_back(pair_ranking(centres, low, high, context));
  Shortlist shortlist;
  for (const Index task : rare_tasks_) shortlist.add(task);
  for (std::size_t turn = 0; size_of(shortlist.tasks) < std::min<double>(wanted, tasks_); ++turn) {
    if (screen_.tasks().empty()) shortlist.add_next(hinted);
    if (!pairs.empty()) shortlist.add_next(pairs[turn % pairs.size()]);
    if (turn % kVariedEvery == 0) shortlist.add_next(varied);
    if (turn % kUnexplainedEvery == 1) shortlist.add_next(unexplained);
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
      std::clamp(queries / full / 2, kFewestTasks * (groups - 1), kMostTasks * (groups - 1)), full};
  // Past the plan, the groups may be rare, or lie on tasks that were left out.
  Screen::Block next{std::sqrt(first.tasks * last.tasks),
                     std::min(kLatePanelGrowth * had, kMostPanels * full_panel())};
  if (left > 0) next = screen_.next(first, last, left);
  const std::vector<Index> tasks = best_tasks(next.tasks, proposal, round.table(), context);
  const double affordable =
      std::max(first.experts, kPanelCredit * had + queries / size_of(tasks) / unit);
  screen_.ask(round, tasks, std::min(next.experts, affordable), size, unit);
}

RareCells Explorer::rare_cells(const Table& table, const Proposal& proposal,
                               const Context& context) const {
  const Centres& centres = proposal.centres;
  std::vector<Index> tasks;
  for (const Index task : ranking(std::vector<double>(tasks_), context)) {
    bool separates = false;
    for (const auto& [low, high] : pairs_of(centres.groups()))
      separates = separates || (is_large(low) && is_large(high) &&
                                centres.separation(task, low, high, kPlainGapErrors) > 0);
    if (!separates) tasks.push_back(task);
  }
  return {table, tasks, context.noise};
}

bool Explorer::is_large(Label group) const {
  const auto is_member = [&](Index expert) { return guess(expert) == group; };
  return std::count_if(screen_.panel().begin(), screen_.panel().end(), is_member) > kLargeGroup;
}

std::vector<char> Explorer::scarce_experts() const {
  std::vector<double> sizes(fit_.chances.groups());
  for (const Index expert : screen_.panel()) ++sizes[fit_.chances.likeliest(expert)];
  std::vector<char> scarce(experts_, experts_ < kFewExperts ? 1 : 0);
  for (const Index expert : screen_.panel()) {
    for (Label group = 0; group < size_of(sizes); ++group) {
      if (sizes[group] < kFewMembers && fit_.chances.chance(expert, group) > kScarceChance)
        scarce[expert] = 1;
    }
  }
  return scarce;
}

void Explorer::seat(const Batch& cells) {
  std::vector<Index> tasks;
  for (const Request& cell : cells) {
    screen_.seat(cell.expert);
    if (std::count(tasks.begin(), tasks.end(), cell.task) == 0) tasks.push_back(cell.task);
  }
  rare_tasks_ = tasks;
  for (const Index task : screen_.tasks()) {
    if (std::count(rare_tasks_.begin(), rare_tasks_.end(), task) == 0) tasks.push_back(task);
  }
  screen_.keep(tasks);
}

void Explorer::measure(Round& round, double size, const Proposal& proposal,
                       const Context& context) {
  // Closed cells will call for spare scores.
  const double spare = 1 + kSpareTasks * closed_share(context.cells, round.table());
  Shortlist shortlist;
  for (const Score& score : proposal.scores) {
    const std::deque<Index> best = pair_ranking(proposal.centres, score.low, score.high, context);
    for (const Score::Term& term : score.terms) shortlist.add(term.task);
    for (Index place = 0; place < spare * size_of(score.terms) && place < tasks_; ++place)
      shortlist.add(best[place]);
  }
  // Where a group's members still differ, check() may find a further one.
  const std::vector<double>& unexplained = proposal.centres.unexplained();
  const std::deque<Index> doubtful = ranking(unexplained, context);
  for (Index place = 0; place < std::min(kDoubtfulTasks, tasks_); ++place) {
    if (unexplained[doubtful[place]] > kLuckErrors) shortlist.add(doubtful[place]);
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
