// The outcome and the stored state of the method for many groups.
#include <algorithm>
#include <numeric>

#include "core/methods/many_groups/many_groups.h"

namespace banditclust {
namespace {

// The tasks that labelled most come first.
Frame limits_of(const GroupTable& table, const std::vector<double>& labelled) {
  std::vector<Index> places(table.width());
  std::iota(places.begin(), places.end(), 0);
  std::stable_sort(places.begin(), places.end(),
                   [&](Index one, Index other) { return labelled[one] > labelled[other]; });
  Frame limits;
  for (const Index place : places) {
    for (Label group = 0; group < table.groups(); ++group) {
      const Estimate& estimate = table.at(group, place);
      add_limits(limits, table.column(place).task, group, estimate.planning, estimate.side,
                 table.noise());
    }
  }
  return limits;
}

}  // namespace

Outcome ManyGroups::outcome() const {
  Outcome outcome;
  std::vector<Record> records = roster_.records();
  std::vector<Label> guesses(experts_, kUndecided);
  // One anchor alone shows nothing.
  const Index groups = table_.groups() < 2 ? 0 : table_.groups();
  for (Label group = 0; group < groups; ++group) {
    const GroupTable::Row& row = table_.row(group);
    outcome.representatives.push_back(row.anchor);
    records[row.anchor].label = group;
  }
  std::vector<double> labelled(table_.width());
  Frame& experts = outcome.tables["experts"];
  auto& draws = experts.numbers["draws"];
  auto& means = experts.numbers["mean"];
  auto& tasks = experts.places["task"];
  std::vector<Index>& misfits = outcome.tables["misfits"].places["expert"];
  for (Index expert = 0; expert < experts_; ++expert) {
    const Record& record = records[expert];
    const bool tried = record.attempt != kNone;
    if (tried && record.label != kUndecided) ++labelled[record.attempt];
    if (verdicts_[expert].fits_none) misfits.push_back(expert);
    const Label sorted = groups > 0 ? group_search_.sets().set_of(expert) : kUndecided;
    guesses[expert] = record.label != kUndecided ? record.label
                      : tried                    ? verdicts_[expert].likeliest
                                                 : sorted;
    outcome.labels.push_back(record.label);
    draws.push_back(record.draws.count);
    means.push_back(record.draws.mean);
    tasks.push_back(tried ? table_.column(record.attempt).task : kNone);
  }
  experts.places["guess"] = std::move(guesses);
  outcome.reasons = usual_reasons(outcome.labels, groups > 0);
  if (groups == 0) return outcome;
  outcome.tables["limits"] = limits_of(table_, labelled);
  outcome.task = outcome.tables["limits"].places["task"].front();
  if (phase_ == Phase::group_search) return outcome;
  const double cost =
      projected_cost(table_, expected_sizes(experts_), table_.error_budget().trial_threshold(1));
  outcome.tables["costs"].numbers["expert"] = {cost / experts_};
  return outcome;
}

void ManyGroups::persist(const Archive& archive, const Batch& pending) {
  archive.value("phase", phase_, {0, static_cast<int>(Phase::availability_check)});
  const bool searching = phase_ == Phase::group_search;
  table_.persist(archive.scope("table"), experts_, tasks_);
  const Index groups = table_.groups();
  archive.require(groups <= most_ && (groups < 2 || table_.width() > 0), "table");
  archive.require(searching || (groups >= fewest_ && !table_.has_candidate()), "phase");
  group_search_.persist(archive.scope("groups"), table_, searching ? pending : Batch{}, experts_,
                        tasks_);
  better_tasks_.persist(archive.scope("tasks"), tasks_);
  trials_.persist(archive.scope("trials"), experts_, table_);
  roster_.persist(archive.scope("roster"), searching ? 0 : table_.width(), std::max(2, groups));
  archive.field("likeliest", verdicts_, &Verdict::likeliest, none_or_below(groups));
  archive.field("obstacle", verdicts_, &Verdict::obstacle, none_or_below(groups));
  archive.field("fits_none", verdicts_, &Verdict::fits_none);
  archive.field("tasks_tried", verdicts_, &Verdict::tasks_tried, kCounts);
  archive.value("tried", tried_, kCounts);
  archive.value("spent", spent_, kCounts);
  archive.value("rescue_allowance", rescue_allowance_, {0});
  archive.value("pairs_given_up", pairs_given_up_, kCounts);
  const auto has_pair = [](const Verdict& verdict) {
    return verdict.obstacle == kUndecided || verdict.likeliest != kUndecided;
  };
  archive.require(std::all_of(verdicts_.begin(), verdicts_.end(), has_pair), "obstacle");
  archive.require(!searching || !trials_.running(), "trials");
  const std::size_t requests = table_.requests() + trials_.requests();
  archive.require(searching || requests == (phase_ == Phase::trials ? pending.size() : 0), "phase");
}

}  // namespace banditclust
