// The groups' limits, with a sample for planning beside each, and the asking of both. That sample
// has all of a cell's draws, however they were chosen, and so guides choices and never a claim.
#pragma once

#include <cmath>
#include <vector>

#include "core/evidence/group_limits.h"
#include "core/methods/sequential/roster.h"
#include "core/search/tuning.h"

namespace banditclust {

// The draws for a first look at a mean, where a gap of this size matters.
inline Count pilot_draws(double gap, const Noise& noise, const Tuning& tuning) {
  return whole_draws(tuning.pilot / gap / gap + 0.5 + 3 * (noise.least_draws() - 1));
}

class GroupTable {
 public:
  GroupTable(const Problem& problem, const Tuning& tuning);

  const GroupLimits& limits() const { return limits_; }
  Index groups() const { return limits_.groups(); }
  Index width() const { return limits_.width(); }
  Index task(Index column) const { return limits_.task(column); }
  const Noise& noise() const { return limits_.noise(); }
  double price(Index column) const { return prices_[task(column)]; }
  // About the evidence that a trial needs against each rival.
  double evidence() const { return limits_.error_budget().usual_threshold(); }
  // A trial cannot use the part margin() / sqrt(draws) of a gap, against a sample of so many draws.
  double margin() const { return limits_.error_budget().is_tolerant() ? 3.6 : 2.5; }
  // It rises whenever something that a wave reads has changed.
  Count revision() const { return revision_; }

  const Tally& seen(Label row, Index column) const { return cells_[row][column].seen; }
  // The gap that a column was taken up for, which sets its scale.
  double scale(Index column) const { return columns_[column].gap; }
  double rho(Index column) const;
  // The draws that a cell should have before anything is built on it.
  double pilot(Index column) const { return columns_[column].pilot; }
  // The gap as seen, less `doubt` standard errors; zero if either mean is unknown.
  double gap(Label one, Label other, Index column, double doubt = 0) const;
  // The same, as the gap that gives as much evidence for the least price.
  double worth(Label one, Label other, Index column, double doubt = 0) const {
    return prices_.worth(gap(one, other, column, doubt), task(column));
  }
  // Each on the task where it is greatest.
  double widest_gap(Label one, Label other) const;
  double best_worth(Label one, Label other, double doubt = 0) const;
  // The size of the open sample for inference, or of one that would serve as well as the limits.
  double effective_draws(Label row, Index column) const;
  Regions regions() const;

  void add_column(Index task, double gap);
  void drop_last_column();
  void add_candidate(Index expert, Index column, const Tally& draws);
  void drop_candidate();
  void accept_candidate(Label replaced = kUndecided);
  void see(Label row, Index column, const Tally& draws) { cells_[row][column].seen.add(draws); }
  void note_answer(Label row, Index column, Index expert) { cells_[row][column].answered = expert; }
  void begin_anew() { limits_.begin_anew(); }

  // If the wave `feeds` them, the samples now open await its draws.
  void begin_wave(bool feeds, bool lenient);
  void end_wave(const std::vector<Tally>& draws, const std::vector<char>& spoilt);

  // Groups are asked through their `members`. Without them, only representatives are.
  bool can_ask(Label row, Index column, const Roster* members, const Cells& cells) const;
  void ask_for_planning(Batch& batch, Label row, Index column, double draws, const Roster* members,
                        const Context& context);
  void ask_for_inference(Batch& batch, Label row, Index column, double draws, const Roster* members,
                         const Context& context);
  // Brings every cell up to the pilot's size.
  void ask_for_pilots(Batch& batch, const Roster* members, const Context& context);

  // The table's requests are the last of their batch.
  std::size_t requests() const { return asked_.size(); }
  void absorb(const Batch& batch, const Answers& answers);

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  struct Column {
    double gap = 1;
    double origin = 0;  // of the running wave's bets
    double pilot = 1;
  };
  struct Cell {
    Tally seen;
    Index answered = kNone;  // a member who is known to answer the task
  };
  struct Asked {
    Label row = 0;
    Index column = 0;
    bool for_inference = false;
  };

  Column column_for(double gap) const;
  void ask(Batch& batch, const Asked& asked, double draws, const Roster* members,
           const Context& context);

  Tuning tuning_;
  Prices prices_;
  GroupLimits limits_;
  std::vector<Column> columns_;
  std::vector<std::vector<Cell>> cells_;  // by row and column
  std::vector<Asked> asked_;
  Count revision_ = 0;
};

}  // namespace banditclust
