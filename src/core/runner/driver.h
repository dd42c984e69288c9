// The one loop. It stands between a method and its source of answers: it counts the queries
// and their cost, enforces the budget, never asks a closed cell, asks again after failures, and
// scales the answers.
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

  void remember(const Batch& cells, const Answers& answers, const Poll& poll) {
    method_->remember(cells, answers, context(poll));
  }

  // Closes an expert's cells from the next batch on.
  void drop(Index expert) { cells_.drop(expert); }

  // Lets a method that has ended look again, after its budget was raised.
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

  // Goes on with the accounts and the `lost` cells of a run that kept no state.
  void take_over(Ledger ledger, const Batch& lost);

  // The state may be from before the problem's later additions, and so have fewer experts.
  void persist(const Archive& stored);

 private:
  enum class Stage : int { idle, held, asked, ended };

  Context context(const Poll& poll) {
    return {cells_,        *noise_model_, method_random_, prices_,   budget_,
            budget_left(), poll,          likely_tasks_,  examples_, ledger_.cost_by_step};
  }
  void close_known_cells();
  bool gathers() const { return retrying_ && !method_->takes_short_answers(); }
  void persist_failures(const Archive& archive);
  bool fit_to_budget();
  // The method's batch, unless it is held back, and any controls.
  Batch asked() const;
  void prepare_answers(const Batch& asked);
  // `raw`: were the answers made of single values? A simulation draws only their mean.
  void book(const Batch& asked, bool raw);
  void pass_on_answers();

  std::unique_ptr<Method> method_;
  Cells cells_;
  std::vector<double> scale_;
  std::vector<Index> likely_tasks_;
  Examples examples_;
  double origin_;
  bool scaled_;
  const Noise* noise_model_;
  bool retrying_;
  Retries retries_;
  OutageWatch outage_;
  Prices prices_;
  double budget_;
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
  Answers answers_;
};

}  // namespace banditclust
