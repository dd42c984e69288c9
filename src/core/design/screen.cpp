#include "core/design/screen.h"

#include <algorithm>

namespace banditclust {
namespace {

// The first stage of a screen by variance gives each task so many cells, the fewest that show
// whether it varies.
constexpr double kFirstCells = 3;

// That stage takes at most this share of the screen.
constexpr double kMostFirstShare = 0.5;
// The last stage of a screen by variance is a block of this share of the screen.
constexpr double kLastBlockShare = 0.6;
// Such a screen is worth its rounds only if it narrows the tasks by this factor, and the table has
// that share of its cells.
constexpr double kLeastNarrowing = 2;
constexpr double kLeastScreenedDensity = 0.5;

// The first stage of a screen by gaps has so many experts for each group, and gives each task so
// many cells for each group.
constexpr double kFirstPanel = 6;
constexpr double kFirstGroupCells = 2;
// The last stage, and one that dwells on a few tasks, plans for so many draws of each cell.
constexpr double kLastDraws = 2;
// A full panel has so many experts for each group, or the root of the experts in a group if that is
// more.
constexpr double kFullPanel = 25;
// Past the plan, the panel grows by this factor in a round, up to so many full ones.
constexpr double kLatePanelGrowth = 2;
constexpr double kMostPanels = 16;
// The panel has this share of a stage's cells already, so it can afford that share of its members,
// and those whom the round pays for.
constexpr double kPanelCredit = 0.75;
// These are the fewest and the most tasks of the last stage, for each group but the first.
constexpr double kFewestTasks = 8;
constexpr double kMostTasks = 40;
// For so many tasks that tell a pair apart, a stage takes one that varies. For that many, it takes
// one that the groups leave unexplained.
constexpr std::size_t kVariedEvery = 2;
constexpr std::size_t kUnexplainedEvery = 4;
// One bounded answer shows little, so such a cell is asked so many times at once.
constexpr double kBoundedDraws = 2;

double draws_at_once(const Noise& noise) { return noise.is_bounded() ? kBoundedDraws : 1; }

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

double full_panel(double experts, double groups) {
  return kFullPanel * groups * std::max(1.0, std::sqrt(experts / groups) / kFullPanel);
}

void Screen::seat(const Batch& cells) {
  Shortlist shortlist;
  for (const Request& cell : cells) {
    if (std::count(panel_.begin(), panel_.end(), cell.expert) == 0) panel_.push_back(cell.expert);
    shortlist.add(cell.task);
  }
  seated_tasks_ = shortlist.tasks;
  for (const Index task : tasks_) shortlist.add(task);
  tasks_ = shortlist.tasks;
}

Block Screen::next(Block first, Block last, double left) const {
  if (tasks_.empty() && left > 1) return first;
  const auto toward = [left](double from, double to) {
    return std::pow(from, 1 - 1 / left) * std::pow(to, 1 / left);
  };
  return {toward(std::max(1, size_of(panel_)), last.experts),
          std::round(std::min(first.tasks, toward(size_of(tasks_), last.tasks)))};
}

double Screen::narrow_by_variance(Round& round, double queries, const std::vector<double>& units) {
  const Cells& cells = round.cells();
  const Allowance& allowance = round.context().allowance;
  const double block = kLastBlockShare * queries;
  const double last = std::ceil(std::max(kBlockAspect * std::sqrt(block), block / cells.experts()));
  const double widest = std::min<double>(cells.tasks(), kMostFirstShare * queries / kFirstCells);
  if (!(widest >= kLeastNarrowing * last) || cells.density() < kLeastScreenedDensity) return 0;
  // Each stage narrows the tasks by a factor of about e, and half of the rounds are left.
  const double stages =
      std::min(std::floor(allowance.rounds() / 2), std::ceil(1 + std::log(widest / last)));
  const double left = stages - allowance.rounds_in_all();
  if (stages < 2 || left <= 0) return 0;
  const double panel = std::ceil(block / last);
  const double first = std::min(widest, std::floor(queries / stages / kFirstCells));
  std::vector<Index> tasks = round.best_tasks_first(relative_variances(round.table(), units));
  tasks.resize(static_cast<std::size_t>(next({panel, first}, {panel, last}, left).tasks));
  ask(round, tasks, panel, round.usual_price() * queries / stages, 1);
  return left - 1;
}

std::vector<Index> Screen::best_tasks(double wanted, const GroupMeans& means,
                                      const Round& round) const {
  const Context& context = round.context();
  const Index tasks = context.cells.tasks();
  std::vector<double> variation =
      GroupMeans(context.noise, round.table(), panel_, {context.cells.experts(), 1}).unexplained();
  for (Index task = 0; task < tasks; ++task) {
    if (context.cells.listed_on(task) < 2) variation[task] = -HUGE_VAL;
  }
  Ranking varied = ranking(variation, context);
  Ranking unexplained = ranking(means.unexplained(), context);
  Ranking hinted(context.likely_tasks.begin(), context.likely_tasks.end());
  std::vector<Ranking> pairs;
  for (const auto& [low, high] : pairs_of(means.groups()))
    pairs.push_back(pair_ranking(means, low, high, context));
  Shortlist shortlist;
  for (const Index task : seated_tasks_) shortlist.add(task);
  for (std::size_t turn = 0; size_of(shortlist.tasks) < std::min<double>(wanted, tasks); ++turn) {
    if (tasks_.empty()) shortlist.add_next(hinted);
    if (!pairs.empty()) shortlist.add_next(pairs[turn % pairs.size()]);
    if (turn % kVariedEvery == 0) shortlist.add_next(varied);
    if (turn % kUnexplainedEvery == 1) shortlist.add_next(unexplained);
  }
  return shortlist.tasks;
}

void Screen::narrow_by_gaps(Round& round, double cost, double left, const GroupMeans& means,
                            double groups) {
  const Cells& cells = round.cells();
  const double unit = draws_at_once(round.context().noise);
  const double queries = cost / round.usual_price();
  const double had = size_of(panel_);
  const double full = full_panel(cells.experts(), groups);
  const double panel = std::min<double>(cells.experts(), full);
  const Block first{kFirstPanel * groups,
                    std::clamp<double>(std::round(queries / (kFirstGroupCells * groups * unit)), 1,
                                       cells.tasks())};
  const Block last{panel, std::clamp(queries / panel / kLastDraws, kFewestTasks * (groups - 1),
                                     kMostTasks * (groups - 1))};
  // Past the plan, the groups may be rare, or lie on tasks that were left out.
  const Block stage = left > 0 ? next(first, last, left)
                               : Block{std::min(kLatePanelGrowth * had, kMostPanels * full),
                                       std::sqrt(first.tasks * last.tasks)};
  const std::vector<Index> tasks = best_tasks(stage.tasks, means, round);
  const double affordable =
      std::max(first.experts, kPanelCredit * had + queries / size_of(tasks) / unit);
  ask(round, tasks, std::min(stage.experts, affordable), cost, unit);
}

void Screen::dwell(Round& round, double cost, Shortlist tasks, double groups) {
  const std::vector<Index> asked = tasks.tasks;
  for (const Index task : tasks_) tasks.add(task);
  const double experts = std::min(full_panel(round.cells().experts(), groups),
                                  cost / round.usual_price() / size_of(asked) / kLastDraws);
  ask(round, asked, experts, cost, draws_at_once(round.context().noise));
  tasks_ = tasks.tasks;
}

// It also takes enough experts to have room for the queries.
void Screen::enlarge_panel(const Round& round, double wanted, double queries) {
  std::vector<char> seated(round.cells().experts());
  const auto seat = [&](Index expert) {
    seated[expert] = 1;
    if (round.room(expert) < 1) return;
    --wanted;
    queries -= round.room(expert);
  };
  std::for_each(panel_.begin(), panel_.end(), seat);
  for (const Index expert :
       examples_first(round.random().permutation(size_of(seated)), round.examples())) {
    if (wanted < 1 && queries <= 0) break;
    if (seated[expert] != 0 || round.room(expert) < 1) continue;
    panel_.push_back(expert);
    seat(expert);
  }
}

void Screen::ask(Round& round, const std::vector<Index>& tasks, double experts, double size,
                 double unit) {
  tasks_ = tasks;
  seated_tasks_.clear();
  enlarge_panel(round, experts, size / round.usual_price());
  // A stage that is too small to repeat every task asks singly.
  if (size <= kBoundedDraws * size_of(tasks) * round.usual_price()) unit = 1;
  double tasks_left = size_of(tasks);
  for (const Index task : tasks) {
    std::vector<Index> asked;
    std::copy_if(panel_.begin(), panel_.end(), std::back_inserter(asked),
                 [&](Index expert) { return round.may_ask(expert, task); });
    // Each task draws its own experts, since a few may all be of one group.
    round.random().shuffle(asked.begin(), asked.end());
    std::vector<double> had(asked.size());
    for (std::size_t place = 0; place < asked.size(); ++place)
      had[place] = round.draws(asked[place], task);
    // The tasks share the cost equally, so a dear one gets fewer draws.
    const double price = round.price(task);
    const double level = water_level(had, size / tasks_left / price);
    double owed = unit * round.random().uniform();
    for (std::size_t place = 0; place < asked.size(); ++place) {
      owed += std::max(0.0, level - had[place]);
      const double fair = unit * std::ceil(round.room(asked[place]) / tasks_left / unit);
      const double wanted = std::min({unit * std::floor(owed / unit), fair, size / price});
      const double count = wanted >= 1 ? round.ask(asked[place], task, wanted) : 0;
      owed -= count;
      size -= count * price;
    }
    --tasks_left;
  }
}

void Screen::persist(const Archive& archive, Index experts, Index tasks) {
  archive.list("panel", panel_, below(experts));
  archive.list("focus", tasks_, below(tasks));
}

}  // namespace banditclust
