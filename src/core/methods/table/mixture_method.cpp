#include "core/methods/table/mixture_method.h"

#include <algorithm>
#include <cmath>

#include "core/methods/table/cell_chooser.h"

namespace banditclust {
namespace {

// Shares of the planned spending.
constexpr double kPilot = 0.3;
constexpr double kMostPilot = 0.8;
constexpr double kRound = 0.04;
constexpr double kTryUntil = 0.6;

constexpr double kTrying = 0.4;     // share of the rounds until then that try tasks
constexpr double kLateShare = 0.1;  // past the plan: a round's size, and the share that tries tasks
constexpr double kRestartGrowth = 1.15;  // of the cells read, between fits from a fresh start

}  // namespace

Once::Once(Index experts, Index tasks, double confidence)
    : table_(experts, tasks),
      fit_{std::vector<double>(experts), std::vector<TaskFit>(tasks)},
      confidence_(confidence) {}

void Once::refit(const Context& context) {
  const bool restart = spent_ >= kRestartGrowth * spent_at_restart_ || context.budget_left == 0;
  // A copy, so that an interrupted fit leaves the stream where it was.
  Stream random = context.random;
  fit_ = fit_mixture(table_, fit_.log_odds, restart, random, context.poll);
  context.random = random;
  spent_at_fit_ = spent_;
  if (restart) spent_at_restart_ = spent_;
}

Step Once::propose(Batch& batch, const Context& context) {
  if (spent_ > spent_at_fit_) refit(context);
  const Cells& cells = context.cells;
  const double experts = cells.experts();
  const double budget = spent_ + static_cast<double>(context.budget_left);
  // What the run is likely to spend. A vast budget is no reason for a vast pilot.
  const double plan = std::min({budget, static_cast<double>(cells.listed()),
                                (confidence_ < 1 ? 10 : 60) * std::max(experts, 50.0)});
  // A sparse table needs more cells before its structure shows.
  const double density = static_cast<double>(cells.listed()) / experts / cells.tasks();
  const double pilot = std::min(kMostPilot, kPilot / std::sqrt(density)) * plan;
  CellChooser chooser(table_, fit_, context, batch);
  if (spent_ == 0) {
    // The pilot leaves a cell for each of the other experts, if the budget has one.
    chooser.pilot(std::max(1.0, std::min(pilot, plan - experts)));
    if (!batch.empty()) return kSearchStep;
  }
  const double sure = confidence_ < 1 ? std::log(confidence_ / (1 - confidence_)) : HUGE_VAL;
  const double size = std::ceil(spent_ > plan ? kLateShare * spent_ : kRound * plan);
  const double spare = budget - spent_ - chooser.unread_experts();
  const double due = kTrying * (std::min(spent_ + size, kTryUntil * plan) - pilot) +
                     kLateShare * std::max(0.0, spent_ - plan);
  if (due - spent_on_tasks_ >= 0.5 * size && spare > size && chooser.any_unsure(sure)) {
    chooser.try_tasks(size);
    spent_on_tasks_ += size;
    if (!batch.empty()) return kTaskStep;
  }
  chooser.settle_experts(size, sure);
  return kClassifyStep;
}

void Once::absorb(const Batch& batch, const Answers& answers) {
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    spent_ += static_cast<double>(batch[entry].count);
    if (answers[entry].count > 0)
      table_.blend(batch[entry].expert, batch[entry].task, answers[entry].mean);
  }
}

Outcome Once::outcome() const {
  Outcome outcome;
  outcome.tables["experts"].numbers["log_odds"] = fit_.log_odds;
  bool split = false;
  for (std::size_t expert = 0; expert < fit_.log_odds.size(); ++expert) {
    const double log_odds = fit_.log_odds[expert];
    const bool unread = table_.rows()[expert].empty();
    outcome.labels.push_back(unread ? kUndecided : static_cast<Label>(log_odds > 0));
    split = split || log_odds != 0;
  }
  outcome.reasons = usual_reasons(outcome.labels, split);
  auto& tasks = outcome.tables["tasks"].numbers;
  double widest = 0;
  for (Index task = 0; task < size_of(fit_.tasks); ++task) {
    const TaskFit& fitted = fit_.tasks[task];
    tasks["cells"].push_back(fitted.cells);
    tasks["gap"].push_back(fitted.gap);
    tasks["separation"].push_back(fitted.separation);
    if (fitted.separation <= widest) continue;
    widest = fitted.separation;
    outcome.task = task;
  }
  return outcome;
}

void Once::persist(const Archive& archive, const Batch& /*pending*/) {
  table_.persist(archive.scope("table"));
  archive.fixed("log_odds", fit_.log_odds, kFinite);
  const Archive tasks = archive.scope("tasks");
  tasks.field("cells", fit_.tasks, &TaskFit::cells, kCounts);
  tasks.field("gap", fit_.tasks, &TaskFit::gap);
  tasks.field("separation", fit_.tasks, &TaskFit::separation, kFinite);
  tasks.field("doubt", fit_.tasks, &TaskFit::doubt, kFinite);
  archive.value("spent", spent_, kCounts);
  archive.value("spent_at_fit", spent_at_fit_, kCounts);
  archive.value("spent_at_restart", spent_at_restart_, kCounts);
  archive.value("spent_on_tasks", spent_on_tasks_, kCounts);
}

std::unique_ptr<Method> make_once(const Problem& problem, const Settings& settings) {
  return std::make_unique<Once>(problem.experts, problem.tasks, settings.number("confidence"));
}

}  // namespace banditclust
