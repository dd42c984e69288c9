#include "core/methods/sequential/sequential.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace banditclust {

Step Sequential::propose(Batch& batch, const Context& context) {
  if (wave_.running()) {
    phase_ = Phase::wave;
    wave_.propose(batch, certificates_[wave_.certificate()], roster_, tuning_);
    return kClassifyStep;
  }
  if (!open_.empty() && !propose_attempt(batch, context.cells)) drop_attempt();
  if (open_.empty()) {
    if (certificates_.empty()) {
      phase_ = Phase::split_search;
      if (const auto lead = split_search_.propose(batch, context, tuning_)) open_attempt(*lead, 0);
    } else {
      plan(batch, context);
    }
    if (!open_.empty()) propose_attempt(batch, context.cells);
  }
  if (certificates_.empty()) return kSearchStep;
  return phase_ == Phase::wave || phase_ == Phase::top_up ? kClassifyStep : kTaskStep;
}

void Sequential::absorb(const Batch& batch, const Answers& answers) {
  for (const Request& request : batch) spent_ += static_cast<double>(request.count);
  switch (phase_) {
    case Phase::split_search:
      split_search_.absorb(answers);
      break;
    case Phase::attempt:
      absorb_attempt(batch, answers);
      break;
    case Phase::task_search:
      task_search_.absorb(batch, answers);
      break;
    case Phase::availability_check:
      roster_.absorb_availability_check(batch, answers);
      break;
    case Phase::top_up:
      for (std::size_t entry = 0; entry < batch.size(); ++entry) {
        certificates_[topped_up_].add(roster_[batch[entry].expert].label, batch[entry],
                                      answers[entry], error_budget_);
      }
      break;
    case Phase::wave:
      if (wave_.absorb(batch, answers, certificates_[wave_.certificate()], roster_,
                       error_budget_)) {
        pooling_ = false;
      }
      break;
  }
}

void Sequential::open_attempt(const Lead& lead, double gap_to_beat) {
  lead_ = lead;
  gap_to_beat_ = gap_to_beat;
  Attempt attempt;
  attempt.number = ++attempts_;
  attempt.task = lead.task;
  attempt.rho = std::clamp(tuning_.precision / lead.gap / lead.gap, 0.1, 1e15);
  attempt.pooled = pooling_;
  open_ = {attempt};
}

bool Sequential::propose_attempt(Batch& batch, const Cells& cells) {
  const Attempt& attempt = open_.front();
  std::array<Index, 2> experts = lead_.experts;
  for (const Label side : {0, 1}) {
    if (!certificates_.empty()) experts[side] = roster_.member_to_ask(side, attempt.task, cells);
    if (experts[side] == kNone || !cells.open(experts[side], attempt.task)) return false;
  }
  phase_ = Phase::attempt;
  const double first =
      tuning_.attempt_start * attempt_cost(lead_.gap, error_budget_, attempt.number);
  for (const int side : {0, 1}) {
    const double drawn = attempt.sides[side].pool.count;
    const double wish = drawn > 0 ? tuning_.attempt_growth * drawn : first;
    batch.push_back({experts[side], attempt.task, whole_draws(wish + 0.5)});
  }
  return true;
}

void Sequential::absorb_attempt(const Batch& batch, const Answers& answers) {
  Attempt& attempt = open_.front();
  for (const Label side : {0, 1}) {
    attempt.add(side, batch[side], answers[side], error_budget_);
  }
  if (attempt.certified()) {
    if (certificates_.empty()) {
      for (const Label side : {0, 1}) {
        roster_.label(lead_.experts[side], side);
        roster_[lead_.experts[side]].draws = attempt.sides[side].pool;
        roster_[lead_.experts[side]].attempt = 0;
      }
      split_search_ = {};
    }
    certificates_.push_back(attempt);
    open_.clear();
    return;
  }
  // An attempt is dropped when even a hopeful reading of its gap is too small. The reading grows
  // more hopeful with the queries spent so far. If real gaps were dropped at a fixed rate while
  // each new search cost more than the last, the mean cost would be infinite.
  const double leads_worth = spent_ / (2 * attempt_cost(lead_.gap, error_budget_, attempt.number));
  const double patience = tuning_.patience * std::sqrt(0.25 * std::log1p(leads_worth));
  const double hoped = attempt.gap() + patience * std::sqrt(attempt.gap_variance());
  if (attempt.frozen || hoped < std::max(0.5 * lead_.gap, gap_to_beat_)) drop_attempt();
}

void Sequential::drop_attempt() {
  if (certificates_.empty()) {
    split_search_.take_back(open_.front());
  } else {
    task_search_.take_back(open_.front());
  }
  open_.clear();
}

Index Sequential::best_certificate(const std::vector<Index>& waiting, const Cells& cells) const {
  Index best = kNone;
  for (Index place = 0; place < size_of(certificates_); ++place) {
    const Attempt& certificate = certificates_[place];
    if (best != kNone && certificate.usable_gap() <= certificates_[best].usable_gap()) continue;
    if (roster_.serves(certificate.task, waiting, cells)) best = place;
  }
  return best;
}

