// What it means for an expert to have left its group. A contrast is a short list of tasks on which
// the group differs from a rival: another group, or an expert who is broken. An expert has moved
// if, on average over some contrast of its group, its answers are past the edge toward the rival's.
#pragma once

#include <cmath>
#include <vector>

#include "core/prices.h"

namespace banditclust {

// A contrast has at most so many tasks.
constexpr int kMostContrastTasks = 64;

// A group's answers to one task or, on a categorical task, their share of one `option`.
struct GroupMean {
  Index task = 0;
  Label label = 0;
  double option = NAN;
  Tally answers;
};

// What is known of a task's answers beforehand.
struct TaskScale {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double sigma = 0;  // or 0 if it is unknown
};

struct Contrast {
  // Takes an answer to a value from 0 to 1, which is higher for the rival.
  struct Term {
    enum class Kind : int { ramp, inside, outside };

    double value(double answer) const;
    double log_odds(double answer) const {
      return (rival - own) * (value(answer) - edge) / variance;
    }

    Index task = 0;
    Kind kind = Kind::ramp;
    double from = 0;
    double to = 0;
    double own = 0;  // the expected values
    double rival = 0;
    double variance = 0;
    double separation = 0;
    double edge = 0;  // halfway, or nearer to the rival
  };

  // Null if it lacks the task.
  const Term* find(Index task) const;

  Label rival = kNone;
  std::vector<Term> terms;  // by ascending task
  double bound = 0;         // the highest edge
  double drift = 0;         // of a member's log odds, for each answer
};

// By group. A contrast has at least the `fewest` tasks if so many are any good. If answers may be
// `fixed`, its edges lie farther out, or it is left out. Cheap tasks come first.
std::vector<std::vector<Contrast>> contrasts_of(std::vector<GroupMean> means,
                                                const std::vector<TaskScale>& scales, Index groups,
                                                Index fewest, bool fixed, const Prices& prices);

}  // namespace banditclust
