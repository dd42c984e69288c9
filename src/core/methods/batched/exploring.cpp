#include "core/methods/batched/exploring.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

// Exploring is planned to take this share of the rounds, and at most so many.
constexpr double kExploringRoundsShare = 0.6;
constexpr double kMostExploringRounds = 8;
// It may take this share of the budget if tasks and experts are equally many. The share rises by
// that much for each factor of e in their ratio, between the two limits.
constexpr double kEvenExploringShare = 0.45;
constexpr double kExploringSlope = 0.06;
constexpr double kLeastExploringShare = 0.2;
constexpr double kMostExploringShare = 0.7;
// Under a cap it takes only this part of that, since the experts' queries are needed later.
constexpr double kCappedExploring = 0.6;
// Once the scores are precise, it leaves so many times the forecast for certifying, since chosen
// tasks look too good.
constexpr double kReserve = 3;
// Even so, it keeps one in so many parts of its own share.
constexpr double kKeptParts = 3;
// It leaves this share of an expert's cap for the trial, or that share if its group is small.
constexpr double kCapLeft = 0.8;
constexpr double kScarceCapLeft = 0.62;

// The first screen has at most so many draws of a task, so that a vast budget makes no vast round.
// Each later one may be at least so many times as large, and none has fewer than so many queries.
constexpr double kMostFirstDraws = 100;
constexpr double kLeastGrowth = 4;
constexpr double kFewestQueries = 8;
// The screens end once the trials' forecast changes by less than this share in a round.
constexpr double kSteadyForecast = 0.2;
// The search for a rare group reads new cells only if more than so many rounds can follow them up.
constexpr double kRareSearchRounds = 4;
// After the first two rounds, it may take this share of what exploring has left.
constexpr double kRareSearchShare = 0.25;

// A score runs from 0 at one group's centre to 1 at the other's. Its error is the standard error of
// those centres on that scale. From the best to the worst, with kUsableError between the last two:
// measuring aims at this error,
constexpr double kAimedError = 0.025;
// the cores are fixed after measuring if it is below this,
constexpr double kPreciseError = 0.08;
// and the last planned round measures if it is below this.
constexpr double kMeasurableError = 0.24;
// Measuring is worth at least this share of the trials' forecast, since it makes them cheaper.
constexpr double kMeasuringShare = 0.125;
// A distance of one standard error has this log likelihood ratio.
constexpr double kOneErrorEvidence = 0.5;
// With a range of k, the screens take at least this share of the planned rounds, since a further
// group needs a large panel.
constexpr double kLeastScreeningShare = 0.5;
// The search for a rare group first takes this share of what a screen does, and never more than
// that share of the budget that is left.
constexpr double kFirstRareSearchShare = 0.5;
constexpr double kMostRareSearchShare = 0.5;

// Many tasks make the search dear, and many experts the trials.
double exploring_share(const Cells& cells) {
  const double ratio = static_cast<double>(cells.tasks()) / cells.experts();
  return std::clamp(kEvenExploringShare + kExploringSlope * std::log(ratio), kLeastExploringShare,
                    kMostExploringShare);
}

double exploring_rounds(const Allowance& allowance) {
  return std::min(kMostExploringRounds, std::round(kExploringRoundsShare * allowance.rounds()));
}

// The planned rounds that are left, with this one.
double stages_left(const Allowance& allowance) {
  return std::max(0.0, exploring_rounds(allowance) - allowance.rounds_used());
}

// What exploring may still spend, if a `reserve` is to be left for certifying.
double spare_budget(double reserve, const Context& context) {
  const double left = context.spendable();
  const double spent = context.spent() - context.allowance.spent_before();
  const double allowed = exploring_share(context.cells) *
                         (std::isfinite(context.allowance.per_expert()) ? kCappedExploring : 1) *
                         (spent + left);
  return std::min(allowed - spent, std::max((allowed - spent) / kKeptParts, left - reserve));
}

// An even share of the `spare` budget may be far more than the job needs, so screens begin small.
double screen_cost(double spare, const Context& context) {
  const Allowance& allowance = context.allowance;
  const double left = context.spendable();
  const double stages = stages_left(allowance);
  const double even = stages > 0 ? spare / stages : left / (allowance.rounds_left() + 1);
  const double first = kMostFirstDraws * context.cells.tasks() * context.prices.usual();
  // It reaches the even share by the last screen, which comes before the round that measures.
  const double growth =
      std::pow(std::max(1.0, even / first), 1 / std::max(1.0, exploring_rounds(allowance) - 2));
  const double size =
      std::min(even, first * std::pow(std::max(kLeastGrowth, growth), allowance.rounds_used()));
  return std::min(left, std::max(kFewestQueries * context.prices.usual(), size));
}

}  // namespace

// What it would cost to measure the centres, to prove a candidate for each core, and to try
// everyone.
struct Exploring::Forecast {
  double measuring = 0;
  double candidates = 0;
  double trials = 0;

