#include "core/runner/driver.h"

#include <algorithm>
#include <utility>

#include "core/bandits/raw_round.h"

namespace banditclust {
Driver::Driver(std::unique_ptr<Method> method, Cells cells, const Problem& problem,
               std::uint64_t seed)
    : method_(std::move(method)),
      cells_(std::move(cells)),
      scale_(problem.scale),
      likely_tasks_(problem.likely_tasks),
      origin_(problem.origin),
      scaled_(origin_ != 0 ||
              std::any_of(scale_.begin(), scale_.end(), [](double one) { return one != 1; })),
      noise_model_(problem.noise),
      retries_(problem.retries ? std::optional(Retries()) : std::nullopt),
      budget_(problem.budget),
      method_random_(seed, Role::method),
      noise_(seed, Role::noise),
      dealing_(seed, Role::dealing),
      ledger_(cells_.experts(), cells_.tasks(), size_of(method_->steps())) {}

bool Driver::ask(const Poll& poll) {
  while (stage_ == Stage::idle || stage_ == Stage::held) {
    if (stage_ == Stage::idle) {
      poll();
      batch_.clear();
      step_ = method_->propose(batch_, {cells_, *noise_model_, method_random_,
                                        budget_ - ledger_.queries, poll, likely_tasks_});
      stage_ = batch_.empty() ? Stage::ended : Stage::held;
      if (gathers()) retries_->expect(batch_);
      continue;
    }
    close_known_cells();
    if (retries_) retries_->spare(batch_);
    if (std::all_of(batch_.begin(), batch_.end(), [](const Request& r) { return r.count == 0; })) {
      prepare_answers();
      settle(false);
    } else if (fit_to_budget()) {
      stage_ = Stage::asked;
    } else {
      return false;
    }
  }
  return stage_ == Stage::asked;
}

void Driver::close_known_cells() {
  if (cells_.all_open()) return;
  for (Request& request : batch_) {
    if (!cells_.open(request.expert, request.task)) request.count = 0;
  }
}

bool Driver::fit_to_budget() {
  const Count left = budget_ - ledger_.queries;
  if (left <= 0) return false;
  if (costs_at_most(batch_, left)) return true;
  if (!method_->takes_short_batches()) return false;
  cut_to(batch_, left);
  return true;
}

void Driver::prepare_answers() {
  answers_.assign(batch_.size(), Answer{});
  if (cells_.all_open()) return;
  for (std::size_t entry = 0; entry < batch_.size(); ++entry) {
    const Request& request = batch_[entry];
    answers_[entry].lost = request.count == 0 && !cells_.open(request.expert, request.task);
  }
}

void Driver::answer_from(const Bandit& bandit) {
  prepare_answers();
  bandit.draw(batch_, answers_, noise_);
  if (noise_model_->needs_squares()) bandit.draw_squares(batch_, answers_, noise_);
  settle(cells_.recorded());
}

Batch Driver::pending_cells() const {
  return stage_ == Stage::asked ? RawRound(batch_).cells() : Batch{};
}

void Driver::answer_with(std::vector<double> values) {
  if (stage_ != Stage::asked) throw BadState("stage");
  prepare_answers();
  RawRound(batch_).deal(std::move(values), batch_, answers_, retries_.has_value(), dealing_);
  if (retries_) retries_->count_failures(batch_, answers_);
  cells_.note_losses(batch_, answers_);
  settle(true);
}

void Driver::settle(bool raw) {
  for (std::size_t entry = 0; scaled_ && entry < batch_.size(); ++entry) {
    const double scale = scale_[batch_[entry].task];
    answers_[entry].mean = (answers_[entry].mean - origin_) / scale;
    answers_[entry].squares = answers_[entry].squares / scale / scale;
  }
  ledger_.book(batch_, step_);
  if (raw) ledger_.book_spread(batch_, answers_);
  stage_ = Stage::held;
  if (gathers() && !retries_->gather(batch_, answers_)) return;
  method_->absorb(batch_, answers_);
  batch_.clear();
  stage_ = Stage::idle;
}

std::string Driver::status(const Outcome& outcome) const {
  if (stage_ == Stage::held) return outcome.reasons.at_budget;
  return stage_ == Stage::ended ? outcome.reasons.at_end : "in_progress";
}

void Driver::persist(const Archive& archive) {
  archive.value("stage", stage_, {0, static_cast<int>(Stage::ended)});
  archive.value("step", step_, below(size_of(ledger_.by_step)));
  method_random_.persist(archive.scope("choices"));
  noise_.persist(archive.scope("noise"));
  dealing_.persist(archive.scope("dealing"));
  cells_.persist(archive.scope("cells"));
  ledger_.persist(archive.scope("ledger"));
  archive.scope("batch").requests(batch_, cells_.experts(), cells_.tasks());
  if (retries_) retries_->persist(archive.scope("retries"), cells_.experts(), cells_.tasks());
  archive.require(!gathers() || retries_->proposal().size() == batch_.size(), "retries");
  const bool has_batch = stage_ == Stage::held || stage_ == Stage::asked;
  archive.require(stage_ == Stage::idle || has_batch != batch_.empty(), "stage");
  auto committed = static_cast<double>(ledger_.queries);
  if (stage_ == Stage::asked) {
    for (const Request& request : batch_) committed += static_cast<double>(request.count);
  }
  archive.require(committed <= static_cast<double>(budget_), "ledger.queries");
  method_->persist(archive.scope("method").with_squares(noise_model_->needs_squares()),
                   gathers() ? retries_->proposal() : batch_);
}

}  // namespace banditclust
