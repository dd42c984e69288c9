// Confidence limits for each group's mean on each task in use, and the samples that they are read
// from. A row is a group, or last of all a candidate for one.
#pragma once

#include <vector>

#include "core/evidence/error_budget.h"
#include "core/evidence/region.h"

namespace banditclust {

class GroupLimits {
 public:
  explicit GroupLimits(const Problem& problem);

  Index rows() const { return size_of(rows_); }
  Index groups() const { return rows() - (has_candidate() ? 1 : 0); }
  bool has_candidate() const { return !rows_.empty() && !rows_.back().accepted; }
  Index width() const { return size_of(tasks_); }
  Index task(Index column) const { return tasks_[column]; }
  // The task's column, or kNone.
  Index find(Index task) const;
  Index representative(Label row) const { return rows_[row].representative; }
  const MeanLimits& at(Label row, Index column) const { return rows_[row].on[column].limits; }
  bool is_open(Label row, Index column) const { return rows_[row].on[column].weight > 0; }
  bool are_disjoint(Label one, Label other) const;
  const ErrorBudget& error_budget() const { return error_budget_; }
  const Noise& noise() const { return *noise_; }
  // What the next sample's limits will get.
  double next_threshold() const { return error_budget_.limits_threshold(samples_ + 1); }

  void add_column(Index task);
  void drop_last_column();
  void add_candidate(Index expert);
  void drop_candidate();
  // Makes the candidate a new group, or puts it in the place of the group `replaced`. Its limits
  // must be disjoint from those of every other.
  void accept_candidate(Label replaced = kUndecided);

  // Begins a sample for inference. Its `prior` may be any earlier draws.
  void open(Label row, Index column, double rho, const Tally& prior);
  // Takes a round's draws that were asked for an open sample. If any was `lost`, it closes instead.
  void add(Label row, Index column, const Tally& draws, bool lost);
  // A lenient wave's labels may be wrong, so it feeds no sample.
  void begin_wave(bool lenient) { lenient_ = lenient; }
  bool is_lenient() const { return lenient_; }
  // For an expert's trial `number` (from 1) in this wave.
  double trial_threshold(Index expert, int number) const;
  // An open sample may await the next wave. It is not read until it has taken that wave's draws.
  void await_wave(Label row, Index column) {
    rows_[row].on[column].awaits_wave =
        !lenient_ && is_open(row, column) && noise_->has_prior(at(row, column));
  }
  // `draws` are by label and column. In a `spoilt` column one was lost or left without a label.
  void end_wave(const std::vector<Tally>& draws, const std::vector<char>& spoilt);
  // Closes all samples and waives their penalties. No expert so far may be tried after that.
  void begin_anew();

  // They borrow from this table. `origins` are by column.
  Regions regions(const std::vector<double>& origins) const;

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  struct Cell {
    MeanLimits limits;  // from all its samples so far
    // Of the open sample.
    double weight = 0;  // eta; zero if there is none
    double rho = 1;
    double threshold = 0;
    bool awaits_wave = false;

    void close();
  };
  struct Row {
    Index representative = 0;
    bool accepted = false;
    double samples = 0;  // so far
    double penalty = 0;  // their sum of -log(1 - eta)
    std::vector<Cell> on;
  };

  ErrorBudget error_budget_;
  const Noise* noise_;
  std::vector<Index> tasks_;
  std::vector<Row> rows_;
  bool lenient_ = false;
  Count samples_ = 0;
  double dropped_penalty_ = 0;  // of rows that were dropped or replaced
};

}  // namespace banditclust
