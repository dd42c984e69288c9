// A claim, and what the steps of its test suggest of how it will end. No proof rests on this.
#pragma once

#include <cmath>
#include <tuple>
#include <vector>

#include "core/context.h"
#include "core/evidence/sum_test.h"
#include "core/model/thresholds.h"

namespace banditclust {

// Plans count on a claim's needing about this much log wealth.
constexpr double kUsualEvidence = 10;

// The expert is nearer to its `own` centre than to the `other`. If the two are the same, it matches
// that group's exemplars. With no `own`, it does not match the `other`'s. A diversion says that it
// lies more than the tolerance of the way from its `own` centre to the `other`.
struct Claim {
  Label own = kNone;
  Label other = kNone;
  bool is_diversion = false;

  bool is_match() const { return own == other; }
  bool is_of_excess() const { return is_match() || own == kNone; }
  // Such a claim reads every task that is drawn.
  bool is_of_tolerance() const { return is_of_excess() || is_diversion; }
  bool operator<(const Claim& next) const {
    return std::tie(own, other, is_diversion) < std::tie(next.own, next.other, next.is_diversion);
  }
};

// How far a claim's test has come. Only `is_proved` is evidence. The rest serves planning, and
// hopes that a failed cell will be answered when it is asked again.
struct Progress {
  bool is_proved = false;
  bool is_due = false;        // would it be, with the cells that are awaited?
  double lacking = 0;         // of the log wealth that would prove it
  Index next = 0;             // the first step whose cell is yet to be asked
  std::vector<Index> failed;  // the tasks before that to be asked again
  double read = 0;            // the steps before it that read a term

  // The sums are of the terms at hand, each over its chance.
  double terms = 0;
  double answers = 0;     // among them
  double blanks = 0;      // and those that count at their worst, for want of an answer
  double own_blanks = 0;  // answers that the expert lacks, rather than an exemplar
  double sum = 0;
  double squares = 0;
  double flattery = 0;  // what an exemplar's sum gains by its being part of the centre

  // The estimate from its answers: the share of the way from the other centre, or the excess.
  double score = 0;
  double error = HUGE_VAL;
  // By how much it seems to meet the claim, with the blanks.
  double lead = 0;
  double lead_error = HUGE_VAL;

  bool has_score() const { return error < HUGE_VAL; }
};

// Takes each step of a test in turn, in one of four ways.
class Outlook {
 public:
  // The `unit` is the claim's bound, and the `goal` the wealth that proves it.
  Outlook(double unit, double goal, Index tasks)
      : unit_(unit), goal_(goal), tasks_(tasks), urn_(tasks), hoped_(unit) {}

  // Answers far beyond the first cell that was never asked are too few to be worth the search.
  bool sees_further() const;

  // The `weight` is what the term would be at the end of its scale.
  void add_answer(const TaskSample::Step& step, double term, double weight, double flattery);
  // The term is not read, or is left out.
  void add_nothing(const TaskSample::Step& step);
  // It will always count at its worst.
  void add_blank(const TaskSample::Step& step, bool is_own);
  // The expert's cell has failed, or was never asked.
  void add_unknown(const TaskSample::Step& step, Index expert, const Context& context);

  Progress progress(Claim claim, double tolerance, double margin) const;

 private:
  // Is every cell so far known, or asked in vain, and is more still needed?
  bool is_unbroken() const { return unasked_ == 0 && !found_.is_due; }
  void pass(const TaskSample::Step& step);

  double unit_;
  double goal_;
  Index tasks_;
  Index urn_;
  SumTest hoped_;  // with a guess for each cell that is awaited
  Progress found_;
  Index unasked_ = 0;
  double suspects_ = 0;
  // For the ratio of the terms' sum to that of their weights.
  double weights_ = 0;
  double weight_squares_ = 0;
  double products_ = 0;
  double plain_sum_ = 0;
  double plain_weights_ = 0;
};

}  // namespace banditclust
