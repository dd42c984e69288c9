#include "core/runner/driver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/bandits/raw_round.h"

namespace banditclust {
Driver::Driver(std::unique_ptr<Method> method, Cells cells, const Problem& problem,
               std::uint64_t seed)
    : method_(std::move(method)),
      cells_(std::move(cells)),
      scale_(problem.scale),
      likely_tasks_(problem.likely_tasks),
      examples_(few_of(problem.examples)),
      origin_(problem.origin),
      scaled_(origin_ != 0 ||
              std::any_of(scale_.begin(), scale_.end(), [](double one) { return one != 1; })),
      noise_model_(problem.noise),
      retrying_(problem.retries),
      failures_(problem.allowance.rounds()),
      prices_(problem.prices),
      budget_(problem.budget),
      allowance_(problem.allowance),
      first_newcomer_(problem.first_newcomer()),
      method_random_(seed, Role::method),
      noise_(seed, Role::noise),
      dealing_(seed, Role::dealing),
      ledger_(cells_.experts(), cells_.tasks(), size_of(method_->steps())) {}

Context Driver::context(const Poll& poll, Stream& random) const {
  return {cells_,
          *noise_model_,
          random,
          prices_,
          budget_,
          budget_left(),
          poll,
          likely_tasks_,
          examples_,
          ledger_.cost_by_step,
          static_cast<double>(ledger_.queries),
          ledger_.by_expert,
          allowance_,
          failures_};
}

bool Driver::ask(const Poll& poll) {
  while (stage_ == Stage::idle || stage_ == Stage::held) {
    if (stage_ == Stage::idle) {
      poll();
      batch_.clear();
      step_ = method_->propose(batch_, context(poll, method_random_));
      stage_ = batch_.empty() ? Stage::ended : Stage::held;
      if (gathers()) retries_.expect(batch_);
      continue;
    }
    close_known_cells();
    if (retrying_) failures_.spare(batch_);
    keep_to_caps();
    if (std::all_of(batch_.begin(), batch_.end(), [](const Request& r) { return r.count == 0; })) {
      prepare_answers(batch_);
      book(batch_, false);
      pass_on_answers();
    } else if (allowance_.rounds_left() > 0 && fit_to_budget()) {
      if (retrying_) outage_.choose_controls(batch_, *method_, context(poll, dealing_));
      stage_ = Stage::asked;
      was_asked_with_retries_ = retrying_;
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

void Driver::keep_to_caps() {
  if (!std::isfinite(allowance_.per_expert())) return;
  std::vector<double> queries = ledger_.by_expert;
  for (Request& request : batch_) {
    const double room = std::max(0.0, allowance_.per_expert() - queries[request.expert]);
    request.count = std::min(request.count, static_cast<Count>(room));
    queries[request.expert] += static_cast<double>(request.count);
  }
}

// For a batch that waited while the method got answers in another way.
void Driver::leave_out_answered_cells() {
  for (Request& request : batch_) {
    if (!method_->admits_query(request.expert, request.task)) request.count = 0;
  }
}

// Otherwise the method is told that all of it failed, and plans with what is left.
bool Driver::may_repeat_batch() const {
  const auto is_admitted = [this](const Request& request) {
    return request.count == 0 || method_->admits_query(request.expert, request.task);
  };
  return !gathers() && !inherited_ && prices_.fit_in(batch_, budget_left()) &&
         std::all_of(batch_.begin(), batch_.end(), is_admitted);
}

bool Driver::fit_to_budget() {
  const double left = budget_left();
  if (prices_.fit_in(batch_, left)) return true;
  if (!method_->takes_short_batches() || !prices_.any_fits_in(batch_, left)) return false;
  prices_.cut_to(batch_, left);
  return true;
}

void Driver::prepare_answers(const Batch& asked) {
  answers_.assign(asked.size(), Answer{});
  if (cells_.all_open()) return;
  for (std::size_t entry = 0; entry < asked.size(); ++entry) {
    const Request& request = asked[entry];
    answers_[entry].lost = request.count == 0 && !cells_.open(request.expert, request.task);
  }
}

void Driver::answer_from(const Bandit& bandit) {
  prepare_answers(batch_);
  bandit.draw(batch_, answers_, noise_);
  if (noise_model_->needs_squares()) bandit.draw_squares(batch_, answers_, noise_);
  book(batch_, cells_.recorded());
  allowance_.use_round();
  pass_on_answers();
}

Batch Driver::asked() const {
  Batch asked = outage_.holds_back() ? Batch{} : batch_;
  asked.insert(asked.end(), outage_.controls().begin(), outage_.controls().end());
  return asked;
}

Batch Driver::pending_cells() const {
  return stage_ == Stage::asked ? RawRound(asked()).cells() : Batch{};
}

void Driver::answer_with(std::vector<double> values) {
  if (stage_ != Stage::asked) throw BadState("stage");
  const Batch asked = this->asked();
  const std::size_t own = asked.size() - outage_.controls().size();
  prepare_answers(asked);
  using Rest = RawRound::Rest;
  const Rest rest = retrying_                          ? Rest::open
                    : method_->takes_closing_answers() ? Rest::last
                                                       : Rest::set_aside;
  RawRound(asked).deal(std::move(values), asked, answers_, rest, dealing_);
  if (retrying_) {
    failures_.count(asked, answers_, own, ledger_.queries);
    outage_.absorb(asked, answers_);
  } else {
    outage_ = {};
  }
  cells_.note_losses(asked, answers_, retrying_ || was_asked_with_retries_);
  book(asked, true);
  stage_ = Stage::held;

  // A round with no answer may be an outage. It uses up none of the run's rounds.
  const bool is_unanswered = retrying_ && !any_answer(answers_);
  if (own > 0 && !is_unanswered) allowance_.use_round();
  const auto controls = static_cast<std::ptrdiff_t>(own);
  if (own < asked.size() && !is_unanswered) {
    pass_on_controls({asked.begin() + controls, asked.end()},
                     {answers_.begin() + controls, answers_.end()});
  }
  answers_.resize(own);
  if (own == 0 || (is_unanswered && !any_loss(batch_, answers_) && may_repeat_batch())) return;
  pass_on_answers();
}

// While the batch is held back, a control may be of one of its cells. If the method takes that
// answer, it is one of those that the batch asks.
void Driver::pass_on_controls(const Batch& controls, const Answers& answers) {
  if (!method_->overhear(controls, answers)) return;
  for (std::size_t entry = 0; entry < controls.size(); ++entry) {
    const auto is_same = [&control = controls[entry]](const Request& request) {
      return request.expert == control.expert && request.task == control.task && request.count > 0;
    };
    const auto same = std::find_if(batch_.begin(), batch_.end(), is_same);
    if (answers[entry].count > 0 && same != batch_.end()) --same->count;
  }
}

void Driver::remember(const Batch& cells, const Answers& answers, const Poll& poll) {
  method_->remember(cells, answers, context(poll, method_random_));
  if (stage_ == Stage::held || outage_.holds_back()) leave_out_answered_cells();
}

void Driver::book(const Batch& asked, bool raw) {
  for (std::size_t entry = 0; scaled_ && entry < asked.size(); ++entry) {
    const double scale = scale_[asked[entry].task];
    answers_[entry].mean = (answers_[entry].mean - origin_) / scale;
    answers_[entry].squares = answers_[entry].squares / scale / scale;
  }
  ledger_.book(asked, step_, prices_);
  if (raw) ledger_.book_spread(asked, answers_);
}

void Driver::pass_on_answers() {
  stage_ = Stage::held;
  if (retries_.is_gathering() && !retries_.gather(batch_, answers_)) return;
  if (!std::exchange(inherited_, false)) method_->absorb(batch_, answers_);
  batch_.clear();
  stage_ = Stage::idle;
}

std::string Driver::status(const Outcome& outcome) const {
  const bool gave_up = stage_ == Stage::ended && outcome.reasons.at_end == "data_exhausted";
  if (in_outage() || (gave_up && outage_.is_silent())) return "outage";
  if (stage_ == Stage::held)
    return allowance_.rounds_left() > 0 ? outcome.reasons.at_budget : "rounds_spent";
  return stage_ == Stage::ended ? outcome.reasons.at_end : "in_progress";
}

void Driver::take_over(Ledger ledger, const Batch& lost) {
  ledger_ = std::move(ledger);
  cells_.note_losses(lost, Answers(lost.size(), {0, 0, 0, true}), false);
}

// What NA means may have changed since the state was stored.
void Driver::persist_failures(const Archive& archive) {
  const bool is_stored = archive.reading() ? archive.has("outage.silent_rounds")
                                           : retrying_ || retries_.is_gathering() ||
                                                 outage_.is_silent() || !outage_.controls().empty();
  if (is_stored) {
    failures_.persist(archive.scope("failures"), cells_.experts(), cells_.tasks());
    retries_.persist(archive.scope("retries"), cells_.experts(), cells_.tasks());
    outage_.persist(archive.scope("outage"), cells_.experts(), cells_.tasks());
    if (!retrying_ && stage_ != Stage::asked) outage_ = {};
    if (!retrying_) failures_.forgive();
  } else if (gathers()) {
    retries_.expect(batch_);
  } else if (retrying_) {
    has_doubts_ = has_doubts_ || cells_.any_absent_by_loss();
    cells_.reopen_lost();
  }
  archive.require(
      (!gathers() && !retries_.is_gathering()) || retries_.proposal().size() == batch_.size(),
      "retries");
}

Driver::Stored Driver::persist(const Archive& stored) {
  std::vector<char> accounts(cells_.experts());
  stored.length("ledger.by_expert", accounts);
  const Index experts = size_of(accounts);
  stored.require(experts >= first_newcomer_ && experts <= cells_.experts(), "ledger.by_expert");
  const Archive archive = stored.among(experts);
  archive.value("stage", stage_, {0, static_cast<int>(Stage::ended)});
  archive.value("step", step_, below(size_of(ledger_.by_step)));
  method_random_.persist(archive.scope("choices"));
  noise_.persist(archive.scope("noise"));
  dealing_.persist(archive.scope("dealing"));
  cells_.persist(archive.scope("cells"), experts);
  ledger_.persist(archive.scope("ledger"));
  archive.scope("batch").requests(batch_, cells_.experts(), cells_.tasks());
  archive.value("inherited", inherited_);
  archive.value("asked_with_retries", was_asked_with_retries_);
  archive.value("has_doubts", has_doubts_);
  double budget = budget_;
  archive.value("budget", budget, {0});
  allowance_.persist(archive.scope("allowance"));
  persist_failures(archive);
  const bool has_batch = stage_ == Stage::held || stage_ == Stage::asked;
  archive.require(stage_ == Stage::idle || has_batch != batch_.empty(), "stage");
  constexpr double kRounding = 1e-12;
  const double committed = ledger_.cost() + (stage_ == Stage::asked ? prices_.of(asked()) : 0);
  archive.require(committed <= budget_ * (1 + kRounding), "ledger.queries");
  const Batch none;
  const Batch& pending = retries_.is_gathering() ? retries_.proposal() : batch_;
  method_->persist(archive.scope("method").with_squares(noise_model_->needs_squares()),
                   inherited_ ? none : pending);
  return {experts, budget};
}

void Driver::restore(Columns& state, const Poll& poll) {
  const Stored stored = persist(Archive(state, Archive::Mode::read));
  if (stage_ == Stage::asked && retrying_) was_asked_with_retries_ = true;
  if (std::exchange(has_doubts_, false)) method_->reconsider(context(poll, method_random_));
  if (stored.experts < cells_.experts()) {
    take_newcomers();
  } else if (stored.budget < budget_) {
    take_more_budget();
  }
}

void Driver::take_newcomers() {
  allowance_.renew(ledger_.cost());
  if (stage_ != Stage::held || !method_->plans_afresh() || retries_.is_gathering()) return;
  batch_.clear();
  stage_ = Stage::idle;
}

// Nobody is given up for good. A run that is under way only has more to spend.
void Driver::take_more_budget() {
  if (stage_ == Stage::idle || stage_ == Stage::asked) return;
  allowance_.renew(ledger_.cost());
  // A method that needs whole answers has built on what it lost.
  if (method_->takes_short_answers()) {
    failures_.forgive();
    cells_.reopen_given_up();
  }
  if (stage_ == Stage::ended) method_->take_up_undecided();
}

}  // namespace banditclust
