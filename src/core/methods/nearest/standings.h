// What the claims' tests say of each expert so far.
#pragma once

#include "core/methods/nearest/claims.h"

namespace banditclust {

// A claim that an expert has yet to prove.
struct Trial {
  Index expert = 0;
  Claim claim;
  Progress progress;
};

// The experts who have a claim, as a prior for each one's terms.
struct Usual {
  Tally mean;
  Tally square;
  Tally lead;
  Tally noise;  // the variance of an expert's mean

  void add(const Progress& progress, double weight);
  // How many of an expert's own terms they are worth. It is more if the experts are alike.
  double worth() const;
};

struct OpenTrials {
  std::vector<Trial> trials;  // expert by expert
  std::map<Claim, Usual> usual;
};

class Standings {
 public:
  explicit Standings(Index experts) : experts_(experts) {}

  // Forgets all verdicts.
  void begin(Index groups);
  // `level(expert)` is the chance that its verdict may be wrong.
  OpenTrials judge(Claims& claims, const std::function<double(Index)>& level,
                   const Context& context);
  void give_up(Index expert) {
    if (experts_[expert].guess != kUndecided) experts_[expert].verdict = Verdict::between;
  }
  double settled_share() const;
  std::vector<Label> guesses() const;
  // The `misfits` get no label, whatever is proved of them.
  void report(Outcome& outcome, const std::vector<Index>& misfits) const;
  void persist(const Archive& archive, Index groups);

 private:
  enum class Verdict : int { open, between, labelled, unlike };
  struct Expert {
    Verdict verdict = Verdict::open;
    Label guess = kUndecided;
    bool is_settled() const { return verdict >= Verdict::labelled; }
  };
  struct Score {
    double value = 0;
    double error = HUGE_VAL;
  };

  std::vector<Trial> judge(Index expert, Claims& claims, double level, const Cells& cells);

  std::vector<Expert> experts_;
  Index groups_ = 0;
  std::vector<Score> scores_;  // by expert, then by the `other` of the claims behind its guess
};

}  // namespace banditclust
