// The evidence against each labelled expert, over a whole series of audits. An expert has a bet for
// each contrast of its group, and one on its excess. A bet is first only screened, which builds up
// suspicion. A suspect bet goes on trial with a share of one purse, and only what that share wins
// on later draws can name the expert. vignette("proof") covers open_trials(), settle() and
// p_value().
#pragma once

#include "core/evidence/sum_test.h"
#include "core/methods/audit/contrast_lists.h"
#include "core/methods/audit/references.h"

namespace banditclust {

// An audit has tested a bet once its own answers give these log odds of a gross move, or less.
constexpr double kTestedOdds = -3;

class Watch {
 public:
  struct Bet {
    double suspicion = 0;  // the log odds of a move, over those at the start of an audit
    double gross = 0;      // the log odds of a gross move, from this audit alone
    Wealth wealth{0};

    bool is_on_trial() const { return suspicion >= 0 && wealth.total() > 0; }
  };
  struct Expert {
    Label label = 0;
    std::vector<Bet> bets;  // for the contrasts in order, and then any on the excess
    double most_wealth = 0;
    // The rest is of this audit.
    std::multimap<Index, double> answers;  // by task; NaN for none
    double failures = 0;
    Tally excesses;
    double agreements = 0;
  };

  Watch(const Problem& problem, const Settings& settings);
  // Before this audit's first bet.
  void begin(Contrasts contrasts, const Context& context);
  bool has_begun() const { return !contrasts_.empty(); }

  const std::map<Index, Expert>& experts() const { return experts_; }
  const Contrasts& contrasts() const { return contrasts_; }
  // Null for the bet on the excess.
  const Contrast* contrast(Index expert, Index bet) const;
  const References& references(Label label) const { return references_[label]; }
  bool has_moved(Index expert) const { return p_value(expert) <= level_; }
  // Not if one of the group's references is named or suspect. Their new answers would then change
  // the standard, so only the kept tasks are of use.
  bool trusts(Label label) const;

  void open_trials();
  // Takes a query's answer, or NaN. It comes after all the references' answers of its round.
  void note(Index expert, Index task, double answer, const Cells& cells);
  void keep(Index expert, Index task, double answer);
  // Takes a draw of a bet. It is evidence only if the bet was `on_trial` when it was drawn.
  void settle(Index expert, Index bet, Index task, double answer, bool on_trial,
              const Cells& cells);

  void report(Outcome& outcome) const;

 private:
  double p_value(Index expert) const;
  bool bets_on_excess(const Expert& own) const {
    return own.bets.size() > contrasts_[own.label].size();
  }

  const Settings& settings_;
  double level_;
  double number_;  // of this audit in its series
  double trials_;  // that the series has opened
  std::map<Index, Expert> experts_;
  Contrasts contrasts_;
  std::vector<References> references_;
};

}  // namespace banditclust
