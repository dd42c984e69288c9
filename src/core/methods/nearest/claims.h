// Each verdict rests on a few claims, and each claim says that a sum over all tasks is above zero.
// vignette("proof") covers this file. Nothing here depends on when or why a cell was asked.
#pragma once

#include <map>

#include "core/evidence/centre.h"
#include "core/evidence/excess_limits.h"
#include "core/methods/nearest/first_answers.h"
#include "core/methods/nearest/outlook.h"

namespace banditclust {

// By group. They are fixed before the draws are made.
using Exemplars = std::vector<std::vector<Index>>;

// Ascending.
std::vector<Index> all_of(const Exemplars& groups);

// Each group's centre on a task, from the answers that have been read. Empty if some group has
// none.
std::vector<Centre> centres_on(Index task, const Exemplars& groups, const FirstAnswers& answers);

class Claims {
 public:
  struct Rules {
    double margin = 0;
    double tolerance = 0;  // or 0 for none
    // Is it a share of the exemplars' agreement? In runs from before format 11, it is not.
    bool is_relative = false;
    bool skips = true;  // may a task on which the centres nearly agree go unread?
  };

  Claims(const Exemplars& exemplars, const FirstAnswers& answers, Rules rules, Index tasks);

  // A group's centre on a task is known once each of its exemplars' cells is. Until then, the cells
  // may still come. The worse states come later.
  enum class State { known, awaited, lost };

  // The `states` are by group.
  void add(const TaskDraws::Draw& draw, std::vector<State> states);
  // The draws on which some group has no answer, although one may yet come.
  Index blind_draws() const { return blind_draws_; }
  const std::vector<TaskDraws::Draw>& draws() const { return draws_; }
  const Rules& rules() const { return rules_; }
  // The tasks drawn on which every group has a centre.
  std::vector<Index> centred_tasks() const;
  Index groups() const { return size_of(exemplars_); }
  const FirstAnswers& answers() const { return answers_; }
  const std::vector<Index>& exemplars() const { return all_; }
  bool is_exemplar(Index expert) const {
    return std::binary_search(all_.begin(), all_.end(), expert);
  }
  // About how many cells they would be asked for so many further draws.
  double cells_of_exemplars(double draws) const {
    return -std::expm1(-draws / tasks_) * (tasks_ - size_of(centres_)) * answers_a_task_;
  }
  double cells_of_exemplars_so_far() const { return size_of(centres_) * answers_a_task_; }
  // A plain member has at least this lead.
  double least_lead(Claim claim) const {
    constexpr double kLeastShareOfTheWay = 0.125;
    return claim.is_of_tolerance() ? rules_.tolerance : kLeastShareOfTheWay;
  }

  // Those that give this label or, for none, the verdict "unlike all".
  std::vector<Claim> behind(Label label) const;
  const TaskSample& sample(Claim claim);
  double bound(Claim claim) const;
  // The wealth that proves a claim, if the expert's verdict may be wrong with this chance.
  double goal(Claim claim, double level) const;
  Progress test(Index expert, Claim claim, double level, const Context& context);

  struct Excess {
    double estimate = NAN;
    double low = -HUGE_VAL;
    double high = 1;
  };
  // The relative excess for a group, with limits. Those are closer if it is the expert's label.
  Excess excess(Index expert, Label group, double level, bool is_label);
  // The mean excess of each group's exemplars for each other group, on the tasks drawn.
  Frame excesses() const;

 private:
  const Exemplars& exemplars_;
  std::vector<Index> all_;     // of them, ascending
  double answers_a_task_ = 0;  // from all of them
  const FirstAnswers& answers_;
  Rules rules_;
  Index tasks_;
  std::vector<TaskDraws::Draw> draws_;
  Index blind_draws_ = 0;
  struct Task {
    std::vector<Centre> centres;  // from the answers at hand
    std::vector<State> states;

    // That of all that a claim's term rests on.
    State state(Claim claim) const;
  };
  std::map<Index, Task> centres_;
  struct Sample {
    TaskSample steps;
    Index draws = 0;
    std::vector<const Task*> tasks;  // by step
    std::vector<double> gaps;        // between the two centres
  };
  std::map<Claim, Sample> samples_;
  Sample& sample_of(Claim claim);
  // What the term would be at the end of its scale.
  double weight(Claim claim, const Sample& sample, Index step) const;
  double term(Claim claim, const Sample& sample, Index step, double answer) const;
};

}  // namespace banditclust
