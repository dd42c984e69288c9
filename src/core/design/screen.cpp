#include "core/design/screen.h"

#include <algorithm>
#include <cmath>

#include "core/design/task_picker.h"

namespace banditclust {
namespace {

constexpr double kBlock = 0.6;         // of the size: the cells of the last tasks
constexpr double kAspect = 0.6;        // the last tasks, over the root of their cells
constexpr double kFirstCells = 3;      // of a task, in the first stage
constexpr double kNarrowing = 3;       // of the tasks, from one stage to the next
constexpr double kLeastNarrowing = 2;  // in all, for which a screen is worth its rounds

// How much each task's cells vary, in squared `units`. Few cells are shrunk toward the usual.
std::vector<double> relative_variances(const Table& table, const std::vector<double>& units) {
  constexpr double kPriorCells = 2;
  const std::vector<Tally> columns = table.columns();
  std::vector<double> variances(columns.size());
  Tally usual;
  for (std::size_t task = 0; task < columns.size(); ++task) {
    variances[task] = columns[task].squares / units[task] / units[task];
    if (columns[task].count > 1) usual.add(1, variances[task] / (columns[task].count - 1));
  }
  for (std::size_t task = 0; task < columns.size(); ++task) {
    variances[task] = (variances[task] + kPriorCells * usual.mean) /
                      (std::max(0.0, columns[task].count - 1) + kPriorCells);
  }
  return variances;
}

}  // namespace

void discount_flat_tasks(std::vector<ColumnFit>& tasks, const Table& table,
                         const std::vector<double>& units) {
  const std::vector<double> variances = relative_variances(table, units);
  const double most = *std::max_element(variances.begin(), variances.end());
  for (std::size_t task = 0; task < tasks.size() && most > 0; ++task)
    tasks[task].doubt *= std::sqrt(variances[task] / most);
}

Screen::Screen(const Cells& cells, double size, double most_stages) {
  const double experts = cells.experts();
  const double block = kBlock * size;
  last_tasks_ = std::ceil(std::max(kAspect * std::sqrt(block), block / experts));
  const double dense = static_cast<double>(cells.listed()) / experts / cells.tasks();
  if (dense < 0.5 || cells.tasks() < kLeastNarrowing * last_tasks_ || most_stages < 2) return;
  const double widest = std::min<double>(cells.tasks(), size / 2 / kFirstCells);
  if (widest < kLeastNarrowing * last_tasks_) return;
  stages_ =
      std::min(most_stages, std::ceil(1 + std::log(widest / last_tasks_) / std::log(kNarrowing)));
  stage_size_ = size / stages_;
  first_tasks_ = std::min(widest, std::floor(stage_size_ / kFirstCells));
  panel_ = std::min(experts, std::ceil(block / last_tasks_));
}

void Screen::ask(Round& round, double stage, const std::vector<double>& units,
                 Stream& random) const {
  const Table& table = round.table();
  std::vector<double> lengths(table.rows().size());
  for (Index expert = 0; expert < size_of(lengths); ++expert)
    lengths[expert] = round.has_room(expert) ? size_of(table.rows()[expert]) : -1;
  std::vector<Index> panel = examples_first(best_first(lengths, random), round.examples());
  panel.resize(static_cast<std::size_t>(panel_));

  const double wanted =
      std::round(first_tasks_ * std::pow(last_tasks_ / first_tasks_, stage / (stages_ - 1)));
  const double each = stage_size_ / wanted;
  for (const Index task : round.best_tasks_first(relative_variances(table, units), random)) {
    if (round.size() >= stage_size_ * round.usual_price()) break;
    // Each task draws its own experts, since a few may all be of one group.
    random.shuffle(panel.begin(), panel.end());
    const double end =
        round.size() + (std::floor(each + random.uniform()) - 0.5) * round.price(task);
    for (const Index expert : panel) {
      if (round.size() < end && round.draws(expert, task) == 0 && round.may_ask(expert, task))
        round.ask(expert, task);
    }
  }
}

}  // namespace banditclust
