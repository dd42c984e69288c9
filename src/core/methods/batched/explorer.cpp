#include "core/methods/batched/explorer.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/design/task_picker.h"
#include "core/methods/mixture/contest.h"
#include "core/methods/mixture/weighed.h"

namespace banditclust {
namespace {

// Experts for each group: on one task in the first stage, and on the first and the full panel.
constexpr double kFirstCells = 2;
constexpr double kFirstPanel = 6;
constexpr double kFullPanel = 25;
// Tasks for each group after the first, in the last stage.
constexpr double kFewestTasks = 8;
constexpr double kMostTasks = 40;

constexpr double kKept = 0.7;  // of the panel, whom a stage need not ask again to take in others
constexpr double kMostFitted = 200;  // tasks that the mixture takes
constexpr double kDoubt = 1.5;       // standard errors taken off a gap

double draws_at_once(const Noise& noise) { return noise.is_bounded() ? 2 : 1; }

std::vector<Index> pair_ranking(const Centres& centres, Label one, Label other, Index tasks,
                                Stream& random) {
  std::vector<double> separations(tasks);
  for (Index task = 0; task < tasks; ++task)
    separations[task] = centres.separation(task, one, other, kDoubt);
  return centres.prices().best_first(separations, random);
}

// Tasks in the order in which they are first offered.
class Shortlist {
 public:
  explicit Shortlist(Index tasks) : taken_(tasks) {}

  void add(Index task) {
    if (std::exchange(taken_[task], 1) == 0) tasks.push_back(task);
  }
  // Takes a ranking's best that is not yet taken. Rankings are reversed, and used up.
  void add_next(std::vector<Index>& ranking) {
    while (!ranking.empty() && taken_[ranking.back()] != 0) ranking.pop_back();
    if (!ranking.empty()) add(ranking.back());
  }

  std::vector<Index> tasks;

