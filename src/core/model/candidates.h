// The local maxima of the score that one number of groups has shown.
#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/model/starts.h"

namespace banditclust {

// Log odds of this size are a mere guess.
constexpr double kGuessOdds = 0.2;

// Do two groups have a member, by more than a fit that is dying away would leave?
bool splits(const Memberships& memberships);

class Candidates {
 public:
  // While the number of groups `is_open`, a fit whose factors hide some is no candidate.
  Candidates(const Data& data, Index groups, bool is_open, const Poll& poll)
      : data_(data), groups_(groups), is_open_(is_open), poll_(poll) {}

  Index groups() const { return groups_; }

  Fit& best() { return best_.value(); }
  Index factors() const { return best_.value().mixture().factors; }

  // Fits from this start. Is it the best so far?
  bool enter(const Memberships& start, Index factors);
  void enter(const std::vector<Labels>& starts, Index factors);
  // Has their number changed?
  bool choose_factors(Index most);
  bool would_gain_by_a_factor() const;
  // Mixes into the `chances` of these experts those of the fits that are nearly as good as the
  // best.
  void heed_rivals(Memberships& chances, const std::vector<Index>& experts) const;

 private:
  struct Entered {
    Index factors = 0;
    double rank = 0;
    double between = 0;
    Memberships memberships;
  };

  bool is_new(Labels labels, Index factors);
  Fit fitted(const Memberships& start, Index factors, const Poll& poll) const;
  bool judge(Fit fit);

  const Data& data_;
  Index groups_;
  bool is_open_;
  const Poll& poll_;
  std::optional<Fit> best_;
  std::pair<bool, double> best_rank_;
  std::vector<Entered> entered_;
  std::set<std::pair<Index, Labels>> tried_;
};

}  // namespace banditclust
