#include "core/methods/sequential/sequential.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace banditclust {

Step Sequential::propose(Batch& batch, const Context& context) {
  if (wave_.running()) {
    phase_ = Phase::wave;
    wave_.propose(batch, certificates_[wave_.certificate()], roster_, noise(), tuning_);
    return kClassifyStep;
  }
  if (!open_.empty() && !propose_attempt(batch, context)) drop_attempt();
  if (open_.empty()) {
    if (certificates_.empty()) {
      phase_ = Phase::split_search;
      if (const auto lead = split_search_.propose(batch, context, tuning_)) open_attempt(*lead, 0);
    } else {
      plan(batch, context);
    }
    if (!open_.empty()) propose_attempt(batch, context);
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
      add_by_side(certificates_[topped_up_], batch, answers);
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

bool Sequential::propose_attempt(Batch& batch, const Context& context) {
  const Attempt& attempt = open_.front();
  const auto open = [&](Index expert) {
    return expert != kNone && context.cells.open(expert, attempt.task);
  };
  const bool possible = certificates_.empty() ? open(lead_.experts[0]) && open(lead_.experts[1])
                                              : roster_.can_compare(attempt.task, context.cells);
  if (!possible) return false;
  phase_ = Phase::attempt;
  const double first =
      tuning_.attempt_start * attempt_cost(lead_.gap, error_budget_, attempt.number);
  for (const Label side : {0, 1}) {
    const double drawn = attempt.sides[side].inference.count;
    const double wish = !noise().has_prior(attempt.sides[side]) ? tuning_.primer * first + 2
                        : drawn > 0                             ? tuning_.attempt_growth * drawn
                                                                : first;
    const Count draws = whole_draws(std::max(noise().least_draws(), wish + 0.5));
    if (certificates_.empty()) {
      batch.push_back({lead_.experts[side], attempt.task, draws});
    } else {
      roster_.ask_members(batch, side, attempt.task, draws, context);
    }
  }
  return true;
}

// Until there are labels, a batch has one request for each side.
void Sequential::add_by_side(Attempt& attempt, const Batch& batch, const Answers& answers) {
  std::array<RoundDraws, 2> harvests;
  for (Index entry = 0; entry < size_of(batch); ++entry) {
    const Label side = certificates_.empty() ? entry : roster_[batch[entry].expert].label;
    harvests[side].add(batch[entry], answers[entry]);
  }
  for (const Label side : {0, 1}) attempt.add(side, harvests[side], error_budget_);
}

void Sequential::absorb_attempt(const Batch& batch, const Answers& answers) {
  Attempt& attempt = open_.front();
  add_by_side(attempt, batch, answers);
  if (attempt.certified()) {
    if (certificates_.empty()) {
      for (const Label side : {0, 1}) {
        roster_.label(lead_.experts[side], side);
        roster_[lead_.experts[side]].draws = attempt.sides[side].seen();
        roster_[lead_.experts[side]].attempt = 0;
      }
      split_search_ = GuidedSearch();
    }
    certificates_.push_back(attempt);
    open_.clear();
    return;
  }
  const double doubt =
      patience(spent_, attempt_cost(lead_.gap, error_budget_, attempt.number), tuning_);
  const double hoped = attempt.gap(noise()) + doubt * std::sqrt(attempt.gap_variance());
  if (attempt.frozen || hoped < std::max(0.5 * lead_.gap, gap_to_beat_)) drop_attempt();
}

void Sequential::drop_attempt() {
  const Attempt& attempt = open_.front();
  const std::array<Tally, 2> draws{attempt.sides[0].seen(), attempt.sides[1].seen()};
  if (certificates_.empty()) {
    split_search_.take_back(draws);
  } else {
    task_search_.take_back(attempt.task, draws);
  }
  open_.clear();
}

Index Sequential::best_certificate(const std::vector<Index>& waiting, const Cells& cells) const {
  Index best = kNone;
  for (Index place = 0; place < size_of(certificates_); ++place) {
    const Attempt& certificate = certificates_[place];
    if (best != kNone && certificate.usable_gap(noise()) <= certificates_[best].usable_gap(noise()))
      continue;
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
  if (!members_are_overworked(certificates_[best], size_of(served)))
    improve(batch, best, served, context);
  if (batch.empty() && open_.empty()) classify(batch, best, served, context);
}

// Should more experts be labelled before the search for a task goes on, to share its draws? A wave
// that would take most of those who wait is better kept for the best task.
bool Sequential::members_are_overworked(const Attempt& current, double waiting) const {
  const double labelled = size_of(roster_.members(0)) + size_of(roster_.members(1));
  const double trial = trial_cost(current.gap(noise()), error_budget_.trial_threshold(1));
  const bool small_wave = current.pooled && !current.frozen && labelled < 0.05 * waiting;
  return small_wave && task_search_.spent() > tuning_.most_load * trial * labelled;
}

void Sequential::improve(Batch& batch, Index certificate, const std::vector<Index>& served,
                         const Context& context) {
  Attempt& current = certificates_[certificate];
  const double waiting = size_of(served);
  const double threshold = error_budget_.trial_threshold(1);
  // Trials and attempts both cost about 1 / gap^2, so their ratio is the same at any small gap.
  // `overhead` is a new certificate's price in trials, and `worthwhile` the gap at which the
  // cheaper trials of the waiting experts would repay it, with 5% to spare.
  const double overhead =
      3 * attempt_cost(1e-3, error_budget_, attempts_ + 1) / trial_cost(1e-3, threshold);
  const double worthwhile = current.usable_gap(noise()) * std::sqrt(1.05 + overhead / waiting);
  if (current.frozen && !current.renewed && current.gap(noise()) > worthwhile &&
      roster_.can_compare(current.task, context.cells)) {
    current.renewed = true;
    open_attempt({current.task, current.gap(noise()), {kNone, kNone}}, current.usable_gap(noise()));
    return;
  }
  // The most that a better task could save, since a trial takes at least one draw.
  const double savable = waiting * (trial_cost(current.gap(noise()), threshold) - 1);
  const double to_beat = std::max(worthwhile, current.gap(noise()));
  search_tasks(batch, {to_beat, current.gap_variance(), tuning_.task_share * savable, {}, {}},
               served, context);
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
                        error_budget_.trial_threshold(trials + 1));

  const std::array<Count, 2> top_ups = planner.top_ups(waiting, tuning_);
  for (const Label side : {0, 1}) {
    if (top_ups[side] > 0) roster_.ask_members(batch, side, current.task, top_ups[side], context);
  }
  if (!batch.empty()) {
    phase_ = Phase::top_up;
    topped_up_ = certificate;
    return;
  }
  const auto size = static_cast<std::size_t>(planner.wave_size(waiting, tuning_));
  std::vector<Index> experts = evenly_spaced(served, size, context.random);
  wave_.begin(std::move(experts), certificate, planner.best_test(2 * context.random.uniform() - 1),
              roster_);
  rescue_allowance_ = 0;
  phase_ = Phase::wave;
  wave_.propose(batch, current, roster_, noise(), tuning_);
}

// These experts have lost their cells on every certified task. It cannot be known whether another
// task would serve them, so the search for one may spend only a multiple of the run's cost so far.
void Sequential::rescue(Batch& batch, const std::vector<Index>& stranded, const Context& context) {
  phase_ = Phase::availability_check;
  roster_.propose_availability_check(batch, stranded, context);
  if (!batch.empty()) return;
  if (rescue_allowance_ == 0) {
    rescue_allowance_ = task_search_.spent() + rescue_cost(spent_);
    task_search_.start_over();
  }
  search_tasks(batch, {0, 0, rescue_allowance_, {}, {}}, stranded, context);
}

void Sequential::search_tasks(Batch& batch, TaskGoal goal, const std::vector<Index>& experts,
                              const Context& context) {
  goal.useful = [&](Index task) {
    const auto on_task = [task](const Attempt& attempt) { return attempt.task == task; };
    if (std::any_of(certificates_.begin(), certificates_.end(), on_task)) return false;
    return context.cells.all_open() || (roster_.serves(task, experts, context.cells) &&
                                        roster_.can_compare(task, context.cells));
  };
  goal.expert = [&](Label side, Index task) { return roster_.member_to_ask(side, task, context); };
  phase_ = Phase::task_search;
  if (const auto lead = task_search_.propose(batch, goal, context, tuning_)) {
    open_attempt(*lead, goal.gap);
  }
}

}  // namespace banditclust
