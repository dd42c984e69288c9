// The sequential method's outcome and its stored state.
#include <algorithm>
#include <numeric>

#include "core/methods/checks/misfits.h"
#include "core/methods/sequential/sequential.h"

namespace banditclust {

Outcome Sequential::outcome() const {
  Outcome outcome;
  // One representative alone shows nothing.
  for (Label group = 0; table_.groups() > 1 && group < table_.groups(); ++group)
    outcome.representatives.push_back(table_.limits().representative(group));
  if (problem_.known) outcome.findings = problem_.known->findings;
  report_experts(outcome);
  outcome.reasons = usual_reasons(outcome.labels, !outcome.representatives.empty());
  if (outcome.representatives.empty()) return outcome;
  report_limits(outcome);
  add_misfits(outcome, outcome.limits, table_.noise());
  if (phase_ == Phase::group_search || roster_.labelled() == problem_.experts) return outcome;
  const double cost = projected_cost(table_, expected_sizes(problem_.experts));
  outcome.tables["costs"].numbers["expert"] = {cost / problem_.experts};
  return outcome;
}

void Sequential::report_experts(Outcome& outcome) const {
  Frame& experts = outcome.tables["experts"];
  auto& draws = experts.numbers["draws"];
  auto& means = experts.numbers["mean"];
  auto& tasks = experts.places["task"];
  auto& guesses = experts.places["guess"];
  for (auto* column : {&draws, &means}) column->resize(problem_.experts);
  for (auto* column : {&tasks, &guesses, &outcome.labels}) column->resize(problem_.experts);
  auto& lenient = outcome.tables["lenient"].places["expert"];
  const auto report = [&](Index expert, const Roster::Record& record) {
    draws[expert] = record.draws;
    means[expert] = record.mean;
    tasks[expert] = record.task;
    const bool sorted = record.task == kNone && table_.groups() > 1;
    guesses[expert] = sorted ? group_search_.sets().set_of(expert) : record.guess;
  };
  for (Index expert = 0; expert < problem_.experts; ++expert) {
    report(expert, roster_[expert]);
    outcome.labels[expert] = roster_.label(expert);
    if (outcome.labels[expert] != kUndecided) guesses[expert] = outcome.labels[expert];
    if (roster_.standing(expert) == Roster::Standing::lenient) lenient.push_back(expert);
    if (roster_.standing(expert) != Roster::Standing::misfit) continue;
    outcome.findings.push_back({Finding::Kind::misfit, expert});
    guesses[expert] = kUndecided;
  }
  for (const auto& [expert, record] : wave_.records(table_)) report(expert, record);
  for (Label group = 0; group < size_of(outcome.representatives); ++group)
    guesses[outcome.representatives[group]] = outcome.labels[outcome.representatives[group]] =
        group;
}

// The tasks that labelled most come first, or before any trial those with the widest gaps.
void Sequential::report_limits(Outcome& outcome) const {
  const std::vector<Index>& tasks = outcome.tables["experts"].places["task"];
  std::vector<Index> labelled(problem_.tasks);
  for (Index expert = 0; expert < problem_.experts; ++expert) {
    const Label label = outcome.labels[expert];
    if (label != kUndecided && tasks[expert] != kNone && expert != outcome.representatives[label])
      ++labelled[tasks[expert]];
  }
  std::vector<std::pair<Index, double>> merits;
  std::vector<Index> columns;
  for (Index column = 0; column < table_.width(); ++column) {
    double top = -HUGE_VAL;
    double bottom = HUGE_VAL;
    for (Label group = 0; group < table_.groups(); ++group) {
      top = std::max(top, table_.limits().at(group, column).lower);
      bottom = std::min(bottom, table_.limits().at(group, column).upper);
    }
    merits.emplace_back(labelled[table_.task(column)],
                        (top - bottom) / table_.noise().deviation(table_.seen(0, column)));
    if (std::isnan(merits.back().second)) merits.back().second = -HUGE_VAL;
    if (merits.back().first > 0 || std::isfinite(top) || column == 0) columns.push_back(column);
  }
  std::stable_sort(columns.begin(), columns.end(),
                   [&](Index one, Index other) { return merits[one] > merits[other]; });
  for (const Index column : columns) {
    for (Label group = 0; group < table_.groups(); ++group) {
      const MeanLimits& limits = table_.limits().at(group, column);
      outcome.limits.push_back({table_.task(column), group, table_.seen(group, column),
                                limits.lower, limits.upper,
                                std::sqrt(table_.noise().variance(limits, 0.5))});
    }
  }
  outcome.task = outcome.limits.front().task;
}

void Sequential::persist(const Archive& archive, const Batch& pending) {
  const Index experts = problem_.experts;
  const Index tasks = problem_.tasks;
  // A run that starts from knowledge has no state yet, except perhaps that of a search.
  const bool starts = archive.lacks("phase");
  archive.require(!starts || (problem_.known && pending.empty()), "phase");
  if (!starts) {
    archive.value("phase", phase_, {0, static_cast<int>(Phase::availability_check)});
    table_.persist(archive.scope("table"), experts, tasks);
  }
  const bool searching = phase_ == Phase::group_search;
  const Index groups = table_.groups();
  archive.require(groups <= problem_.most_groups && (groups < 2 || table_.width() > 0), "table");
  archive.require(
      searching || (groups >= problem_.fewest_groups && !table_.limits().has_candidate()), "phase");
  if (!archive.lacks("groups.spent_when_found"))
    group_search_.persist(archive.scope("groups"), table_, searching ? pending : Batch{}, experts,
                          tasks);
  if (!archive.lacks("tasks.job")) better_tasks_.persist(archive.scope("tasks"), tasks);
  if (starts) return;
  wave_.persist(archive.scope("trials"), experts, table_);
  roster_.persist(archive.scope("roster"), searching ? 0 : groups, tasks);
  archive.value("rescue_until", rescue_until_, {0});
  archive.value("pairs_given_up", pairs_given_up_, kCounts);
  archive.require(!searching || !wave_.running(), "trials");
  const std::size_t requests = table_.requests() + wave_.requests();
  archive.require(searching || requests == (phase_ == Phase::trials ? pending.size() : 0), "phase");
}

}  // namespace banditclust
