// Looks for tasks that would make the trials cheaper, or possible. It spends no delta.
#pragma once

#include "core/methods/sequential/task_choice.h"
#include "core/search/task_search.h"

namespace banditclust {

class BetterTasks {
 public:
  // Goes once through its jobs: for each group a task on which it stands alone, and then for each
  // pair one with a wider gap. It fills `batch`, or adds a task to the table, or else is done.
  // `experts` of each group wait for a trial.
  bool improve(Batch& batch, GroupTable& table, const Roster& roster,
               const std::vector<double>& experts, const Context& context, const Tuning& tuning);

  // The last task added has had its first draws. It stays only if it pays, since every column slows
  // the trials. True once that is settled in its favour. It may first fill `batch`.
  bool judge_last(Batch& batch, GroupTable& table, const Roster& roster,
                  const std::vector<double>& experts, const Context& context);
  // Has its turn again, or leaves it out.
  void reset(bool again, const GroupTable& table);

  // As improve(), for a task that tells `one` from `other`, and that some of the `stranded` can
  // answer. It spends at most about `allowance` in all on that pair.
  bool rescue(Batch& batch, GroupTable& table, const Roster& roster, Label one, Label other,
              const std::vector<Index>& stranded, double allowance, const Context& context,
              const Tuning& tuning);

  // Did improve() have more to do, when it was last called?
  bool under_way() const { return under_way_; }
  void absorb(const Answers& answers) { search_.absorb(answers); }
  void persist(const Archive& archive, Index tasks);

 private:
  // A search for a task on which `own` differs from the `rivals`, who are asked by turns.
  struct Job {
    Label own = 0;
    std::vector<Label> rivals;
    double gap = 0;
    double allowance = 0;
  };

  static Job stand_alone(Drifts& drifts, const GroupTable& table, Label own, double experts,
                         const Tuning& tuning);
  static Job widen(Drifts& drifts, const GroupTable& table, Label one, Label other,
                   const std::vector<double>& experts, const Tuning& tuning);
  bool work(Batch& batch, const Job& job, GroupTable& table, const Roster& roster,
            const std::vector<Index>& experts, const Context& context, const Tuning& tuning);
  void begin(Count job);

  TaskSearch search_;
  std::vector<Index> rejected_;  // tasks that were added, and did not pay
  double cost_to_beat_ = 0;      // for the last column, while it is on probation
  Count job_ = 0;
  bool under_way_ = false;
  double began_at_ = kNone;  // the driver's account for this step, when the job began
};

}  // namespace banditclust
