#include "core/design/rare_cells.h"

#include <algorithm>

namespace banditclust {
namespace {

// A cell is compared with the others of its task only if there are so many.
constexpr double kFewestOthers = 3;
// A rare group's gap has this prior variance, in units of the noise's.
constexpr double kGapVariance = 1.2;
// The noise of a task that all pass, or all fail, is taken to have this variance.
constexpr double kLeastVariance = 1e-3;
// So many cells that plainly differ are enough to seat a group.
constexpr int kMostFound = 25;
// A candidate gets so many times its draws so far, and so many more for each unit of its log odds.
constexpr double kDrawsGrowth = 3;
constexpr double kDrawsForOdds = 2;
// No cell with so many draws is asked again.
constexpr double kMostDraws = 100;
// New cells are of so few tasks that each gets about this many, and so a mean to compare with.
constexpr double kCellsATask = 60;
// Cells are drawn at random, and may be taken or closed. So each query has so many tries.
constexpr double kTriesAQuery = 2;

}  // namespace

RareCells::RareCells(const Table& table, std::vector<Index> tasks, const Noise& noise)
    : tasks_(std::move(tasks)) {
  const std::vector<Tally> columns = table.columns();
  std::vector<char> is_taken(table.tasks());
  for (const Index task : tasks_) is_taken[task] = 1;
  double cells = 1;
  for (Index expert = 0; expert < size_of(table.rows()); ++expert) {
    for (const auto& [task, draws, value] : table.rows()[expert]) {
      const double others = columns[task].count - 1;
      if (is_taken[task] == 0 || others < kFewestOthers) continue;
      const double rest = columns[task].mean + (columns[task].mean - value) / others;
      const double variance = std::max(kLeastVariance, noise.variance({}, rest / 2 + value / 2));
      const double ratio = kGapVariance / (1 / draws + 1 / others);
      const double squares = std::pow(value - rest, 2) / variance * ratio / kGapVariance;
      const double odds = (squares * ratio / (1 + ratio) - std::log1p(ratio)) / 2;
      if (odds > 0) candidates_.push_back({odds, {expert, task, whole_draws(draws)}});
      ++cells;
    }
  }
  std::stable_sort(
      candidates_.begin(), candidates_.end(),
      [](const Candidate& one, const Candidate& other) { return one.odds > other.odds; });
  threshold_ = std::log(cells);
}

Batch RareCells::found() const {
  Batch cells;
  for (const auto& [odds, cell] : candidates_) {
    if (odds > threshold_ && size_of(cells) < kMostFound) cells.push_back(cell);
  }
  return cells;
}

void RareCells::ask(Round& round, double size, bool later) const {
  const double end = round.size() + size;
  const double again = later ? end - size / 2 : end;
  const Index experts = round.cells().experts();
  const Batch plain = found();
  // The other members show on the same task.
  if (!plain.empty() && experts * round.price(plain[0].task) < size) {
    for (Index expert = 0; expert < experts; ++expert) round.top_up(expert, plain[0].task, 0);
  }
  for (const auto& [odds, cell] : candidates_) {
    const auto draws = static_cast<double>(cell.count);
    const double most = (again - round.size()) / round.price(cell.task);
    if (most >= 1 && draws < kMostDraws && round.may_ask(cell.expert, cell.task))
      round.ask(cell.expert, cell.task,
                std::min(most, kDrawsGrowth * draws + std::max(0.0, kDrawsForOdds * odds)));
  }
  const Index tasks =
      std::min(size_of(tasks_), static_cast<Index>(size / round.usual_price() / kCellsATask));
  for (double tries = kTriesAQuery * size; later && plain.empty() && tasks > 0 && tries > 0;
       --tries) {
    const Index task = tasks_[round.random().below(tasks)];
    if (round.size() + round.price(task) > end) return;
    round.top_up(round.random().below(experts), task, 0);
  }
}

}  // namespace banditclust
