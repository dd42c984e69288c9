// A pilot block, then rounds that refit the mixture, try tasks on a panel, and give the least
// certain experts the tasks or the repeats that would tell most. No guarantee.
#pragma once

#include <numeric>

#include "core/methods/mixture/cell_chooser.h"

namespace banditclust {

class MixtureMethod final : public Method {
 public:
  // Stops early once every expert's label has `confidence`; 1 never does.
  MixtureMethod(const Problem& problem, double confidence, const Caps& caps, double most_queries);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  void remember(Index expert, Index task, double value) override {
    readings_.add(expert, task, 1, value);
    ++spent_;
  }
  bool takes_short_batches() const override { return true; }
  bool admits_control(Index expert, const Batch& pending) override;
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  enum class Shape : int { unchecked, groups, one_group, continuum };

  Weighed weighed() const { return {readings_, most_groups_, memberships_}; }
  void refit(const Context& context, bool restart);
  void conclude(const Context& context);
  double plan(const Cells& cells, double budget) const;
  double queries() const { return std::accumulate(asked_.begin(), asked_.end(), 0.0); }
  bool any_unsure() const;
  void pilot(CellChooser& chooser, const Round& round, double planned) const;
  void survey(CellChooser& chooser, const Round& round, const MixtureFit& fit, double size);
  Step choose(Batch& batch, const Context& context, double left);

  Readings readings_;
  Memberships memberships_;
  Index fewest_groups_;
  Index most_groups_;
  double sure_;  // log odds
  Caps caps_;
  double most_queries_;
  std::vector<double> asked_;  // of each expert
  double rounds_ = 0;
  double spent_ = 0;  // with the answers from before the run
  double spent_at_fit_ = 0;
  double spent_at_restart_ = 0;
  double spent_on_tasks_ = 0;
  double spent_unsplit_ = 0;  // before groups showed, if the pilot did not show them
  Shape shape_ = Shape::unchecked;
};

}  // namespace banditclust