void Sequential::plan(Batch& batch, const Context& context) {
  const Cells& cells = context.cells;
  const std::vector<Index>& waiting = roster_.waiting(cells);
  if (waiting.empty()) return;
  const Index best = best_certificate(waiting, cells);
  if (best == kNone) {
    rescue(batch, waiting, context);
    return;
  }
  std::vector<Index> able;
  if (!cells.all_open()) {
    std::copy_if(waiting.begin(), waiting.end(), std::back_inserter(able),
                 [&](Index expert) { return cells.open(expert, certificates_[best].task); });
  }
  const std::vector<Index>& served = cells.all_open() ? waiting : able;
  improve(batch, best, served, context);
  if (batch.empty() && open_.empty()) classify(batch, best, served, context);
}

void Sequential::improve(Batch& batch, Index certificate, const std::vector<Index>& served,
                         const Context& context) {
  Attempt& current = certificates_[certificate];
  const double waiting = size_of(served);
  const double surprise = error_budget_.trial_surprise(1);
  // Trials and attempts both cost about 1 / gap^2, so their ratio is the same at any small gap.
  // `overhead` is a new certificate's price in trials, and `worthwhile` the gap at which the
  // cheaper trials of the waiting experts would repay it, with 5% to spare.
  const double overhead =
      3 * attempt_cost(1e-3, error_budget_, attempts_ + 1) / trial_cost(1e-3, surprise);
  const double worthwhile = current.usable_gap() * std::sqrt(1.05 + overhead / waiting);
  if (current.frozen && !current.renewed && current.gap() > worthwhile &&
      roster_.can_compare(current.task, context.cells)) {
    current.renewed = true;
    open_attempt({current.task, current.gap(), {kNone, kNone}}, current.usable_gap());
    return;
  }
  // The most that a better task could save, since a trial takes at least one draw.
  const double savable = waiting * (trial_cost(current.gap(), surprise) - 1);
  const double to_beat = std::max(worthwhile, current.gap());
  search_tasks(batch, {to_beat, current.gap_variance(), tuning_.task_share * savable, {}}, served,
               context);
}

void Sequential::classify(Batch& batch, Index certificate, const std::vector<Index>& served,
                          const Context& context) {
  const Attempt& current = certificates_[certificate];
  const double waiting = size_of(served);
  int trials = 0;
  if (!context.cells.all_open()) {  // else no trial has broken off, and all are first trials
    for (const Index expert : served) trials = std::max<int>(trials, roster_[expert].trials);
  }
  const Planner planner(current, error_budget_, roster_.shares(),
                        error_budget_.trial_surprise(trials + 1));

  const std::array<Count, 2> top_ups = planner.top_ups(waiting, tuning_);
  for (const Label side : {0, 1}) {
    const Index expert =
        top_ups[side] > 0 ? roster_.member_to_ask(side, current.task, context.cells) : kNone;
    if (expert != kNone) batch.push_back({expert, current.task, top_ups[side]});
  }
  if (!batch.empty()) {
    phase_ = Phase::top_up;
    topped_up_ = certificate;
    return;
  }
  // Evenly spaced experts: a fair sample of a list sorted by group, and in memory order.
  std::vector<Index> experts(static_cast<std::size_t>(planner.wave_size(waiting, tuning_)));
  const auto offset = context.random.below(served.size());
  for (std::size_t place = 0; place < experts.size(); ++place) {
    experts[place] = served[(place * served.size() + offset) / experts.size()];
  }
  wave_.begin(std::move(experts), certificate, planner.best_test(2 * context.random.uniform() - 1),
              roster_);
  rescue_allowance_ = 0;
  phase_ = Phase::wave;
  wave_.propose(batch, current, roster_, tuning_);
}

// These experts have lost their cells on every certified task. It cannot be known whether another
// task would serve them, so the search for one may spend only a multiple of the run's cost so far.
void Sequential::rescue(Batch& batch, const std::vector<Index>& stranded, const Context& context) {
  constexpr double kMultiple = 4;
  constexpr double kLeastAllowance = 2000;
  phase_ = Phase::availability_check;
  roster_.propose_availability_check(batch, stranded, context);
  if (!batch.empty()) return;
  if (rescue_allowance_ == 0) {
    rescue_allowance_ = task_search_.spent() + std::max(kLeastAllowance, kMultiple * spent_);
    task_search_.start_over();
  }
  search_tasks(batch, {0, 0, rescue_allowance_, {}}, stranded, context);
}

void Sequential::search_tasks(Batch& batch, TaskGoal goal, const std::vector<Index>& experts,
                              const Context& context) {
  goal.useful = [&](Index task) {
    const auto on_task = [task](const Attempt& attempt) { return attempt.task == task; };
    if (std::any_of(certificates_.begin(), certificates_.end(), on_task)) return false;
    return context.cells.all_open() || (roster_.serves(task, experts, context.cells) &&
                                        roster_.can_compare(task, context.cells));
  };
  phase_ = Phase::task_search;
  if (const auto lead = task_search_.propose(batch, goal, roster_, context, tuning_)) {
    open_attempt(*lead, goal.gap);
  }
}

std::unique_ptr<Method> make_sequential(const Problem& problem, const Settings& settings) {
  return std::make_unique<Sequential>(problem.experts, problem.tasks, problem.delta,
                                      Tuning(settings.number("haste")));
}

}  // namespace banditclust
