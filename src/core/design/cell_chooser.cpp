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

// A task is tried on at least so many experts.
constexpr double kSmallestPanel = 10;
// A task with so many panels' cells is well known, and learns more from the experts who need it.
constexpr double kKnownPanels = 4;
// A lone cell of an unread task says nothing, so such a task is opened for so many experts.
constexpr double kOpeningPanel = 30;
// When rounds are few, answers are counted on for this share of their worth, in case they go badly.
constexpr double kCautiousProgress = 0.5;

}  // namespace

void CellChooser::read_all() {
  for (Index task = 0; task < cells_.tasks(); ++task) {
    for (Index place = 0; place < cells_.listed_on(task); ++place) {
      const Index expert = cells_.listed_expert(task, place);
      if (round_.may_ask(expert, task)) round_.ask(expert, task);
    }
  }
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
          round_.deepen(expert, task, end - round_.size());
      }
    }
  }
}

// Clear experts tell most about a task. The groups take turns.
Queue CellChooser::clearest_first() {
  std::vector<double> log_odds(cells_.experts());
  for (Index expert = 0; expert < cells_.experts(); ++expert)
    log_odds[expert] = std::min(memberships_.log_odds(expert), kClearOdds);
  std::vector<double> seated(memberships_.groups());
  std::vector<double> turn(log_odds.size());
  for (const Index expert : best_first(log_odds, random_))
    turn[expert] = -++seated[memberships_.likeliest(expert)];
  return Queue(examples_first(best_first(turn, random_), round_.examples()));
}

void CellChooser::try_tasks(double size) {
  const Queue queue = clearest_first();
  const double panel =
      std::max(kSmallestPanel, kBlockAspect * std::sqrt(size / round_.usual_price())) *
      std::sqrt(memberships_.groups() / 2.0);
  const double end = round_.size() + size;
  std::vector<double> promise;
  for (const TaskSummary& task : summaries_)
    promise.push_back(task.separation + kLuckErrors * task.error);
  for (const Index task : round_.best_tasks_first(promise)) {
    if (end - round_.size() < 0.5 * std::min(panel * round_.price(task), size)) continue;
    if (summaries_[task].cells < kKnownPanels * panel) queue.ask_first(round_, task, panel);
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
  TaskPicker picker(round_, mixture_, summaries_, few_rounds ? kCautiousProgress : 1);
  std::priority_queue<Turn> turns;
  std::vector<TaskPicker::Pairs> pairs(cells_.experts());
  const std::vector<Index> ties = random_.permutation(cells_.experts());
  for (Index expert = 0; expert < cells_.experts(); ++expert) {
    const double log_odds = memberships_.log_odds(expert);
    const bool gives_way = expert < first_newcomer && first_newcomer < cells_.experts();
    if (log_odds >= (gives_way ? std::min(sure, kSettledOdds) : sure) || round_.room(expert) < 1)
      continue;
    pairs[expert] = picker.pairs(memberships_.of(expert));
    for (const auto& [task, count, unused] : round_.planned().rows()[expert])
      picker.expect(pairs[expert], task, round_.table().draws(expert, task), count);
    // An expert with no answer has no label, and so comes first.
    const bool is_unread = round_.table().rows()[expert].empty();
    turns.push({is_unread ? -1 : TaskPicker::margin(pairs[expert]), ties[expert], expert});
  }
  std::map<Index, double> opened;
  double end = round_.size() + size;
  while (!turns.empty() && round_.size() < end) {
    Turn turn = turns.top();
    turns.pop();
    const Index expert = turn.expert;
    if (round_.room(expert) < 1) continue;
    const auto task = picker.pick(expert, pairs[expert]);
    if (!task) continue;
    const double had = round_.draws(expert, *task);
    const double count = round_.deepen(expert, *task, end - round_.size());
    if (summaries_[*task].cells == 0 && opened[*task]++ == 0 && turn.settled >= 0)
      end -= std::min<double>(kOpeningPanel, cells_.listed_on(*task)) * round_.price(*task);
    picker.expect(pairs[expert], *task, had, count);
    turn.settled = TaskPicker::margin(pairs[expert]);
    if (turn.settled < sure) turns.push(turn);
  }
  if (opened.empty()) return;
  const Queue queue = clearest_first();
  for (const auto& [task, asked] : opened) queue.ask_first(round_, task, kOpeningPanel - asked);
}

}  // namespace banditclust
