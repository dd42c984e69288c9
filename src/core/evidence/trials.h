// Trials that run together. Each expert has an e-value against each group's region, and gets the
// label of the last group that is not ruled out. A region is given by limits in some columns, or is
// a core. What to ask and how to bet is up to the caller.
#pragma once

#include <cstdint>
#include <vector>

#include "core/evidence/error_budget.h"
#include "core/evidence/region.h"
#include "core/evidence/score.h"

namespace banditclust {

class Trials {
 public:
  static constexpr int kMostStarts = INT16_MAX;

  // One expert against one group.
  struct EValue {
    double gain = 0;  // its logarithm, before the penalties
    double bet = 0;   // on each of the pending draws
    int start = 1;
    bool ruled_out = false;
  };
  struct Trial {
    Index expert = 0;
    Index asked = kNone;   // the column of its pending draws
    double threshold = 0;  // log(1 / alpha), for all the starts of an e-value
  };

  // The sums of the squared bets are kept only if the regions need them.
  void begin(std::vector<Trial> trials, Index groups, Index width, bool with_squares);
  // One more, among trials that have no columns.
  void add(const Trial& trial);
  bool running() const { return !active_.empty(); }

  // A trial is known by its index.
  const std::vector<Index>& active() const { return active_; }
  Index expert(Index index) const { return trials_[index].expert; }
  double threshold(Index index) const { return trials_[index].threshold; }
  const EValue* e_values(Index index) const { return &e_values_[cell(index, groups_)]; }
  const Tally* draws(Index index) const { return draws_.data() + cell(index, width_); }
  // The sums of the bets against a group in one column, and of their squares.
  double bets(Index index, Label group, Index column) const {
    return bets_[bet_cell(index, group, column)];
  }
  double squares(Index index, Label group, Index column) const {
    return with_squares_ ? squares_[bet_cell(index, group, column)] : 0;
  }

  // Calls `goes_on(index)` for each active trial. It is false if it has ended the trial.
  template <class Review>
  void review(Review goes_on) {
    std::size_t kept = 0;
    for (const Index index : active_) {
      if (goes_on(index)) active_[kept++] = index;
    }
    active_.resize(kept);
  }
  // What the gain must reach, besides the penalties of its bets.
  double goal(Index index, Label group, const Regions& regions) const {
    return threshold(index) + ErrorBudget::repeat_threshold(e_values(index)[group].start) +
           regions.penalties[group];
  }
  // Rules the group out, or else gives the evidence that is still lacking.
  double try_to_rule_out(Index index, Label group, const Regions& regions);
  void start_afresh(Index index, Label group);
  // A core is known exactly, so bets against it bear no penalty.
  double lacking(Index index, Label group) const {
    const EValue& e_value = e_values(index)[group];
    return threshold(index) + ErrorBudget::repeat_threshold(e_value.start) - e_value.gain;
  }
  // Settles a bet against the group's face of a score, on the expert's draws by task.
  void bet_against(Index index, Label group, const Score& score, const Bet& bet,
                   const std::vector<Draws>& by_task, const Noise& noise);
  // Gives the one group that is left, unless there is no such group or it is `withheld`.
  Label end(Index index, bool withheld);

  // The next draws and the bets on them are fixed before their answers exist.
  void ask(Index index, Index column) { trials_[index].asked = column; }
  void bet(Index index, Label group, double size) {
    e_values_[cell(index, groups_, group)].bet = size;
  }
  // The trials' requests are the first of their batch, in order.
  std::size_t requests() const;
  void absorb(const Batch& batch, const Answers& answers, const Regions& regions);

  // The draws of the trials that have ended, by label and column.
  const std::vector<Tally>& labelled_draws() const { return labelled_; }
  // By column: was a draw lost, or left without a label?
  const std::vector<char>& spoilt() const { return spoilt_; }

  void persist(const Archive& archive, Index experts, Index groups, Index width);

 private:
  static std::size_t cell(Index index, Index size, Index place = 0) {
    return static_cast<std::size_t>(index) * size + place;
  }
  std::size_t bet_cell(Index index, Label group, Index column) const {
    return cell(index, width_, column) * groups_ + group;
  }
  void resize(Index size);

  Index groups_ = 0;
  Index width_ = 0;
  bool with_squares_ = false;
  std::vector<Index> active_;
  std::vector<Trial> trials_;
  std::vector<EValue> e_values_;
  std::vector<Tally> draws_;
  std::vector<double> bets_;
  std::vector<double> squares_;
  std::vector<Tally> labelled_;
  std::vector<char> spoilt_;
};

}  // namespace banditclust
