// A fitted mixture of factor analysers, as it is kept: all that a prediction or a choice of cells
// needs. vignette("mixture") writes it down.
#pragma once

#include <vector>

#include "core/model/members.h"
#include "core/model/memberships.h"
#include "core/model/misfits.h"
#include "core/model/naming.h"

namespace banditclust {

struct Prediction {
  Memberships chances;
  // By expert: the log Bayes factor for its being unlike every group. It is -Inf with no cells.
  std::vector<double> misfit_odds;
  MemberWeights member_weights{};  // that they assume

  std::vector<Index> misfits(double threshold) const;
};

struct Mixture {
  Index groups() const { return size_of(shares); }
  std::size_t place(Index column, Label label) const {
    return (static_cast<std::size_t>(column) * groups() + label) * (kLoadings + factors);
  }
  Law law(Index column, Label label) const {
    return {columns[column], &coefficients[place(column, label)], factors};
  }
  // By group, then column.
  std::vector<std::vector<Law>> laws() const;
  // Likewise, for one answer of a new expert.
  std::vector<std::vector<Law>> predictive_laws() const;
  // The mean and variance of one answer of a random member, in the column's units.
  Normal answer(Index column, Label label) const;

  // If the `rows` are those that it was fitted to, with the chances `fitted`, each expert is first
  // taken out of the coefficients. A fit on thin data otherwise grows sure of itself.
  Prediction predict(const Rows& rows, const Poll& poll, const Memberships* fitted = nullptr,
                     const Naming& naming = {}) const;

  // Of new rows, up to a constant that is the same for every mixture on these columns.
  double log_density(const Rows& rows, const Poll& poll) const;

  void persist(const Archive& archive, Index tasks);

  std::vector<Column> columns;
  Index factors = 0;
  double freedom = kUsualFreedom;  // of Student's law
  double temper = 1;               // of the log odds between groups
  std::vector<double> shares;
  std::vector<Normal> coefficients;
  // The posterior variance of a group's gap, over that of an answer: by column, and on a new one.
  std::vector<double> gap_variances;
  double unread_gap_variance = 1;
  double misfit_threshold = HUGE_VAL;  // of the log odds of being a misfit
  MemberWeights member_weights = kEvenWeights;
};

}  // namespace banditclust
