// Picks the task that best tells apart the classes that an expert may be in.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "core/design/round.h"
#include "core/methods/mixture/mixture_fit.h"

namespace banditclust {

// A table with fewer of its cells recorded is walked by its lists rather than by lookups.
constexpr double kSparse = 0.1;

// Places from the highest score down, with ties in random order.
std::vector<Index> best_first(const std::vector<double>& scores, Stream& random);

class TaskPicker {
 public:
  // The tasks, by how well they tell two classes apart for their price.
  struct Ranking {
    std::vector<double> divergence;
    std::vector<Index> order;
  };
  // Two classes that an expert may be in.
  struct Pair {
    const Ranking* tasks = nullptr;
    double odds = 0;   // against their being the two likeliest, once the batch is answered
    Index open = 0;    // no task before this place in the order may be asked
    Index unread = 0;  // and none before this one is unread
  };
  using Doubts = std::vector<Pair>;

  // It counts on this share of the log odds that an answer is expected to add.
  TaskPicker(const Round& round, const MixtureFit& fit, double progress, Stream& random);

  Doubts doubts(const double* log_chances);
  // The log odds between the expert's two likeliest classes.
  static double margin(const Doubts& doubts);

  // Past the log odds `certain`, no cell is asked again.
  std::optional<Index> pick(Index expert, Doubts& doubts, double certain) const;
  // Expects what `count` more draws of a cell that `had` some will show.
  void expect(Doubts& doubts, Index task, double had, double count) const;

 private:
  const Ranking& ranking(Label one, Label other);
  double added_worth(Index task, double had, double count) const;
  std::vector<Index> shortlist(Index expert, Pair& pair, std::size_t unread_wanted) const;

  const Round& round_;
  const MixtureFit& fit_;
  double progress_;
  Stream& random_;
  std::map<std::pair<Label, Label>, Ranking> rankings_;
  std::vector<std::vector<Index>> listed_;  // each expert's tasks, if the table is sparse
};

}  // namespace banditclust