  Forecast(const Proposal& proposal, Index experts, const Cores& cores) {
    const Index groups = proposal.centres.groups();
    for (Label group = 0; group < groups; ++group) {
      measuring += proposal.cost(group, kAimedError, kOneErrorEvidence);
      candidates += proposal.cost(group, kFace, cores.next_threshold());
      trials += proposal.cost(group, 1 - kFace, cores.expert_threshold(0)) * experts / groups;
    }
  }
  double certifying() const { return trials + candidates; }
};

Proposal Exploring::look(const Observations& observations, const Context& context) {
  scout_.sort_panel(observations, context.poll);
  return {scout_.means(observations.table(), context.noise), observations.table(), context};
}

std::optional<RareCells> Exploring::seek_rare_group(Proposal& proposal,
                                                    const Observations& observations,
                                                    const Context& context) {
  if (context.allowance.rounds_used() < 1 || proposal.error() < kUsableError ||
      !scout_.may_miss_a_group())
    return std::nullopt;
  RareCells rare = scout_.rare_cells(observations.table(), proposal.centres, context);
  if (const Batch found = rare.found(); !found.empty()) {
    scout_.screen().seat(found);
    proposal = look(observations, context);
  }
  return rare;
}

// It is time once a better task would save less than looking for it costs.
bool Exploring::should_measure(const Proposal& proposal, const Forecast& forecast,
                               double screen_cost, const Context& context) const {
  const double error = proposal.error();
  const double stages = stages_left(context.allowance);
  if (stages == 1 && error < kMeasurableError) return true;
  const bool is_usable = error < kUsableError && forecast.candidates < context.spendable();
  const bool is_steady =
      std::abs(last_trials_ - forecast.trials) < kSteadyForecast * forecast.trials;
  const bool is_cheap = error < kPreciseError && forecast.certifying() < screen_cost;
  const bool has_all_groups =
      proposal.centres.groups() == most_groups_ ||
      stages < (1 - kLeastScreeningShare) * exploring_rounds(context.allowance);
  return is_usable && (is_steady || is_cheap) && has_all_groups;
}

// The members of a small group must give more of their caps to show it.
Caps Exploring::caps(const Observations& observations, const Context& context) const {
  Caps found{context.rooms(), observations.categorical()};
  const double cap = context.allowance.per_expert();
  const std::vector<char> is_scarce = scout_.scarce_experts();
  for (Index expert = 0; expert < size_of(found.room) && std::isfinite(cap); ++expert)
    found.room[expert] -= std::floor((is_scarce[expert] != 0 ? kScarceCapLeft : kCapLeft) * cap);
  return found;
}

Step Exploring::step(Batch& batch, const Observations& observations, Certifier& certifier,
                     const Context& context) {
  const Allowance& allowance = context.allowance;
  Proposal proposal = look(observations, context);
  const std::optional<RareCells> rare = seek_rare_group(proposal, observations, context);
  const Forecast forecast(proposal, context.cells.experts(), certifier.cores());
  const double error = proposal.error();
  const double stages = stages_left(allowance);

  const bool is_measured = std::exchange(has_measured_, false) && error < kPreciseError;
  const bool is_overdue =
      stages == 0 && error < kUsableError && forecast.candidates < context.spendable();
  const bool is_last_round = allowance.rounds_left() <= 1;
  if (is_measured || is_overdue || (is_last_round && !proposal.scores.empty()))
    certifier.fix(proposal);
  if (certifier.has_cores() || is_last_round) return kClassifyStep;

  const double spare =
      spare_budget(error < kPreciseError ? kReserve * forecast.certifying() : 0, context);
  const double cost = screen_cost(spare, context);
  const bool measures = should_measure(proposal, forecast, cost, context);
  last_trials_ = forecast.trials;
  Round round(observations.table(), caps(observations, context), context, batch);
  if (measures) {
    const double wanted = std::max(forecast.measuring, kMeasuringShare * forecast.trials);
    scout_.screen().dwell(round, std::min(wanted, std::max(cost, spare)),
                          proposal.tasks_to_measure(context), scout_.likely_groups());
    has_measured_ = !batch.empty();
    if (has_measured_) return kTaskStep;
  }
  // The last planned round is kept for measuring.
  const double screens = stages > 0 ? std::max(1.0, stages - 1) : 0;
  scout_.screen().narrow_by_gaps(round, cost, screens, proposal.centres, scout_.likely_groups());
  if (rare && !(error < kUsableError)) {
    const double wanted = allowance.rounds_used() > 1 ? std::max(cost, kRareSearchShare * spare)
                                                      : kFirstRareSearchShare * cost;
    rare->ask(round, std::min(wanted, kMostRareSearchShare * (context.spendable() - round.size())),
              allowance.rounds_left() > kRareSearchRounds);
  }
  if (batch.empty() && !proposal.scores.empty()) certifier.fix(proposal);
  return kSearchStep;
}

void Exploring::persist(const Archive& archive) {
  scout_.persist(archive.scope("scout"));
  archive.value("last_trials", last_trials_, {0});
  archive.value("has_measured", has_measured_);
}

}  // namespace banditclust
