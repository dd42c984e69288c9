// Each verdict rests on a few claims, and each claim says that a sum over all tasks is above zero.
// vignette("proof") covers this file. Nothing here depends on when or why a cell was asked.
#pragma once

#include <map>
#include <tuple>

#include "core/evidence/sum_test.h"
#include "core/methods/nearest/centre.h"
#include "core/methods/nearest/first_answers.h"

namespace banditclust {

// By group. They are fixed before the draws are made.
using Exemplars = std::vector<std::vector<Index>>;

// Each group's centre on a task, from the answers that have been read. Empty if some group has
// none.
std::vector<Centre> centres_on(Index task, const Exemplars& groups, const FirstAnswers& answers);

// The expert is nearer to its `own` centre than to the `other`. If the two are the same, it matches
// that group's exemplars. With no `own`, it does not match the `other`'s.
struct Claim {
  Label own = kNone;
  Label other = kNone;

  bool is_of_excess() const { return own == other || own == kNone; }
  bool operator<(const Claim& next) const {
    return std::tie(own, other) < std::tie(next.own, next.other);
  }
};

// How far a claim's test has come. The sums are of the terms read, each over its chance.
struct Progress {
  bool is_proved = false;
  double lacking = 0;  // of the log wealth that would prove it
  Index next = 0;      // the first step whose cell is yet to be asked
  double read = 0;     // the terms before that
  double terms = 0;    // and all that are read
  double answers = 0;  // among them
  double sum = 0;
  double squares = 0;
  double flattery = 0;  // what an exemplar's sum gains by its being part of the centre
  // The estimate, where it has one: the share of the way from the other centre, or the excess.
  double score = 0;
  double error = HUGE_VAL;
  double lead = 0;  // by which the score seems to meet the claim

  bool has_score() const { return error < HUGE_VAL; }
};

class Claims {
 public:
  struct Rules {
    double margin = 0;
    double tolerance = 0;  // or 0 for none
    bool skips = true;     // may a task on which the centres nearly agree go unread?
  };

  Claims(const Exemplars& exemplars, const FirstAnswers& answers, Rules rules, Index tasks);

  // Takes the next draw, for which every exemplar has answered or has no answer.
  void add(const TaskDraws::Draw& draw);
  const std::vector<TaskDraws::Draw>& draws() const { return draws_; }
  Index groups() const { return size_of(exemplars_); }
  const FirstAnswers& answers() const { return answers_; }
  const std::vector<Index>& exemplars() const { return all_; }
  bool is_exemplar(Index expert) const {
    return std::binary_search(all_.begin(), all_.end(), expert);
  }
  // About how many cells they would be asked for so many further draws.
  double cells_of_exemplars(double draws) const {
    return -std::expm1(-draws / tasks_) * (tasks_ - size_of(centres_)) * size_of(all_);
  }
  double cells_of_exemplars_so_far() const { return 1.0 * size_of(centres_) * size_of(all_); }
  // A lead that a plain member has, at the least.
  double least_lead(Claim claim) const { return claim.is_of_excess() ? rules_.tolerance : 0.125; }

  // Those that give this label or, for none, the verdict "unlike all".
  std::vector<Claim> behind(Label label) const;
  const TaskSample& sample(Claim claim);
  double bound(Claim claim) const;
  // The wealth that proves a claim, if the expert's verdict may be wrong with this chance.
  double goal(Claim claim, double level) const;
  Progress test(Index expert, Claim claim, double level, const Cells& cells);

  // The mean excess of each group's exemplars for each other group, on the tasks drawn.
  Frame excesses() const;

 private:
  const Exemplars& exemplars_;
  std::vector<Index> all_;  // of them, ascending
  const FirstAnswers& answers_;
  Rules rules_;
  Index tasks_;
  std::vector<TaskDraws::Draw> draws_;
  std::map<Index, std::vector<Centre>> centres_;  // by task
  struct Sample {
    TaskSample steps;
    Index draws = 0;
    std::vector<const Centre*> centres;  // by step
    std::vector<double> gaps;            // between the two
  };
  std::map<Claim, Sample> samples_;
  Sample& sample_of(Claim claim);
};

}  // namespace banditclust
