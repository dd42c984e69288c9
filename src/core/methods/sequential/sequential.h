// The sequential method. A search proposes, an attempt certifies on fresh draws, a task search
// looks for a better task, and waves of trials label the experts. vignette("proof") proves its
// guarantee.
#pragma once

#include <vector>

#include "core/methods/sequential/wave.h"
#include "core/search/guided_search.h"
#include "core/search/task_search.h"

namespace banditclust {

class Sequential final : public Method {
 public:
  Sequential(const Problem& problem, const Tuning& tuning)
      : tasks_(problem.tasks), tuning_(tuning), error_budget_(problem), roster_(problem.experts) {}

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  // A comparison that is cut short starves one side, again at every small extension of the budget.
  bool takes_short_batches() const override { return phase_ == Phase::wave; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  // Who made the pending batch.
  enum class Phase : int { split_search, attempt, task_search, top_up, wave, availability_check };

  const Noise& noise() const { return error_budget_.noise(); }

  void open_attempt(const Lead& lead, double gap_to_beat);
  bool propose_attempt(Batch& batch, const Context& context);
  void absorb_attempt(const Batch& batch, const Answers& answers);
  void add_by_side(Attempt& attempt, const Batch& batch, const Answers& answers);
  void drop_attempt();

  // Each fills `batch` or opens an attempt, unless it has nothing to do.
  void plan(Batch& batch, const Context& context);
  void improve(Batch& batch, Index certificate, const std::vector<Index>& served,
               const Context& context);
  void classify(Batch& batch, Index certificate, const std::vector<Index>& served,
                const Context& context);
  void rescue(Batch& batch, const std::vector<Index>& stranded, const Context& context);
  void search_tasks(Batch& batch, TaskGoal goal, const std::vector<Index>& experts,
                    const Context& context);

  bool members_are_overworked(const Attempt& current, double waiting) const;
  Index best_certificate(const std::vector<Index>& waiting, const Cells& cells) const;

  Index tasks_;
  Tuning tuning_;
  ErrorBudget error_budget_;

  Roster roster_;
  GuidedSearch split_search_;
  TaskSearch task_search_;
  Wave wave_;
  std::vector<Attempt> certificates_;
  std::vector<Attempt> open_;  // at most one, not yet certified
  Lead lead_;                  // behind the open attempt
  double gap_to_beat_ = 0;
  Count attempts_ = 0;
  bool pooling_ = true;  // until an answer is lost in a trial
  Phase phase_ = Phase::split_search;
  Index topped_up_ = kNone;  // the certificate that a top-up is for
  double spent_ = 0;
  double rescue_allowance_ = 0;  // for the task search; zero unless experts are stranded
};

}  // namespace banditclust
