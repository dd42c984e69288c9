// The exemplars, the tasks that are drawn once they are fixed, and how far they have been asked
// those. vignette("proof") covers fix(), take_in() and release_laggards().
#pragma once

#include <set>
#include <unordered_set>

#include "core/methods/nearest/claims.h"

namespace banditclust {

class ExemplarReading {
 public:
  // It borrows the `answers`. The samples of all pairs of groups may hold `most_steps` together.
  // If it `repeats`, a group's only exemplar answers every draw twice.
  ExemplarReading(FirstAnswers& answers, Index tasks, double most_steps, bool repeats)
      : answers_(answers), tasks_(tasks), most_steps_(most_steps), repeats_(repeats) {}

  bool repeats() const { return repeats_; }
  const Exemplars& exemplars() const { return exemplars_; }
  Index groups() const { return size_of(exemplars_); }
  Index drawn() const { return drawn_; }
  // The share of an expert's level for its tests against these exemplars.
  double level_share() const;

  void fix(Exemplars exemplars, Stream& random);
  // Takes in the draws that every exemplar has been asked, and notes which are wholly known.
  void take_in(const Context& context);
  // The next take_in() begins at the first draw.
  void rewind();
  // Lets the others stand for an exemplar who is away, or keeps failing on more than the share
  // `most_lag` of the tasks. Then the centres are others, and all tests must begin again. False if
  // nobody was let go.
  bool release_laggards(double most_lag, const Context& context);
  // Gives the draws that are taken in to the `claims`. With no `context`, no cell is awaited.
  void show(Claims& claims, const Context* context = nullptr) const;

  // Both append to the `batch`, within the budget that it leaves, and are false if that is too
  // short. The first asks the cells that have failed, and the second the draws up to the `horizon`.
  bool ask_again(Batch& batch, const Context& context) const;
  bool read_ahead(Batch& batch, double horizon, const Context& context) const;
  // Those who cannot be asked the next draw.
  std::vector<Index> barred(const Context& context) const;
  // Those who cannot be asked a cell that a draw still lacks.
  std::vector<Index> failing(const Context& context) const;

  void persist(const Archive& archive, Index experts, Index most_groups);

 private:
  TaskDraws draws() const { return {tasks_, static_cast<std::uint64_t>(seed_)}; }
  Index most_draws() const;
  void note_lone_exemplars();
  // The exemplars whose cell on this task is not known.
  std::vector<Index> lacking(Index task, const Cells& cells) const;
  // The share of the tasks drawn on which an exemplar keeps failing.
  double lag(Index expert, const Context& context) const;

  FirstAnswers& answers_;
  Index tasks_;
  double most_steps_;
  bool repeats_;
  Exemplars exemplars_;
  double leavers_ = 0;  // exemplars who were let go
  Count seed_ = 0;
  Index drawn_ = 0;
  std::unordered_set<Index> seen_;  // the tasks of those draws
  // Those of them on which some exemplar's cell is not known. The others stay known, also if a
  // later source lacks the exemplars.
  std::set<Index> unsure_;
};

}  // namespace banditclust
