// The one loop. It stands between a method and its source of answers: it counts the queries, their
// cost and the rounds, enforces the budget and the caps, never asks a closed cell, keeps the record
// of failures, and scales the answers.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/bandits/bandit.h"
#include "core/methods/method.h"
#include "core/runner/ledger.h"
#include "core/runner/outage.h"
#include "core/runner/retries.h"

namespace banditclust {

class Driver {
 public:
  Driver(std::unique_ptr<Method> method, Cells cells, const Problem& problem, std::uint64_t seed);

  // Makes sure that a batch is pending. False if the method has ended or the budget has.
  bool ask(const Poll& poll);

  // Answers the pending batch from a built-in bandit.
  void answer_from(const Bandit& bandit);

  // The pending batch as distinct cells, and its answers as raw values (see RawRound).
  Batch pending_cells() const;
  void answer_with(std::vector<double> values);

  void remember(const Batch& cells, const Answers& answers, const Poll& poll);

  // Closes an expert's cells from the next batch on. An NA in the pending one then says nothing.
  void drop(Index expert) { cells_.drop(expert); }
  // Closes these cells until there is more budget. Likewise, their pending NA says nothing.
  void give_up(const Batch& cells) {
    cells_.note_losses(cells, Answers(cells.size(), {0, 0, 0, true}), true);
  }

  // Lets a method that has ended look again, since its budget, its source or its answers may
  // have changed.
  void reopen() {
    if (stage_ == Stage::ended) stage_ = Stage::idle;
  }

  Outcome outcome() const { return method_->outcome(); }
  std::string status(const Outcome& outcome) const;
  bool in_outage() const { return stage_ != Stage::asked && outage_.has_lasted(); }
  const Cells& cells() const { return cells_; }
  Method& method() const { return *method_; }
  const Prices& prices() const { return prices_; }
  double budget_left() const { return std::max(0.0, budget_ - ledger_.cost()); }
  Step step() const { return step_; }
  const Ledger& ledger() const { return ledger_; }
  const Allowance& allowance() const { return allowance_; }

  // Goes on with the accounts and the `lost` cells of a run that kept no state.
  void take_over(Ledger ledger, const Batch& lost);

  void store(Columns& state) { persist(Archive(state, Archive::Mode::write)); }
  // The problem may have gained experts or budget since the `state` was stored, and what NA means
  // may have changed.
  void restore(Columns& state, const Poll& poll);

 private:
  enum class Stage : int { idle, held, asked, ended };
  // What a stored run had, and the problem may no longer have.
  struct Stored {
    Index experts = 0;
    double budget = 0;
  };

  Context context(const Poll& poll, Stream& random) const;
  Stored persist(const Archive& stored);
  void take_newcomers();
  void take_more_budget();
  void close_known_cells();
  void keep_to_caps();
  void leave_out_answered_cells();
  bool may_repeat_batch() const;
  bool gathers() const { return retrying_ && !method_->takes_short_answers(); }
  void persist_failures(const Archive& archive);
  bool fit_to_budget();
  // The method's batch, unless it is held back, and any controls.
  Batch asked() const;
  void prepare_answers(const Batch& asked);
  // `raw`: were the answers made of single values? A simulation draws only their mean.
  void book(const Batch& asked, bool raw);
  void pass_on_answers();
  void pass_on_controls(const Batch& controls, const Answers& answers);

  std::unique_ptr<Method> method_;
  Cells cells_;
  std::vector<double> scale_;
  std::vector<Index> likely_tasks_;
  Examples examples_;
  double origin_;
  bool scaled_;
  const Noise* noise_model_;
  bool retrying_;
  Failures failures_;
  Retries retries_;
  OutageWatch outage_;
  Prices prices_;
  double budget_;
  Allowance allowance_;
  Index first_newcomer_;
  Stream method_random_;
  Stream noise_;
  Stream dealing_;
  Ledger ledger_;
  Stage stage_ = Stage::idle;  // `held`: proposed, but not yet paid for
  Step step_ = kSearchStep;
  Batch batch_;
  // Was the pending batch asked by a method that has since been replaced? It gets no answers.
  bool inherited_ = false;
  // If so, an NA may have come for it as a failure, although the run now closes cells.
  bool was_asked_with_retries_ = false;
  // May the method have relied on cells as absent that are not known?
  bool has_doubts_ = false;
  Answers answers_;
};

}  // namespace banditclust