 private:
  std::vector<char> taken_;
};

std::vector<Index> reversed(std::vector<Index> ranking) {
  std::reverse(ranking.begin(), ranking.end());
  return ranking;
}

// The draws that every cell would have, once `more` were given to those with fewest.
double water_level(std::vector<double> draws, double more) {
  std::sort(draws.begin(), draws.end());
  double level = 0;
  for (std::size_t filled = 0; filled < draws.size(); ++filled) {
    if (filled > 0 && draws[filled] >= level) break;
    more += draws[filled];
    level = more / static_cast<double>(filled + 1);
  }
  return level;
}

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
      fits_(problem.experts, problem.fewest_groups) {}

void Explorer::learn(const Readings& readings, const Context& context) {
  if (panel_.empty()) return;
  Standardised scores = weighed(readings, most_groups_, fits_.leader());
  std::vector<char> fitted(tasks_);
  for (Index place = 0; place < std::min<double>(kMostFitted, size_of(focus_)); ++place)
    fitted[focus_[place]] = 1;
  Rows rows(experts_);
  for (const Index expert : panel_) {
    std::copy_if(scores.rows[expert].begin(), scores.rows[expert].end(),
                 std::back_inserter(rows[expert]),
                 [&fitted](const Entry& cell) { return fitted[cell.task] != 0; });
  }
  scores.rows = std::move(rows);
  for (Scale& scale : scores.scales) scale.spread *= fitted[scale.task];
  fits_ = hold_contest(scores, fits_, fewest_groups_, most_groups_, false, context);
}

Draft Explorer::draft(const Table& table, const Context& context, const Table* part) const {
  if (panel_.empty()) return {Centres(context.noise, context.prices), experts_, 0};
  // The mixture judges an expert by the others, and so is never sure of a group's only member.
  constexpr double kCertain = 30;
  Memberships memberships = fits_.leader();
  if (size_of(panel_) <= 3 * memberships.classes()) {
    std::vector<Label> labels(experts_, kUndecided);
    for (const Index expert : panel_) labels[expert] = memberships.likeliest(expert);
    memberships = {labels, memberships.classes(), kCertain};
  }
  return {
      {context, table, panel_, memberships, part}, experts_, closed_share(context.cells, table)};
}

Label Explorer::guess(Index expert) const {
  return fits_.leader().clarity(expert) > 0 ? fits_.leader().likeliest(expert) : kUndecided;
}

Index Explorer::likely_groups() const {
  return std::min(most_groups_, fits_.leader().classes() + 2);
}

// Among many experts a rare group is likelier, and a larger panel costs little beside the trials.
double Explorer::full_panel() const {
  constexpr double kMany = 500;
  const double groups = likely_groups();
  return kFullPanel * groups * std::max(1.0, std::sqrt(experts_ / kMany / groups));
}

std::vector<Index> Explorer::best_tasks(double wanted, const Draft& draft, const Table& table,
                                        const Context& context) const {
  const Centres& centres = draft.centres;
  std::vector<double> variation = Centres(context, table, panel_, {experts_, 1}).unexplained();
  for (Index task = 0; task < tasks_; ++task) {
    if (context.cells.listed_on(task) < 2) variation[task] = -HUGE_VAL;
  }
  std::vector<Index> varied = reversed(context.prices.best_first(variation, context.random));
  std::vector<Index> unexplained =
      reversed(context.prices.best_first(centres.unexplained(), context.random));
  std::vector<std::vector<Index>> pairs;
  for (Label high = 1; high < centres.groups(); ++high) {
    for (Label low = 0; low < high; ++low)
      pairs.push_back(reversed(pair_ranking(centres, low, high, tasks_, context.random)));
  }
  std::vector<Index> hinted = reversed(context.likely_tasks);
  Shortlist shortlist(tasks_);
  for (std::size_t turn = 0; size_of(shortlist.tasks) < std::min<double>(wanted, tasks_); ++turn) {
    if (focus_.empty()) shortlist.add_next(hinted);
    if (!pairs.empty()) shortlist.add_next(pairs[turn % pairs.size()]);
    if (turn % 2 == 0) shortlist.add_next(varied);
    if (turn % 4 == 1) shortlist.add_next(unexplained);
  }
  return shortlist.tasks;
}

void Explorer::enlarge_panel(double wanted, double queries, const std::vector<double>& room,
                             const Context& context) {
  std::vector<char> seated(experts_);
  const auto seat = [&](Index expert) {
    seated[expert] = 1;
    if (room[expert] < 1) return;
    --wanted;
    queries -= room[expert];
  };
  std::for_each(panel_.begin(), panel_.end(), seat);
  for (const Index expert :
       examples_first(context.random.permutation(experts_), context.examples)) {
    if (wanted < 1 && queries <= 0) break;
    if (seated[expert] != 0 || room[expert] < 1) continue;
    panel_.push_back(expert);
    seat(expert);
  }
}

void Explorer::ask(Batch& batch, const std::vector<Index>& tasks, double size, const Table& table,
                   std::vector<double>& room, const Context& context) const {
  const double unit =
      size > 2 * size_of(tasks) * context.prices.usual() ? draws_at_once(context.noise) : 1;
  double tasks_left = size_of(tasks);
  for (const Index task : tasks) {
    std::vector<Index> asked;
    std::copy_if(panel_.begin(), panel_.end(), std::back_inserter(asked), [&](Index expert) {
      return room[expert] >= 1 && context.cells.open(expert, task);
    });
    // Each task draws its own experts, since a few may all be of one group.
    context.random.shuffle(asked.begin(), asked.end());
    std::vector<double> had;
    had.reserve(asked.size());
    for (const Index expert : asked) had.push_back(table.draws(expert, task));
    // The tasks share the cost equally, so a dear one gets fewer draws.
    const double price = context.prices[task];
    const double level = water_level(had, size / tasks_left / price);
    double owed = unit * context.random.uniform();
    for (std::size_t place = 0; place < asked.size(); ++place) {
      const Index expert = asked[place];
      owed += std::max(0.0, level - had[place]);
      const double fair = unit * std::ceil(room[expert] / tasks_left / unit);
      const double count =
          std::floor(std::min({unit * std::floor(owed / unit), fair, room[expert], size / price}));
      if (count < 1) continue;
      // A first answer comes singly, which shows the mixture the task's values and its noise.
      const double first = had[place] == 0 && count > 1 ? 1 : 0;
      if (first > 0) batch.push_back({expert, task, 1});
      batch.push_back({expert, task, whole_draws(count - first)});
      owed -= count;
      size -= count * price;
      room[expert] -= count;
    }
    --tasks_left;
  }
}

void Explorer::screen(Batch& batch, const Stage& stage, const Draft& draft, const Table& table,
                      std::vector<double> room, const Context& context) {
  const double groups = likely_groups();
  const double unit = draws_at_once(context.noise);
  const double queries = stage.size / context.prices.usual();
  const double first_panel = kFirstPanel * groups;
  const double full = std::min<double>(experts_, full_panel());
  const double last =
      std::clamp(queries / full / 2, kFewestTasks * (groups - 1), kMostTasks * (groups - 1));
  const double widest = std::clamp<double>(queries / (kFirstCells * groups * unit), 1, tasks_);

  double tasks = stage.left == 1 ? std::min(widest, last) : widest;
  double panel = stage.left == 1 ? full : first_panel;
  if (stage.left == 0) {
    // The groups may be rare, or lie on tasks that were left out.
    tasks = std::sqrt(widest * last);
    panel = std::min(2.0 * size_of(panel_), 16 * full_panel());
  } else if (!focus_.empty()) {
    const auto toward = [&stage](double from, double to) {
      return from * std::pow(to / from, 1 / stage.left);
    };
    tasks = std::min(widest, stage.narrows ? toward(size_of(focus_), last) : widest);
    panel = toward(std::max(1, size_of(panel_)), full);
  }
  std::vector<Index> focus = best_tasks(std::round(tasks), draft, table, context);
  focus_ = std::move(focus);
  panel = std::min(
      panel, std::max(first_panel, kKept * size_of(panel_) + queries / size_of(focus_) / unit));
  enlarge_panel(panel, queries, room, context);
  ask(batch, focus_, stage.size, table, room, context);
}

void Explorer::measure(Batch& batch, double size, const Draft& draft, const Table& table,
                       std::vector<double> room, const Context& context) {
  // Closed cells will call for spare scores.
  const double spare = 1 + 10 * closed_share(context.cells, table);
  Shortlist shortlist(tasks_);
  for (const Score& score : draft.scores) {
    std::vector<Index> ranking =
        pair_ranking(draft.centres, score.low, score.high, tasks_, context.random);
    for (const Score::Term& term : score.terms) shortlist.add(term.task);
    for (Index place = 0; place < spare * size_of(score.terms) && place < tasks_; ++place)
      shortlist.add(ranking[place]);
  }
  const std::vector<Index> tasks = shortlist.tasks;
  for (const Index task : focus_) shortlist.add(task);
  focus_ = shortlist.tasks;
  const double queries = size / context.prices.usual();
  enlarge_panel(std::min(full_panel(), queries / size_of(tasks) / 2), queries, room, context);
  ask(batch, tasks, size, table, room, context);
}

void Explorer::persist(const Archive& archive) {
  archive.list("panel", panel_, below(experts_));
  archive.list("focus", focus_, below(tasks_));
  fits_.persist(archive.scope("fit"),
                {static_cast<double>(fewest_groups_), static_cast<double>(most_groups_)});
}

}  // namespace banditclust
