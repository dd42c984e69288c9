#include "core/methods/mixture/mixture_report.h"

namespace banditclust {
namespace {

// Each table of classes goes task by task, or expert by expert, with the classes in turn.
void report_tasks(const MixtureFit& fit, Outcome& outcome) {
  auto& tasks = outcome.tables["tasks"].numbers;
  auto& classes = outcome.tables["classes"].numbers;
  double widest = 0;
  for (Index task = 0; task < size_of(fit.tasks); ++task) {
    const Scale& scale = fit.scales[task];
    const double squared = scale.spread * scale.spread;
    tasks["cells"].push_back(scale.cells);
    tasks["separation"].push_back(fit.tasks[task].separation);
    tasks["variance"].push_back(fit.tasks[task].variance * squared);
    tasks["noise"].push_back(scale.noise * squared);
    tasks["lasting"].push_back(fit.lasting[task]);
    tasks["two_valued"].push_back(scale.two_valued ? 1 : 0);
    tasks["low"].push_back(scale.low);
    tasks["high"].push_back(scale.high);
    for (Label label = 0; label < size_of(fit.shares); ++label) {
      const ClassFit& fitted = fit.of(task, label);
      classes["mean"].push_back(scale.centre + fitted.mean * scale.spread);
      classes["variance"].push_back(fitted.variance * squared);
      classes["doubt"].push_back(fitted.doubt);
    }
    if (fit.tasks[task].separation <= widest) continue;
    widest = fit.tasks[task].separation;
    outcome.task = task;
  }
}

}  // namespace

Outcome mixture_report(const Table& table, const Memberships& memberships, const MixtureFit& fit) {
  Outcome outcome;
  auto& log_chances = outcome.tables["memberships"].numbers["log_chance"];
  bool split = false;
  for (Index expert = 0; expert < memberships.experts(); ++expert) {
    const double* logs = memberships.of(expert);
    log_chances.insert(log_chances.end(), logs, logs + memberships.classes());
    const Label label = memberships.likeliest(expert);
    outcome.labels.push_back(table.rows()[expert].empty() ? kUndecided : label);
    split = split || logs[label] > logs[label == 0 ? 1 : 0];
  }
  outcome.reasons = usual_reasons(outcome.labels, split);
  outcome.tables["shares"].numbers["share"] = fit.shares;
  outcome.tables["profiles"] = table.group_means(
      memberships.classes(),
      [&memberships](Index expert, Label label) { return memberships.chance(expert, label); });
  report_tasks(fit, outcome);
  return outcome;
}

}  // namespace banditclust
