#include "core/design/cell_chooser.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "core/design/task_picker.h"

namespace banditclust {
namespace {

constexpr double kAspect = 0.6;     // the pilot's tasks, over the root of its cells
constexpr double kClear = 3;        // log odds past which experts are equally good for a panel
constexpr double kGivesWay = 5;     // log odds past which an expert leaves the budget to newcomers
constexpr double kCertain = 25;     // and past which it is not asked a cell again
constexpr double kOptimism = 1.5;   // standard errors credited to a task that is on trial
constexpr double kKnownPanels = 4;  // after which a task needs no more trial
constexpr double kOpening = 30;     // experts who get a task that nobody has had

}  // namespace

CellChooser::Queue::Queue(std::vector<Index> experts)
    : order(std::move(experts)), rank(order.size()) {
  for (Index place = 0; place < size_of(order); ++place) rank[order[place]] = place;
}

void CellChooser::ask_first(Index task, const Queue& queue, double wanted) {
  std::vector<Index> listed;
  const bool sparse = cells_.listed_on(task) < kSparse * cells_.experts();
  for (Index place = 0; sparse && place < cells_.listed_on(task); ++place) {
    listed.push_back(cells_.listed_expert(task, place));
  }
  std::sort(listed.begin(), listed.end(),
            [&queue](Index a, Index b) { return queue.rank[a] < queue.rank[b]; });
  for (const Index expert : sparse ? listed : queue.order) {
    if (wanted < 1) return;
    if (round_.draws(expert, task) == 0 && round_.may_ask(expert, task))
      wanted -= round_.ask(expert, task);
  }
}

void CellChooser::pilot(double size, double most_tasks, bool everyone) {
  const double cells = size / round_.usual_price();
  const double square = std::max(std::round(kAspect * std::sqrt(cells)), cells / cells_.experts());
  const double wished = everyone ? cells / cells_.experts() : std::min(square, most_tasks);
  const double tasks = std::clamp<double>(std::floor(wished), 1, cells_.tasks());
  const double panel = std::floor(cells / tasks);
  const Queue queue(examples_first(random_.permutation(cells_.experts()), round_.examples()));
  for (const Index task : round_.best_tasks_first(std::vector<double>(cells_.tasks()), random_)) {
    const double cost = std::min<double>(panel, cells_.experts()) * round_.price(task);
    if (round_.size() + 0.5 * cost <= size) ask_first(task, queue, panel);
  }
}

void CellChooser::read_all() {
  const Queue queue(random_.permutation(cells_.experts()));
  for (Index task = 0; task < cells_.tasks(); ++task) ask_first(task, queue, HUGE_VAL);
}

void CellChooser::deepen(double size) {
  const double end = round_.size() + size;
  std::vector<std::vector<Index>> tasks(cells_.experts());
  std::vector<double> lengths;
  for (Index expert = 0; expert < cells_.experts(); ++expert) {
    for (const Table* table : {&round_.table(), &round_.planned()}) {
      for (const Entry& entry : table->rows()[expert]) tasks[expert].push_back(entry.task);
    }
    lengths.push_back(size_of(tasks[expert]));
  }
  const std::vector<Index> order = best_first(lengths, random_);
  for (double before = -1; round_.size() > before;) {
    before = round_.size();
    for (const Index expert : order) {
      for (const Index task : tasks[expert]) {
        if (round_.size() + 1 > end) return;
        if (round_.size() + round_.price(task) <= end && round_.may_ask(expert, task))
          round_.ask(expert, task, end - round_.size());
      }
    }
  }
}

// Clear experts tell most about a task. The classes take turns.
CellChooser::Queue CellChooser::clearest_first() {
  std::vector<double> clarity(cells_.experts());
  for (Index expert = 0; expert < cells_.experts(); ++expert)
    clarity[expert] = std::min(memberships_.clarity(expert), kClear);
  std::vector<double> seated(memberships_.classes());
  std::vector<double> turn(clarity.size());
  for (const Index expert : best_first(clarity, random_))
    turn[expert] = -++seated[memberships_.likeliest(expert)];
  return Queue(examples_first(best_first(turn, random_), round_.examples()));
}

void CellChooser::try_tasks(double size) {
  const Queue queue = clearest_first();
  const double panel = std::max(10.0, 0.7 * std::sqrt(size / round_.usual_price())) *
                       std::sqrt(memberships_.classes() / 2.0);
  const double end = round_.size() + size;
  std::vector<double> promise;
  for (const ColumnFit& task : fit_.tasks)
    promise.push_back(task.separation + kOptimism * task.doubt);
  for (const Index task : round_.best_tasks_first(promise, random_)) {
    if (end - round_.size() < 0.5 * std::min(panel * round_.price(task), size)) continue;
    // A task that is well known learns more from the experts who need it.
    if (fit_.scales[task].cells < kKnownPanels * panel) ask_first(task, queue, panel);
  }
}

void CellChooser::settle_experts(double size, double sure, bool few_rounds, Index first_newcomer) {
  struct Turn {
    double settled;  // the least comes first
    Index tie;
    Index expert;
    bool operator<(const Turn& other) const {
      return std::tie(settled, tie) > std::tie(other.settled, other.tie);
    }
  };
  // Log odds overstate what correlated cells have shown, so their count weighs in too.
  const auto settled = [](double log_odds, double draws) {
    return log_odds / std::pow(std::max(1.0, draws), 0.3) + 0.4 * std::log(draws + 1e-3);
  };
  TaskPicker picker(round_, fit_, few_rounds ? 0.5 : 1, random_);
  std::priority_queue<Turn> turns;
  std::vector<TaskPicker::Doubts> doubts(cells_.experts());
  std::vector<double> draws(cells_.experts());
  const std::vector<Index> ties = random_.permutation(cells_.experts());
  for (Index expert = 0; expert < cells_.experts(); ++expert) {
    for (const Entry& entry : round_.table().rows()[expert]) draws[expert] += entry.weight;
    const double clarity = memberships_.clarity(expert);
    const bool gives_way = expert < first_newcomer && first_newcomer < cells_.experts();
    if (clarity >= (gives_way ? std::min(sure, kGivesWay) : sure) || !round_.has_room(expert))
      continue;
    doubts[expert] = picker.doubts(memberships_.of(expert));
    for (const auto& [task, count, unused] : round_.planned().rows()[expert]) {
      picker.expect(doubts[expert], task, round_.table().draws(expert, task), count);
      draws[expert] += count;
    }
    turns.push({settled(TaskPicker::margin(doubts[expert]), draws[expert]), ties[expert], expert});
  }
  // A lone cell of an unread task says nothing, so such a task is opened for a whole panel.
  std::map<Index, double> opened;
  double end = round_.size() + size;
  while (!turns.empty() && round_.size() < end) {
    Turn turn = turns.top();
    turns.pop();
    const Index expert = turn.expert;
    // However clear a newcomer seems, further answers may show it to be a stranger.
    const double certain = expert < first_newcomer ? kCertain : HUGE_VAL;
    const auto task =
        round_.has_room(expert) ? picker.pick(expert, doubts[expert], certain) : std::nullopt;
    if (!task) continue;
    const double had = round_.draws(expert, *task);
    const double count = round_.ask(expert, *task, end - round_.size());
    if (fit_.scales[*task].cells == 0 && opened[*task]++ == 0 && draws[expert] > 0)
      end -= std::min<double>(kOpening, cells_.listed_on(*task)) * round_.price(*task);
    picker.expect(doubts[expert], *task, had, count);
    draws[expert] += count;
    const double margin = TaskPicker::margin(doubts[expert]);
    turn.settled = settled(margin, draws[expert]);
    if (margin < sure) turns.push(turn);
  }
  if (opened.empty()) return;
  const Queue queue = clearest_first();
  for (const auto& [task, asked] : opened) ask_first(task, queue, kOpening - asked);
}

}  // namespace banditclust
