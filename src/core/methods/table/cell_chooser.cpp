#include "core/methods/table/cell_chooser.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

namespace banditclust {
namespace {

// A table with fewer of its cells recorded is walked by its lists rather than by lookups.
constexpr double kSparse = 0.1;

constexpr double kAspect = 0.6;     // the pilot's tasks, over the root of its cells
constexpr double kClear = 3;        // log odds past which experts are equally good for a panel
constexpr double kOptimism = 1.5;   // standard errors credited to a task that is on trial
constexpr double kKnownPanels = 4;  // after which a task needs no more trial
constexpr double kOpening = 30;     // experts who get a task that nobody has had

// Places from the highest score down, with ties in random order.
std::vector<Index> best_first(const std::vector<double>& scores, Stream& random) {
  std::vector<Index> order = random.permutation(size_of(scores));
  std::stable_sort(order.begin(), order.end(),
                   [&scores](Index one, Index other) { return scores[one] > scores[other]; });
  return order;
}

}  // namespace

CellChooser::Queue::Queue(std::vector<Index> experts)
    : order(std::move(experts)), rank(order.size()) {
  for (Index place = 0; place < size_of(order); ++place) rank[order[place]] = place;
}

void CellChooser::ask_first(Index task, const Queue& queue, double wanted,
                            const std::vector<Index>& asked) {
  std::vector<Index> listed;
  const bool sparse = cells_.listed_on(task) < kSparse * cells_.experts();
  for (Index place = 0; sparse && place < cells_.listed_on(task); ++place) {
    listed.push_back(cells_.listed_expert(task, place));
  }
  std::sort(listed.begin(), listed.end(),
            [&queue](Index a, Index b) { return queue.rank[a] < queue.rank[b]; });
  wanted -= size_of(asked);
  for (const Index expert : sparse ? listed : queue.order) {
    if (wanted < 1) return;
    if (!fresh(expert, task) || std::find(asked.begin(), asked.end(), expert) != asked.end())
      continue;
    batch_.push_back({expert, task, 1});
    --wanted;
  }
}

void CellChooser::pilot(double size) {
  const double tasks = std::clamp<double>(std::round(kAspect * std::sqrt(size)), 1, cells_.tasks());
  const double panel = std::floor(size / tasks);
  const Queue queue(random_.permutation(cells_.experts()));
  for (const Index task : random_.permutation(cells_.tasks())) {
    if (size_of(batch_) + 0.5 * panel > size) break;
    ask_first(task, queue, panel);
  }
}

std::vector<Index> CellChooser::tasks_by_promise(double optimism) {
  std::vector<double> promise;
  for (const TaskFit& task : fit_.tasks) promise.push_back(task.separation + optimism * task.doubt);
  return best_first(promise, random_);
}

// Clear experts tell most about a task. The classes take turns.
CellChooser::Queue CellChooser::clearest_first() {
  std::vector<double> clarity;
  for (const double log_odds : fit_.log_odds)
    clarity.push_back(std::min(std::abs(log_odds), kClear));
  std::array<double, 2> seated{};
  std::vector<double> turn(clarity.size());
  for (const Index expert : best_first(clarity, random_)) {
    turn[expert] = -++seated[fit_.log_odds[expert] > 0 ? 1 : 0];
  }
  return Queue(best_first(turn, random_));
}

void CellChooser::try_tasks(double size) {
  const Queue queue = clearest_first();
  const double panel = std::max(10.0, 0.7 * std::sqrt(size));
  for (const Index task : tasks_by_promise(kOptimism)) {
    const double left = size - size_of(batch_);
    if (left < 0.5 * std::min(panel, size)) break;
    // A task that is well known learns more from the experts who need it.
    if (fit_.tasks[task].cells < kKnownPanels * panel) ask_first(task, queue, panel);
  }
}

void CellChooser::settle_experts(double size, double sure) {
  const std::vector<Index> order = tasks_by_promise(0);
  const bool sparse =
      static_cast<double>(cells_.listed()) < kSparse * cells_.experts() * cells_.tasks();
  std::vector<std::vector<Index>> listed(sparse ? cells_.experts() : 0);
  for (const Index task : sparse ? order : std::vector<Index>{}) {
    for (Index place = 0; place < cells_.listed_on(task); ++place) {
      listed[cells_.listed_expert(task, place)].push_back(task);
    }
  }

  struct Turn {
    double settled;  // the least comes first
    Index tie;
    Index expert;
    Index next = 0;  // place in the expert's tasks
    bool operator<(const Turn& other) const {
      return std::tie(settled, tie) > std::tie(other.settled, other.tie);
    }
  };
  // Log odds overstate what correlated cells have shown, so their count weighs in too.
  const auto settled = [](double log_odds, double cells) {
    return std::abs(log_odds) / std::pow(std::max(1.0, cells), 0.3) + 0.4 * std::log(cells + 1e-3);
  };
  std::priority_queue<Turn> turns;
  std::vector<double> expected(cells_.experts());
  std::vector<double> cells(cells_.experts());
  const std::vector<Index> ties = random_.permutation(cells_.experts());
  for (Index expert = 0; expert < cells_.experts(); ++expert) {
    expected[expert] = std::abs(fit_.log_odds[expert]);
    cells[expert] = size_of(table_.rows()[expert]);
    if (expected[expert] >= sure || cells_.dropped(expert)) continue;
    turns.push({settled(expected[expert], cells[expert]), ties[expert], expert});
  }
  // A lone cell of an unread task says nothing, so such a task is opened for a whole panel.
  std::map<Index, std::vector<Index>> opened;
  while (!turns.empty() && size_of(batch_) < size) {
    Turn turn = turns.top();
    turns.pop();
    const Index expert = turn.expert;
    const std::vector<Index>& tasks = sparse ? listed[expert] : order;
    while (turn.next < size_of(tasks) && !fresh(expert, tasks[turn.next])) ++turn.next;
    if (turn.next == size_of(tasks)) continue;
    const Index task = tasks[turn.next++];
    batch_.push_back({expert, task, 1});
    if (fit_.tasks[task].cells == 0) {
      if (opened[task].empty() && cells[expert] > 0)
        size -= std::min<double>(kOpening, cells_.listed_on(task));
      opened[task].push_back(expert);
    }
    const double separation = fit_.tasks[task].separation;
    expected[expert] += std::max(0.3, 0.5 * separation * separation);
    turn.settled = settled(expected[expert], ++cells[expert]);
    if (expected[expert] < sure) turns.push(turn);
  }
  if (opened.empty()) return;
  const Queue queue = clearest_first();
  for (const auto& [task, asked] : opened) ask_first(task, queue, kOpening, asked);
}

double CellChooser::unread_experts() const {
  const Rows& rows = table_.rows();
  return static_cast<double>(
      std::count_if(rows.begin(), rows.end(), [](const Row& row) { return row.empty(); }));
}

bool CellChooser::any_unsure(double sure) const {
  return std::any_of(fit_.log_odds.begin(), fit_.log_odds.end(),
                     [sure](double log_odds) { return std::abs(log_odds) < sure; });
}

}  // namespace banditclust
