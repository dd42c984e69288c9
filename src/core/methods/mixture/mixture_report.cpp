#include "core/methods/mixture/mixture_report.h"

#include <tuple>

#include "core/design/task_summaries.h"
#include "core/model/fit.h"

namespace banditclust {
namespace {

// Each table of groups goes task by task, or expert by expert, with the groups in turn.
void report_tasks(const Mixture& mixture, const Observations& observations, Outcome& outcome) {
  const Table& table = observations.table();
  auto& tasks = outcome.tables["tasks"].numbers;
  auto& means = outcome.tables["groups"].numbers["mean"];
  double widest = 0;
  for (const TaskSummary& summary : task_summaries(mixture, table)) {
    if (summary.separation > widest) outcome.task = size_of(tasks["cells"]);
    widest = std::max(widest, summary.separation);
    tasks["cells"].push_back(summary.cells);
    tasks["separation"].push_back(summary.separation);
    tasks["lasting"].push_back(summary.correlation);
  }
  for (const char* name : {"least", "most"}) tasks[name].resize(table.tasks());
  for (Index task = 0; task < table.tasks(); ++task)
    std::tie(tasks["least"][task], tasks["most"][task]) = observations.extremes(task);
  for (const char* name : {"variance", "noise", "low", "high", "step"})
    tasks[name].resize(table.tasks());
  means.resize(static_cast<std::size_t>(table.tasks()) * mixture.groups());
  for (Index place = 0; place < size_of(mixture.columns); ++place) {
    const Column& column = mixture.columns[place];
    if (column.kind == Column::Kind::option) continue;
    const double squared = column.unit * column.unit;
    tasks["noise"][column.task] = column.noise * squared;
    tasks["step"][column.task] = column.is_graded() ? column.step() * column.unit : 0;
    tasks["low"][column.task] = column.low;
    tasks["high"][column.task] = column.high;
    for (Label label = 0; label < mixture.groups(); ++label) {
      const auto [mean, variance] = mixture.answer(place, label);
      tasks["variance"][column.task] += mixture.shares[label] * variance * squared;
      means[static_cast<std::size_t>(column.task) * mixture.groups() + label] =
          column.origin + mean * column.unit;
    }
  }
}

// Each group's representative is its clearest member.
void report_experts(const Table& table, const Memberships& chances, Outcome& outcome) {
  auto& log_chances = outcome.tables["memberships"].numbers["log_chance"];
  outcome.representatives.assign(chances.groups(), kNone);
  std::vector<double> clearest(chances.groups(), -HUGE_VAL);
  for (Index expert = 0; expert < chances.experts(); ++expert) {
    log_chances.insert(log_chances.end(), chances.of(expert),
                       chances.of(expert) + chances.groups());
    const Label label = table.rows()[expert].empty() ? kUndecided : chances.likeliest(expert);
    outcome.labels.push_back(label);
    if (label == kUndecided || chances.log_odds(expert) <= clearest[label]) continue;
    clearest[label] = chances.log_odds(expert);
    outcome.representatives[label] = expert;
  }
}

bool leans_at_all(const Memberships& chances) {
  for (Index expert = 0; expert < chances.experts(); ++expert) {
    const Label label = chances.likeliest(expert);
    if (chances.groups() == 1 || chances.of(expert)[label] > chances.of(expert)[label == 0 ? 1 : 0])
      return true;
  }
  return false;
}

}  // namespace

Outcome mixture_report(const Observations& observations, const Scout& scout) {
  Selection fit = scout.fit();
  if (fit.finds_one_group()) {
    const Poll none = [] {};
    const Memberships together(fit.chances.experts(), 1);
    const Data data = scout.data(observations);
    Fit one(data, together, fit.tried.front().factors, none);
    one.converge(kRoughGain, none);
    fit.adopt(data, one.mixture(), together, none);
  }
  const Memberships& chances = fit.chances;

  Outcome outcome;
  report_experts(observations.table(), chances, outcome);
  outcome.add_misfits(fit.misfits);
  outcome.reasons = usual_reasons(outcome.labels, leans_at_all(chances));

  observations.describe(
      outcome, [&chances](Index expert, Label label) { return chances.chance(expert, label); });
  report_tasks(fit.mixture, observations, outcome);
  for (const auto& [groups, factors, score] : fit.tried)
    outcome.tables["tried"].add_row({}, {{"k", groups}, {"factors", factors}, {"score", score}});
  const auto& [set_aside, kept] = scout.lone_tasks();
  outcome.tables["set_aside"].places["task"] = set_aside;
  outcome.tables["lone"].places["task"] = {kept};
  fit.mixture.persist(Archive(outcome.tables["model"].numbers, Archive::Mode::write),
                      observations.table().tasks());
  return outcome;
}

}  // namespace banditclust
