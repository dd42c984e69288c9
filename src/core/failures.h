// The record of failed queries, where an NA means that a cell may be asked again. Only the driver
// keeps it, and methods plan by what it shows. It is never evidence.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "core/archive.h"

namespace banditclust {

class Failures {
 public:
  // After so many failures in a row, a cell is more likely broken than unlucky.
  static constexpr int kSuspect = 2;

  // `rounds` is the run's cap.
  explicit Failures(double rounds);

  // The cell's rounds in a row with no answer. It is 0 again once the cell is given up.
  int of(Index expert, Index task) const;
  // Has the expert answered nothing for a while, although others have?
  bool is_silent(Index expert) const;
  // The silent experts who are still worth one query a round, to see if they are back.
  std::vector<Index> missed_experts() const;
  // The share of the queries that fail, among experts who answer.
  double share() const { return queries_.mean; }
  // A generous limit on the share of sound cells that fail so many `times` in a row.
  double most_by_luck(int times) const;

  // Takes a round, of which the first `own` entries are the method's and the rest are controls.
  // Marks as lost the answers of the cells that it gives up. The run has made so many `queries`.
  void count(const Batch& asked, Answers& answers, std::size_t own, Count queries);
  // Asks only once of a suspect cell, so that finding out costs little.
  void spare(Batch& batch) const;
  // Gives every cell and expert a fresh start.
  void forgive();

  void persist(const Archive& archive, Index experts, Index tasks);

 private:
  using Cell = std::pair<Index, Index>;  // expert and task

  // What an expert has left unanswered in a row.
  struct Silence {
    Index expert = 0;
    double rounds = 0;
    double queries = 0;
  };

  void count_by_expert(const Batch& asked, const Answers& answers);

  int patience_;  // the failures in a row at which a cell is given up
  std::map<Cell, int> cells_;
  std::map<Index, Silence> silences_;
  Tally queries_;  // 1 for each that failed
};

}  // namespace banditclust
