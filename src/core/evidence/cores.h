// A core for each group: where all its faces hold. A candidate who passes them all shows that the
// core is not empty, and becomes its representative.
#pragma once

#include <vector>

#include "core/evidence/error_budget.h"
#include "core/evidence/score.h"

namespace banditclust {

class Cores {
 public:
  struct Candidate {
    Index expert = 0;
    Label group = 0;
    // By score: the evidence that it still lacks. Zero once it has passed, or if the score is of
    // other groups. Infinite if it never can.
    std::vector<double> lacking;
    double threshold = 0;
  };

  explicit Cores(const Problem& problem) : error_budget_(problem) {}

  Index groups() const { return size_of(representatives_); }
  const std::vector<Score>& scores() const { return scores_; }
  // The first so many scores have been passed by a representative of each group.
  Index certified() const { return certified_; }
  const std::vector<Index>& representatives() const { return representatives_; }
  const std::vector<Candidate>& candidates() const { return candidates_; }
  // The most scores, from the first on, that one of the group's candidates has passed.
  Index passed(Label group) const { return furthest(group).scores; }

  // For all of an expert's bets against these cores.
  double expert_threshold(Index expert) const {
    const double own = error_budget_.tolerates(expert) ? error_budget_.lenient_threshold()
                                                       : error_budget_.expert_threshold(expert);
    return own + ErrorBudget::repeat_threshold(std::max(1, attempts_));
  }
  double next_threshold() const { return error_budget_.limits_threshold(nominated_ + 1); }

  // With a score for each pair.
  void fix(Index groups, std::vector<Score> scores);
  // That only shrinks two cores.
  void add(Score score);
  // Gives the candidate's place.
  Index nominate(Index expert, Label group);
  void test(Index candidate, const Bet& bet, const std::vector<Draws>& by_task, const Noise& noise);
  // Takes these without a proof, which a cap has put out of reach. No trial rests on that proof.
  void assume(std::vector<Index> representatives);
  bool is_assumed() const { return certified_ > 0 && !is_proved(certified_); }
  // Takes the representatives that the tests so far allow.
  void review();

  void persist(const Archive& archive, Index experts, Index groups, Index tasks);

 private:
  struct Progress {
    Index scores = 0;
    Index expert = kNone;
  };

  Progress furthest(Label group) const;
  bool is_proved(Index scores) const;

  ErrorBudget error_budget_;
  std::vector<Score> scores_;
  std::vector<Candidate> candidates_;
  std::vector<Index> representatives_;
  Index certified_ = 0;
  int attempts_ = 0;     // a stored run may have given up earlier cores
  Count nominated_ = 0;  // in all attempts
};

}  // namespace banditclust
