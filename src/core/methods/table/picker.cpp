#include "core/methods/table/picker.h"

#include <algorithm>
#include <cmath>
#include <queue>
#include <tuple>

#include "core/methods/table/knob.h"

namespace banditclust {
namespace {

// A table with fewer of its cells recorded is walked by its lists rather than by lookups.
constexpr double kSparse = 0.1;

// Places from the highest score down, with ties in random order.
std::vector<Index> best_first(const std::vector<double>& scores, Stream& random) {
  std::vector<Index> order = random.permutation(size_of(scores));
  std::stable_sort(order.begin(), order.end(),
                   [&scores](Index one, Index other) { return scores[one] > scores[other]; });
  return order;
}

std::vector<Index> ranks(const std::vector<Index>& order) {
  std::vector<Index> rank(order.size());
  for (Index place = 0; place < size_of(order); ++place) rank[order[place]] = place;
  return rank;
}

}  // namespace

void Picker::ask_first(Index task, const std::vector<Index>& order, const std::vector<Index>& rank,
                       double wanted) {
  std::vector<Index> listed;
  const bool sparse = cells_.listed_on(task) < kSparse * cells_.experts();
  for (Index place = 0; sparse && place < cells_.listed_on(task); ++place) {
    listed.push_back(cells_.listed_expert(task, place));
  }
  std::sort(listed.begin(), listed.end(), [&rank](Index a, Index b) { return rank[a] < rank[b]; });
  for (const Index expert : sparse ? listed : order) {
    if (wanted < 1) return;
    if (!fresh(expert, task)) continue;
    batch_.push_back({expert, task, 1});
    --wanted;
  }
}

void Picker::pilot(double size) {
  const double tasks =
      std::clamp<double>(std::round(KNOB(aspect, 0.6) * std::sqrt(size)), 1, cells_.tasks());
  const double panel = std::floor(size / tasks);
  const std::vector<Index> order = random_.permutation(cells_.experts());
  const std::vector<Index> rank = ranks(order);
  for (const Index task : random_.permutation(cells_.tasks())) {
    if (size_of(batch_) + 0.5 * panel > size) break;
    ask_first(task, order, rank, panel);
  }
}

std::vector<Index> Picker::tasks_by_promise(double optimism) {
  std::vector<double> promise;
  for (const TaskFit& task : fit_.tasks) promise.push_back(task.separation + optimism * task.doubt);
  return best_first(promise, random_);
}

void Picker::try_tasks(double size) {
  // Clear experts tell most about a task. The classes take turns.
  std::vector<double> clarity;
  for (const double log_odds : fit_.log_odds)
    clarity.push_back(std::min(std::abs(log_odds), KNOB(clear, 3)));
  std::array<double, 2> seated{};
  std::vector<double> turn(clarity.size());
  for (const Index expert : best_first(clarity, random_)) {
    turn[expert] = -++seated[fit_.log_odds[expert] > 0 ? 1 : 0];
  }
  const std::vector<Index> order = best_first(turn, random_);
  const std::vector<Index> rank = ranks(order);
  const double panel = std::max(KNOB(panel, 10), KNOB(panel_root, 0.7) * std::sqrt(size));
  for (const Index task : tasks_by_promise(KNOB(optimism, 2))) {
    const double left = size - size_of(batch_);
    if (left < 0.5 * std::min(panel, size)) break;
    // A task that is well known learns more from the experts who need it.
    if (fit_.tasks[task].cells < KNOB(known, 4) * panel) ask_first(task, order, rank, panel);
  }
}

void Picker::settle_experts(double size, double sure) {
  const std::vector<Index> order = tasks_by_promise(KNOB(hope, 0.5));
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
    return std::abs(log_odds) / std::pow(std::max(1.0, cells), KNOB(temper, 0.3)) +
           KNOB(fair, 1) * std::log(cells + 1e-3);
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
  while (!turns.empty() && size_of(batch_) < size) {
    Turn turn = turns.top();
    turns.pop();
    const Index expert = turn.expert;
    const std::vector<Index>& tasks = sparse ? listed[expert] : order;
    while (turn.next < size_of(tasks) && !fresh(expert, tasks[turn.next])) ++turn.next;
    if (turn.next == size_of(tasks)) continue;
    const Index task = tasks[turn.next++];
    batch_.push_back({expert, task, 1});
    const double separation = fit_.tasks[task].separation;
    expected[expert] += std::max(0.3, 0.5 * separation * separation);
    turn.settled = settled(expected[expert], ++cells[expert]);
    if (expected[expert] < sure) turns.push(turn);
  }
}

double Picker::unread_experts() const {
  const Rows& rows = table_.rows();
  return static_cast<double>(
      std::count_if(rows.begin(), rows.end(), [](const Row& row) { return row.empty(); }));
}

bool Picker::any_unsure(double sure) const {
  return std::any_of(fit_.log_odds.begin(), fit_.log_odds.end(),
                     [sure](double log_odds) { return std::abs(log_odds) < sure; });
}

}  // namespace banditclust
