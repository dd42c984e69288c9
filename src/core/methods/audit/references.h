// A group's references, whose answers are kept from audit to audit and so are paid for once, and
// what another expert's answer says against them. vignette("proof") covers odds().
#pragma once

#include "core/evidence/centre.h"
#include "core/methods/method.h"

namespace banditclust {

class References {
 public:
  // An answer's excess, and the references' agreement on its task.
  struct Comparison {
    double excess = 0;
    double agreement = 0;
  };
  // What an answer adds to the log odds that a share of the expert's answers come from elsewhere.
  struct Gauge {
    double of_hit = 0;
    double of_miss = 0;
    double drift = 0;  // what a member's usual answer takes off
    double log_odds(const Comparison& comparison) const;
  };

  // It borrows the `settings`. The group may have no references.
  References(const Problem& problem, const Settings& settings, Label label);

  const std::vector<Index>& members() const { return members_; }
  bool empty() const { return members_.empty(); }
  bool has(Index expert) const { return std::count(members_.begin(), members_.end(), expert) > 0; }

  // Before this audit's first bet.
  void begin(const Context& context);
  // The tasks that they had all answered by then.
  const std::vector<Index>& kept_tasks() const { return kept_tasks_; }
  // For a share that is well past the tolerance, and for one so gross that a pass must rule it out.
  const Gauge& mild() const { return mild_; }
  const Gauge& gross() const { return gross_; }

  // The references, once for each answer that the task still needs.
  std::vector<Index> lacking(Index task, const Cells& cells) const;
  // The most that a task can need.
  Index answers_a_task() const { return size_of(members_) * each_; }
  // Keeps the answer if the expert is a reference and the task needs it.
  void keep(Index expert, Index task, double answer);
  // None while the task lacks any of their answers.
  std::optional<Comparison> compare(Index task, double answer, const Cells& cells) const;
  // Of an expert's draw from all the fit's tasks or, for a reference, from the kept ones. It is
  // void with no `comparison`. The odds are not negative, and their mean is at most 1 unless the
  // excess is over the tolerance.
  double odds(Index expert, Index task, const std::optional<Comparison>& comparison) const;

  // Appends the kept answers.
  void report(Frame& kept) const;

 private:
  double scaled(Index task, double answer) const;
  std::optional<Centre> centre(Index task, const Cells& cells) const;

  const std::vector<double>& categorical_;
  const std::vector<double>& low_;
  const std::vector<double>& high_;
  double tolerance_;
  double own_tolerance_ = 0;  // for a reference
  double most_lead_;
  Index tasks_;  // of the fit
  std::vector<Index> members_;
  Index each_ = 1;  // answers of each member to a task
  std::map<Index, std::vector<std::pair<Index, double>>> answers_;  // by task, with their experts
  std::vector<Index> kept_tasks_;
  std::vector<double> foreseen_;  // by kept task: the excess that a copy is expected to have
  double all_foreseen_ = 0;
  Gauge mild_;
  Gauge gross_;
};

}  // namespace banditclust
