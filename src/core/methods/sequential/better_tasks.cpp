#include "core/methods/sequential/better_tasks.h"

#include <algorithm>
#include <utility>

namespace banditclust {

// Jobs are numbered: k for the groups, k * k for the pairs, and then k * k for rescues.
void BetterTasks::begin(Count job) {
  if (job == job_) return;
  spent_ = spent();
  search_ = {};
  job_ = job;
}

BetterTasks::Job BetterTasks::stand_alone(Drifts& drifts, const GroupTable& table, Label own,
                                          double experts, const Tuning& tuning) {
  const double evidence = table.error_budget().trial_threshold(1);
  const auto alone = [&](Label rival) {
    return rival != own && drifts.best(own, rival) > 0
               ? draws_for(evidence, drifts.best(own, rival))
               : 0;
  };
  double hardest = 0;
  for (Label rival = 0; rival < table.groups(); ++rival) hardest = std::max(hardest, alone(rival));
  Job job{own, {}, 0, 0};
  for (Label rival = 0; rival < table.groups(); ++rival) {
    if (alone(rival) > 0.4 * hardest) job.rivals.push_back(rival);
  }
  const double draws = drifts.course(own, evidence).draws;
  if (job.rivals.size() < 2 || draws < 1.5 * hardest) return {};
  // The gap at which one task would do for all the rivals what several now do.
  job.gap = 1.5 * std::sqrt(2 * evidence / draws);
  job.allowance = tuning.alone_share * experts * (draws - hardest);
  return job;
}

BetterTasks::Job BetterTasks::widen(Drifts& drifts, const GroupTable& table, Label one, Label other,
                                    const std::vector<double>& experts, const Tuning& tuning) {
  const double evidence = table.error_budget().trial_threshold(1);
  const auto due_to = [&](Label own, Label rival) {
    return experts[own] *
           (drifts.course(own, evidence).draws - drifts.course(own, evidence, rival).draws);
  };
  // A new task needs pools, whose cost weighs more on few experts.
  const double overhead = 1.1 + 1 / std::sqrt(experts[one] + experts[other] + 1);
  const double savable = due_to(one, other) + due_to(other, one);
  return {one, {other}, overhead * table.widest_gap(one, other), tuning.pair_share * savable};
}

bool BetterTasks::improve(Batch& batch, GroupTable& table, const Roster& roster,
                          const std::vector<double>& experts, const Context& context,
                          const Tuning& tuning) {
  const Count groups = table.groups();
  if (job_ >= groups + groups * groups) return false;
  const auto cost = [&] {
    return projected_cost(table, experts, table.error_budget().trial_threshold(1));
  };
  // The last task added has had its first draws. Every column slows the trials, so it must pay.
  if (cost_to_beat_ > 0 && table.width() > 1 && cost() > std::exchange(cost_to_beat_, 0)) {
    rejected_.push_back(table.column(table.width() - 1).task);
    table.drop_last_column();
  }
  Drifts drifts = planned_drifts(table);
  const Index width = table.width();
  for (; job_ < groups + groups * groups; begin(job_ + 1)) {
    const auto one = static_cast<Label>(job_ / groups - 1);
    const auto other = static_cast<Label>(job_ % groups);
    if (one >= other) continue;
    const Job job = one < 0 ? stand_alone(drifts, table, other, experts[other], tuning)
                            : widen(drifts, table, one, other, experts, tuning);
    const bool worthwhile =
        !job.rivals.empty() && job.allowance * job.gap * job.gap > 2 * tuning.pilot;
    if (!worthwhile || !work(batch, job, table, roster, {}, context, tuning)) continue;
    if (table.width() > width) cost_to_beat_ = (1 - 0.15 / static_cast<double>(groups)) * cost();
    return true;
  }
  return false;
}

bool BetterTasks::rescue(Batch& batch, GroupTable& table, const Roster& roster, Label one,
                         Label other, const std::vector<Index>& stranded, double allowance,
                         const Context& context, const Tuning& tuning) {
  const Count groups = table.groups();
  begin(groups + groups * (groups + one) + other);
  return work(batch, {one, {other}, 0, allowance}, table, roster, stranded, context, tuning);
}

bool BetterTasks::work(Batch& batch, const Job& job, GroupTable& table, const Roster& roster,
                       const std::vector<Index>& experts, const Context& context,
                       const Tuning& tuning) {
  const Cells& cells = context.cells;
  TaskGoal goal{job.gap, 0, job.allowance, {}, {}};
  goal.useful = [&](Index task) {
    const auto askable = [&](Label group) {
      return roster.first_open(group, task, cells) != kNone;
    };
    const bool rejected =
        experts.empty() && std::find(rejected_.begin(), rejected_.end(), task) != rejected_.end();
    return !rejected && table.find(task) == kNone && askable(job.own) &&
           std::all_of(job.rivals.begin(), job.rivals.end(), askable) &&
           (experts.empty() || roster.serves(task, experts, cells));
  };
  goal.expert = [&](Label side, Index task) {
    const Label group = side == 0 ? job.own : job.rivals[context.random.below(job.rivals.size())];
    return roster.member_to_ask(group, task, context);
  };
  const std::optional<Lead> lead = search_.propose(batch, goal, context, tuning);
  // The best of many overstates its gap, and the new task must compete with well-known ones.
  if (lead)
    table.add_column(
        lead->task,
        0.75 * std::min(lead->gap, 1.2 * table.widest_gap(job.own, job.rivals.front())));
  return lead || !batch.empty();
}

void BetterTasks::persist(const Archive& archive, Index tasks) {
  search_.persist(archive.scope("search"), tasks);
  archive.list("rejected", rejected_, below(tasks));
  archive.value("cost_to_beat", cost_to_beat_, {0});
  archive.value("job", job_, kCounts);
  archive.value("spent", spent_, kCounts);
}

}  // namespace banditclust
