// What the claims' tests say of each expert so far.
#pragma once

#include "core/methods/nearest/claims.h"

namespace banditclust {

// A claim that an expert has yet to prove.
struct Trial {
  Index expert = 0;
  Claim claim;
  Progress progress;
  bool is_pressed = false;  // is it to go on, however hopeless it seems?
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
  // Withdraws the verdicts. Each is tried first when its expert is next judged.
  void reopen();
  // These two say why an expert is not worth reading on, until it is next judged.
  void put_between(Index expert) {
    if (experts_[expert].guess != kUndecided) experts_[expert].verdict = Verdict::between;
  }
  void put_aside(Index expert) { experts_[expert].verdict = Verdict::wanting; }
  // Has those who are now undecided read on, or no longer. False if there are none.
  bool press(bool is_pressed);
  double settled_share() const;
  std::vector<Label> guesses() const;
  bool is_labelled(Index expert) const { return experts_[expert].verdict == Verdict::labelled; }
  bool is_unlike_all(Index expert) const { return experts_[expert].verdict == Verdict::unlike; }
  // The `misfits` get no label, whatever is proved of them.
  void report(Outcome& outcome, const std::vector<Index>& misfits) const;
  void persist(const Archive& archive, Index groups);

 private:
  enum class Verdict : int { open, between, labelled, unlike, wanting, mixed, withdrawn };
  struct Expert {
    Verdict verdict = Verdict::open;
    Label guess = kUndecided;
    bool is_pressed = false;
    Label toward = kNone;  // the group to which a mixed expert is diverted
    bool is_settled() const {
      return verdict == Verdict::labelled || verdict == Verdict::unlike ||
             verdict == Verdict::mixed;
    }
  };
  struct Score {
    double value = 0;
    double error = HUGE_VAL;
  };

  std::vector<Trial> judge(Index expert, Claims& claims, double level, const Context& context);

  std::vector<Expert> experts_;
  Index groups_ = 0;
  std::vector<Score> scores_;  // by expert, then by the `other` of the claims behind its guess
};

}  // namespace banditclust
