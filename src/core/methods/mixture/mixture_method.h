// A pilot block, then rounds that refit the mixture, try tasks on a panel, and give the least
// certain experts the tasks or the repeats that would tell most. No guarantee.
#pragma once

#include <numeric>

#include "core/design/cell_chooser.h"
#include "core/design/screen.h"
#include "core/methods/method.h"
#include "core/model/observations.h"
#include "core/model/shape.h"

namespace banditclust {

class MixtureMethod final : public Method {
 public:
  MixtureMethod(const Problem& problem, const Settings& settings);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  void remember(const Batch& cells, const Answers& answers, const Context& context) override;
  bool takes_short_batches() const override { return true; }
  bool plans_afresh() const override { return true; }
  bool admits_control(Index expert, const Batch& pending) override;
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  Data data() const { return observations_.data(fit_.chances, most_groups_); }
  void refit(const Context& context, Effort effort);
  void conclude(const Context& context);
  double thrift(const Context& context, double left) const;
  double usual_queries() const;
  double plan(const Round& round, const Context& context, double budget) const;
  bool stops_early() const { return std::isfinite(sure_) || mistakes_ > 0; }
  bool is_sure_enough(const Memberships& chances, const Cells& cells) const;
  double queries() const { return std::accumulate(asked_.begin(), asked_.end(), 0.0); }
  double rounds_left() const { return most_rounds_ - (rounds_ - rounds_before_); }
  // Fills the first rounds, which need no fit.
  void open(CellChooser& chooser, Round& round, double left, double planned,
            const Context& context);
  void screen(CellChooser& chooser, Round& round, double planned);
  void pilot(CellChooser& chooser, const Round& round, double planned) const;
  void survey(CellChooser& chooser, const Round& round, double size);
  Step choose(Batch& batch, const Context& context, double left);

  Observations observations_;
  Selection fit_;
  Index fewest_groups_;
  Index most_groups_;
  Index first_newcomer_;
  double sure_;      // log odds at which an expert is asked no more
  double mistakes_;  // the wrong labels that it may expect, and stop
  Screen screen_;
  double most_rounds_;
  double per_expert_;  // queries, answered or not
  double repeats_;
  double most_queries_;
  std::vector<double> units_;  // of each task's answers; empty if they are unknown
  std::vector<double> asked_;  // of each expert
  double rounds_ = 0;
  double rounds_before_ = 0;  // the latest newcomers came, who get the cap on rounds afresh
  double remembered_ = 0;     // what the answers from before the run would have cost
  // Readings of the driver's account, with that added.
  double spent_ = 0;
  double spent_at_fit_ = 0;
  double spent_at_restart_ = 0;
  double spent_unsplit_ = 0;      // before groups showed, if the pilot did not show them
  double allotted_to_tasks_ = 0;  // of the plan, for trying them
  Shape shape_ = Shape::unchecked;
};

}  // namespace banditclust
