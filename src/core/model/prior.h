// The prior of one kind of coefficient, such as the means of graded columns. On each column the
// groups share a level. With some chance they also depart from it: each by an offset that it has
// on all such columns, less the mean of those offsets, and by a normal gap of its own. The prior's
// own parameters are learnt from all the columns (empirical Bayes).
#pragma once

#include <array>
#include <vector>

#include "core/batch.h"

namespace banditclust {

struct Normal {
  double mean = 0;
  double variance = 0;
};

// What a group's cells say of a coefficient b: a log likelihood of pull * b - precision * b^2 / 2.
struct Site {
  double precision = 0;
  double pull = 0;
};

// What an offset is proportional to on a column.
using Traits = std::array<double, 2>;

// What some columns teach of a prior's own parameters.
struct Lessons {
  // Normal effects, by which their variance is learnt.
  struct Effects {
    double squares = 0;
    double determined = 0;  // the effects, each counted as far as the data settle it
  };
  struct OfGroup {
    Effects gaps;
    std::array<Site, 2> offsets;  // by trait, for a step from each
  };

  explicit Lessons(Index count) : groups(count) {}
  void add(const Lessons& other);
  void forget();

  Site centre;  // for a step from it
  Effects levels;
  std::vector<OfGroup> groups;
  Tally departures;
};

class Prior {
 public:
  struct Posterior {
    double divergence = 0;    // from the prior (Kullback and Leibler's)
    double gap_variance = 0;  // of a group's gap
  };

  // The variances are the guesses from which it starts, and toward which it is shrunk.
  Prior(Index groups, double level_variance, double gap_variance, double offset_variance);

  // Keeps the levels' variance as it was guessed. Standard scores have their mean at zero by
  // design, so they would teach that every level is zero, and any gap would have to pay for moving
  // it.
  void keep_levels_wide() { learns_levels_ = false; }

  // Of one column, which adds to the `lessons`. `sites` and `coefficients` are by group.
  Posterior posterior(const std::vector<Site>& sites, const Traits& traits,
                      std::vector<Normal>& coefficients, Lessons& lessons) const;
  // Learns from all the columns. Returns the log prior density of the parameters that they were
  // given, with Laplace's allowance for their uncertainty.
  double learn(const Lessons& lessons);

  // Of a gap on a column that has not been read.
  double gap_variance() const;

 private:
  // The variance of normal effects, by MacKay's fixed point.
  struct Variance {
    double guess;
    double variance = guess;
    double learn(const Lessons::Effects& effects);
  };
  // The mean of normal effects, by Newton's method.
  struct Mean {
    double mean = 0;
    double learn(const Site& step, double prior_variance);
  };
  // A column's level, if the groups depart from it with this variance.
  struct Branch {
    Normal level;
    double log_evidence = 0;
  };

  double offset(Label label, const Traits& traits) const;
  Branch branch(const std::vector<Site>& sites, const Traits& traits, double common,
                bool departs) const;

  double offset_variance_;
  Mean centre_;
  Variance levels_;
  bool learns_levels_ = true;
  std::vector<Variance> gaps_;                // by group
  std::vector<std::array<Mean, 2>> offsets_;  // by group, then trait
  double share_ = 0.5;                        // of the columns, on which groups depart
};

}  // namespace banditclust
