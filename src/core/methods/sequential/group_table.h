// What is known of each group's mean on each task in use. Every formula here that concerns a pool
// is part of the proof in vignette("proof").
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/methods/sequential/attempt.h"
#include "core/methods/sequential/roster.h"
#include "core/search/tuning.h"

namespace banditclust {

// One group on one task.
struct Estimate {
  Tally planning;    // all of its draws; for choices only
  MeanLimits side;   // the open pool, if any, and the limits from all its pools so far
  Count number = 0;  // of the open pool; zero if there is none
  double rho = 1;
  double weight = 0;        // the open pool's eta
  bool takes_wave = false;  // will the running wave's draws join the pool?
  Index answered = kNone;   // a member who is known to answer the task

  double error() const { return 1 / std::sqrt(planning.count); }
};

// What a trial pays for not knowing one mean, if its bets on the task add up to a `stake`.
class Charge {
 public:
  // It borrows `estimate`. Stakes are measured from `origin`.
  Charge(const Estimate& estimate, double origin, const Noise& noise);

  // At least stake * (mean - origin), up to the pool's own factor in the proof.
  double operator()(double stake) const;
  // A quick guess at that. Signs come at random, so there is no branch on them.
  double guess(double stake) const {
    const double up = 0.5 * (stake + std::abs(stake));
    return up * (edges_.upper - origin_) + (stake - up) * (edges_.lower - origin_);
  }

  // From `mean` to the nearer edge, with a sign, or zero if it lies between the edges. The edges
  // cross if the pool contradicts its own earlier limits, as when a group has been missed.
  double beyond(double mean) const {
    const double above = mean - edges_.upper;
    const double below = edges_.lower - mean;
    return std::copysign(std::max({0.0, above, below}), above - below);
  }
  // The stake of a draw that is expected to have this mean.
  double stake_for(double mean) const;
  // What a draw of this `value` adds to the gain.
  double gain(double stake, double value) const {
    return noise_->log_factor(*side_, edge(stake), stake, value) + stake * (edge(stake) - origin_);
  }
  // The evidence that such a draw is expected to give.
  double drift(double mean) const;
  // The stake past which the pool's own error would eat the evidence for `mean`.
  double most_stake(double mean) const;

 private:
  static constexpr std::array<double, 8> kPowers{0.002, 0.008, 0.03, 0.08, 0.2, 0.4, 0.7, 1};

  double edge(double sign) const { return sign > 0 ? edges_.upper : edges_.lower; }

  // About how far down and up the group's mean is taken to be. A bet pays only beyond them.
  Interval edges_;
  double origin_;
  const Noise* noise_;
  const MeanLimits* side_;
  double believed_;
  double rho_;
  double price_ = HUGE_VAL;  // infinite where the joint rule does not apply
};

// The draws for a first belief about a mean, where a gap of this size matters.
inline Count pilot_draws(double gap, const Noise& noise, const Tuning& tuning) {
  return whole_draws(tuning.pilot / gap / gap + 0.5 + 3 * (noise.least_draws() - 1));
}

class GroupTable {
 public:
  struct Column {
    Index task = 0;
    double gap = 1;     // the gap that it was taken up for, which sets its scale
    double origin = 0;  // bets are measured from here, to keep the precision under a large baseline
  };
  struct Row {
    Index anchor = 0;
    bool certified = false;  // else it is a candidate for a new group
    double pools = 0;        // so far
    double fee = 0;          // their sum of -log(1 - eta)
    std::vector<Estimate> on;
  };

  GroupTable(const ErrorBudget& error_budget, const Tuning& tuning)
      : error_budget_(error_budget), tuning_(tuning) {}

  // A candidate, if there is one, is the last row and no group.
  Index groups() const { return size_of(rows_) - (has_candidate() ? 1 : 0); }
  bool has_candidate() const { return !rows_.empty() && !rows_.back().certified; }
  Index width() const { return size_of(columns_); }
  const Column& column(Index place) const { return columns_[place]; }
  const Row& row(Label group) const { return rows_[group]; }
  const Estimate& at(Label group, Index place) const { return rows_[group].on[place]; }
  const ErrorBudget& error_budget() const { return error_budget_; }
  const Noise& noise() const { return error_budget_.noise(); }
  Count pools() const { return pools_; }

  // The task's column, or kNone.
  Index find(Index task) const;
  Index add_column(Index task, double gap);
  void drop_last_column();
  void add_candidate(Index expert);
  void drop_candidate();
  // Makes the candidate a group: a new one, or one in the place of the group `replaced`.
  void certify_candidate(Label replaced = kUndecided);

  void believe(Label group, Index place, const Tally& draws) {
    rows_[group].on[place].planning.add(draws);
  }
  void note_answer(Label group, Index place, Index expert) {
    rows_[group].on[place].answered = expert;
  }
  // Fixes each column's origin. If the wave is `pooled`, the pools now open await its draws.
  void begin_wave(bool pooled);
  // Gives those pools the wave's `draws`, group by group. A pool whose column has a draw that was
  // lost or left without a label is closed instead.
  void end_wave(const std::vector<Tally>& draws, const std::vector<char>& spoilt);

  // The believed gap, less `doubt` standard errors; zero if either mean is unknown.
  double gap(Label one, Label other, Index place, double doubt = 0) const;
  // The same on the best task.
  double widest_gap(Label one, Label other, double doubt = 0) const;
  bool limits_are_disjoint(Label one, Label other) const;
  // What a trial against this group owes for the pools that it does not use.
  double fee(Label group) const { return rows_[group].fee + abandoned_fee_; }
  // The draws that a belief should have before anything is built on it.
  double pilot(Index place) const;

  // Groups are asked through `members`. Without them, only anchors are.
  bool can_ask(Label group, Index place, const Roster* members, const Cells& cells) const;
  void ask_for_belief(Batch& batch, Label group, Index place, double draws, const Roster* members,
                      const Context& context);
  void ask_for_pool(Batch& batch, Label group, Index place, double draws, const Roster* members,
                    const Context& context);
  // Brings every group's beliefs up to the pilot's size.
  void ask_for_pilots(Batch& batch, const Roster* members, const Context& context);

  // The table's requests are the first of their batch.
  std::size_t requests() const { return asked_.size(); }
  void absorb(const Batch& batch, const Answers& answers);

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  struct Asked {
    Label row = 0;
    Index place = 0;
    bool for_pool = false;
  };

  void ask(Batch& batch, const Asked& asked, double draws, const Roster* members,
           const Context& context);
  void read_pool(Estimate& estimate) const;
  void open_pool(Label group, Index place);

  ErrorBudget error_budget_;
  Tuning tuning_;
  std::vector<Column> columns_;
  std::vector<Row> rows_;
  std::vector<Asked> asked_;
  Count pools_ = 0;
  double abandoned_fee_ = 0;  // of rows that were dropped or replaced
};

}  // namespace banditclust
