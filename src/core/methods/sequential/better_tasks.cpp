#include "core/methods/sequential/better_tasks.h"

#include <algorithm>
#include <utility>

namespace banditclust {

// Jobs are numbered: k for the groups, k * k for the pairs, and then k * k for rescues.
void BetterTasks::begin(Count job) {
  if (job == job_) return;
  began_at_ = kNone;
  search_ = {};
  job_ = job;
}

void BetterTasks::reset(bool again, const GroupTable& table) {
  job_ = kNone;
  begin(again ? 0 : Count{table.groups()} * (table.groups() + 1));
}

BetterTasks::Job BetterTasks::stand_alone(Drifts& drifts, const GroupTable& table, Label own,
                                          double experts, const Tuning& tuning) {
  const double evidence = table.evidence();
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
  const double cost = drifts.course(own, evidence).cost;
  if (job.rivals.size() < 2 || cost < 1.5 * hardest) return {};
  // The worth at which one task would do for all the rivals what several now do.
  job.gap = 1.5 * std::sqrt(2 * evidence / cost);
  job.allowance = tuning.alone_share * experts * (cost - hardest);
  return job;
}

BetterTasks::Job BetterTasks::widen(Drifts& drifts, const GroupTable& table, Label one, Label other,
                                    const std::vector<double>& experts, const Tuning& tuning) {
  const double evidence = table.evidence();
  const auto due_to = [&](Label own, Label rival) {
    return experts[own] *
           (drifts.course(own, evidence).cost - drifts.course(own, evidence, rival).cost);
  };
  // A new task needs samples, whose cost weighs more on few experts.
  const double overhead = 1.1 + 1 / std::sqrt(experts[one] + experts[other] + 1);
  const double savable = due_to(one, other) + due_to(other, one);
  const double pairs = 0.5 * table.groups() * (table.groups() - 1);
  const double share = std::max(tuning.least_pair_share, tuning.pair_share / pairs);
  return {one, {other}, overhead * table.best_worth(one, other), share * savable};
}

bool BetterTasks::judge_last(Batch& batch, GroupTable& table, const Roster& roster,
                             const std::vector<double>& experts, const Context& context) {
  const double to_beat = std::exchange(cost_to_beat_, 0);
  if (to_beat == 0 || table.width() < 2) return false;
  if (projected_cost(table, experts) <= to_beat) return true;
  // While it may yet be some pair's best, a closer look is worth a small part of the run.
  const Index last = table.width() - 1;
  for (Label one = 0; one < table.groups(); ++one) {
    for (Label other = 0; other < one && batch.empty(); ++other) {
      const double draws = table.seen(one, last).count + table.seen(other, last).count;
      if (draws * table.price(last) > 0.002 * to_beat ||
          table.worth(one, other, last, -1.5) < 1.15 * table.best_worth(one, other, 1))
        continue;
      for (const Label group : {one, other})
        table.ask_for_planning(batch, group, last, draws / 2, &roster, context);
    }
  }
  if (batch.empty()) {
    rejected_.push_back(table.task(last));
    table.drop_last_column();
  } else {
    cost_to_beat_ = to_beat;
  }
  return false;
}

bool BetterTasks::improve(Batch& batch, GroupTable& table, const Roster& roster,
                          const std::vector<double>& experts, const Context& context,
                          const Tuning& tuning) {
  const Count groups = table.groups();
  under_way_ = false;
  if (job_ >= groups * groups) return false;
  Drifts drifts = planned_drifts(table);
  const Index width = table.width();
  // The last pair's job stays open, since the waves may yet show its best gap to be overrated.
  const Count last = groups * groups - 1;
  for (;; begin(job_ + 1)) {
    const auto one = static_cast<Label>(job_ / groups - 1);
    const auto other = static_cast<Label>(job_ % groups);
    if (one >= other) continue;
    const Job job = one < 0 ? stand_alone(drifts, table, other, experts[other], tuning)
                            : widen(drifts, table, one, other, experts, tuning);
    const bool worthwhile =
        !job.rivals.empty() && job.allowance * job.gap * job.gap > 2 * tuning.pilot;
    if (!worthwhile || !work(batch, job, table, roster, {}, context, tuning)) {
      if (job_ == last) return false;
      continue;
    }
    under_way_ = true;
    if (table.width() == width) return true;
    cost_to_beat_ = (1 - 0.15 / static_cast<double>(groups)) * projected_cost(table, experts);
    return true;
  }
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
  const double spent = context.spent_by_step[kTaskStep];
  if (began_at_ == kNone) began_at_ = spent;
  TaskGoal goal{job.gap, job.allowance, spent - began_at_, {}, {}};
  goal.useful = [&](Index task) {
    const auto askable = [&](Label group) {
      return roster.first_open(group, task, cells) != kNone;
    };
    const auto can_answer = [&](Index expert) { return cells.open(expert, task); };
    const bool rejected =
        experts.empty() && std::find(rejected_.begin(), rejected_.end(), task) != rejected_.end();
    return !rejected && table.limits().find(task) == kNone && askable(job.own) &&
           std::all_of(job.rivals.begin(), job.rivals.end(), askable) &&
           (experts.empty() || std::any_of(experts.begin(), experts.end(), can_answer));
  };
  goal.expert = [&](Label side, Index task) {
    const Label group = side == 0 ? job.own : job.rivals[context.random.below(job.rivals.size())];
    return roster.member_to_ask(group, task, context);
  };
  const std::optional<Lead> lead = search_.propose(batch, goal, context, tuning);
  // The best of many overstates its gap, and the new task must compete with well-known ones.
  if (lead) {
    const double to_match =
        table.best_worth(job.own, job.rivals.front()) * std::sqrt(context.prices[lead->task]);
    table.add_column(lead->task, 0.75 * std::min(lead->gap, 1.2 * to_match));
  }
  return lead || !batch.empty();
}

void BetterTasks::persist(const Archive& archive, Index tasks) {
  search_.persist(archive.scope("search"), tasks);
  archive.value("job", job_, kCounts);
  archive.value("began_at", began_at_, {kNone, kCounts.high});
  archive.value("under_way", under_way_);
  archive.list("rejected", rejected_, below(tasks));
  archive.value("cost_to_beat", cost_to_beat_, {0});
}

}  // namespace banditclust
