// Fits a mixture by variational Bayes. Its score is a lower bound on the log chance of the cells,
// whichever way they were chosen, so one number judges starts, groups and factors alike.
#pragma once

#include <vector>

#include "core/model/mixture.h"
#include "core/model/sums.h"

namespace banditclust {

// A candidate's fit ends with a sweep that gains less than this score for each expert.
constexpr double kRoughGain = 3e-3;
// One that is to be judged or used goes on until a sweep gains less than this.
constexpr double kFineGain = 2e-4;
// Where some factors are found, others are missed. So the log odds are then taken at this share.
constexpr double kTemper = 0.7;

class Fit {
 public:
  // The best coefficients for the groups `start`.
  Fit(const Data& data, Memberships start, Index factors, const Poll& poll);
  // Goes on to `data` from the fit of a `sample` of its rows.
  Fit(const Data& data, Fit sample);

  // Moves experts and coefficients in turn, until a sweep gains less than `tolerance` an expert,
  // or the score is high `enough`.
  void converge(double tolerance, const Poll& poll, double enough = HUGE_VAL);

  double score() const { return score_; }
  // The sum of squares between the groups, in standard scores.
  double between() const;
  // Does a factor stand in for further groups?
  bool hides_groups() const { return has_clumps(slices_, memberships_, mixture_.factors); }
  const Mixture& mixture() const { return mixture_; }
  const Memberships& memberships() const { return memberships_; }
  // Each expert's cells, less what its likeliest group expects, in standard deviations.
  Rows residuals() const;

 private:
  // Columns that one thread updates together, and what they add to the fit.
  struct Band {
    std::vector<std::vector<Lessons>> lessons;  // for each prior
    double penalty = 0;
    std::vector<Site> sites;  // by group, for the coefficient in hand
    std::vector<Normal> posterior;
  };

  void start_coefficients(Index factors, const Poll& poll);
  void start_factors(Index factors, const Poll& poll);
  // Returns the experts' part of the score. Groups that were behind by more than the
  // `farthest` log odds are skipped.
  double update_experts(double farthest, const Poll& poll);
  void update_slice(Slice& slice, double farthest, const std::vector<FullRow>& full);
  void update_coefficients(const Poll& poll);
  void update_shares();
  void update_band(Index place);
  void update_column(Index column, Band& band);
  void update_priors();

  const Data* data_;
  Mixture mixture_;
  Memberships memberships_;
  Naming naming_;
  std::vector<char> is_full_;  // by expert
  Slices slices_;
  StandardFactors standard_{{}, 0, 0};  // as the coefficients assume them
  std::vector<std::vector<Law>> laws_;
  std::vector<std::vector<Prior>> priors_;  // by kind of column, then coefficient
  std::vector<Traits> traits_;              // by column
  Sums sums_;
  std::vector<Band> bands_;
  double penalty_ = 0;  // the coefficients' part of the score
  double score_ = -HUGE_VAL;
};

}  // namespace banditclust
