// The guarantee in a few rounds. In the first rounds the scout screens the tasks, and one more
// measures the best. The method then fixes a core for each group, and every later round certifies
// labels on fresh answers. This file shares out the rounds and the budget.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/design/probes.h"
#include "core/methods/batched/batched_report.h"
#include "core/methods/batched/round_plan.h"
#include "core/methods/method.h"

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
// It leaves so many times the forecast for certifying, since chosen tasks look too good, but keeps
// one in so many parts of its own share.
constexpr double kReserve = 3;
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

// Measuring aims at this standard error for each centre's score, and the cores are fixed if it
// reaches that one.
constexpr double kAimedError = 0.025;
constexpr double kPreciseError = 0.08;
// The last planned round measures even if the error is as high as this.
constexpr double kMeasurableError = 0.24;
// Measuring is worth at least this share of the trials' forecast, since it makes them cheaper.
constexpr double kMeasuringShare = 0.125;

// Cores have no representatives if the forecast for proving one exceeds this share of the cap.
constexpr double kMostCandidateShare = 0.3;
// Bets are sized as if at most this share of the queries failed.
constexpr double kMostFailing = 0.8;
// Routine probes ride along only while they and the trials take at most this share of the remaining
// budget.
constexpr double kMostProbedShare = 0.5;

// Many tasks make the search dear, and many experts the trials.
double exploring_share(const Cells& cells) {
  const double ratio = static_cast<double>(cells.tasks()) / cells.experts();
  return std::clamp(kEvenExploringShare + kExploringSlope * std::log(ratio), kLeastExploringShare,
                    kMostExploringShare);
}

double exploring_rounds(const Allowance& allowance) {
  return std::min(kMostExploringRounds, std::round(kExploringRoundsShare * allowance.rounds()));
}

// Of the cost.
struct Forecast {
  double measuring = 0;
  double candidates = 0;
  double trials = 0;

  Forecast(const Proposal& proposal, Index experts, const Cores& cores) {
    const Index groups = proposal.centres.groups();
    for (Label group = 0; group < groups; ++group) {
      measuring += proposal.cost(group, kAimedError, 0.5);
      candidates += proposal.cost(group, kFace, cores.next_threshold());
      trials += proposal.cost(group, 1 - kFace, cores.expert_threshold(0)) * experts / groups;
    }
  }
};

class Batched final : public Method {
 public:
  explicit Batched(const Problem& problem)
      : observations_(problem.experts, std::vector<double>(problem.tasks)),
        scout_(problem),
        certifier_(problem),
        most_groups_(problem.most_groups),
        retries_(problem.retries) {}

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_closing_answers() const override { return true; }
  bool take_up_undecided() override { return looks_again_ = certifier_.has_cores(); }
  Outcome outcome() const override;
  Frame cells_read() const override { return observations_.listed(); }
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  double screen_size(double even, const Context& context) const;
  Proposal look(const Context& context);
  Caps exploring_caps(const Context& context) const;
  Step explore(Batch& batch, const Context& context);
  bool bars_representatives(const Allowance& allowance) const;
  void certify(Batch& batch, const Context& context);

  Observations observations_;
  Scout scout_;
  Certifier certifier_;
  Index most_groups_;
  bool retries_;
  double last_trials_ = 0;  // what they were forecast to cost, a round ago
  bool has_measured_ = false;
  MisfitWatch misfits_;
  std::vector<Finding> findings_;
  End end_ = End::none;
  bool looks_again_ = false;  // at those who seem to lie between the cores, in the next round
};

// Of the next screening round, whose `even` share may be far more than the job needs.
double Batched::screen_size(double even, const Context& context) const {
  const double left = context.spendable();
  const double first = kMostFirstDraws * context.cells.tasks() * context.prices.usual();
  const double growth = std::pow(std::max(1.0, even / first),
                                 1 / std::max(1.0, exploring_rounds(context.allowance) - 2));
  const double size = std::min(
      even, first * std::pow(std::max(kLeastGrowth, growth), context.allowance.rounds_used()));
  return std::min(left, std::max(kFewestQueries * context.prices.usual(), size));
}

Proposal Batched::look(const Context& context) {
  scout_.sort_panel(observations_, context.poll);
  return {scout_.means(observations_.table(), context.noise), observations_.table(), context};
}

// The members of a small group must give more of their caps to show it.
Caps Batched::exploring_caps(const Context& context) const {
  Caps caps{context.rooms(), observations_.categorical()};
  const double cap = context.allowance.per_expert();
  const std::vector<char> is_scarce = scout_.scarce_experts();
  for (Index expert = 0; expert < size_of(caps.room) && std::isfinite(cap); ++expert)
    caps.room[expert] -= std::floor((is_scarce[expert] != 0 ? kScarceCapLeft : kCapLeft) * cap);
  return caps;
}

// Leaves the batch empty if it has fixed the cores, or can do nothing.
Step Batched::explore(Batch& batch, const Context& context) {
  const Allowance& allowance = context.allowance;
  const Table& table = observations_.table();
  Proposal proposal = look(context);
  std::optional<RareCells> rare;
  if (allowance.rounds_used() >= 1 && !(proposal.error() < kUsableError) &&
      scout_.may_miss_a_group()) {
    rare = scout_.rare_cells(table, proposal.centres, context);
    if (const Batch found = rare->found(); !found.empty()) {
      scout_.screen().seat(found);
      proposal = look(context);
    }
  }
  const double left = context.spendable();
  const double stages = std::max(0.0, exploring_rounds(allowance) - allowance.rounds_used());
  const Forecast forecast(proposal, context.cells.experts(), certifier_.cores());
  const double error = proposal.error();
  const bool is_usable = error < kUsableError && forecast.candidates < left;
  const bool is_measured = std::exchange(has_measured_, false) && error < kPreciseError;
  if (is_measured || (is_usable && stages == 0) ||
      (allowance.rounds_left() <= 1 && !proposal.scores.empty()))
    certifier_.fix(proposal);
  if (certifier_.has_cores() || allowance.rounds_left() <= 1) return kClassifyStep;

  const double spent = context.spent() - allowance.spent_before();
  const double share = exploring_share(context.cells) *
                       (std::isfinite(allowance.per_expert()) ? kCappedExploring : 1) *
                       (spent + left);
  const double certifying = forecast.trials + forecast.candidates;
  const double reserve = error < kPreciseError ? kReserve * certifying : 0;
  const double spare =
      std::min(share - spent, std::max((share - spent) / kKeptParts, left - reserve));
  const double size =
      screen_size(stages > 0 ? spare / stages : left / (allowance.rounds_left() + 1), context);

  // A better task would save less than looking for it costs. A range of k needs a large panel.
  const double news = std::abs(std::exchange(last_trials_, forecast.trials) - forecast.trials);
  const bool is_enough =
      is_usable &&
      (news < kSteadyForecast * forecast.trials || (error < kPreciseError && certifying < size)) &&
      (proposal.centres.groups() == most_groups_ || stages < exploring_rounds(allowance) / 2);
  Round round(table, exploring_caps(context), context, batch);
  if (is_enough || (stages == 1 && error < kMeasurableError)) {
    const double wanted = std::max(forecast.measuring, kMeasuringShare * forecast.trials);
    scout_.screen().dwell(round, std::min(wanted, std::max(size, spare)),
                          proposal.tasks_to_measure(context), scout_.likely_groups());
    has_measured_ = !batch.empty();
    if (has_measured_) return kTaskStep;
  }
  const double screens = stages > 0 ? std::max(1.0, stages - 1) : 0;
  scout_.screen().narrow_by_gaps(round, size, screens, proposal.centres, scout_.likely_groups());
  if (rare && !(error < kUsableError)) {
    const double half =
        std::min(allowance.rounds_used() > 1 ? std::max(size, kRareSearchShare * spare) : size / 2,
                 (left - round.size()) / 2);
    rare->ask(round, half, allowance.rounds_left() > kRareSearchRounds);
  }
  if (batch.empty() && !proposal.scores.empty()) certifier_.fix(proposal);
  if (batch.empty() && !certifier_.has_cores())
    end_ = context.prices.vary() && left < context.cells.listed_cost(context.prices) ? End::budget
                                                                                     : End::data;
  return kSearchStep;
}

// One expert needs nine times a trial's queries to prove that it is in a core.
bool Batched::bars_representatives(const Allowance& allowance) const {
  const Cores& cores = certifier_.cores();
  return std::any_of(cores.scores().begin(), cores.scores().end(), [&](const Score& score) {
    const double passes = 2 * cores.next_threshold() *
                          certifier_.centres().noise_variance(score, 0.5) / kFace / kFace;
    return passes * size_of(score.terms) > kMostCandidateShare * allowance.per_expert();
  });
}

void Batched::certify(Batch& batch, const Context& context) {
  const Allowance& allowance = context.allowance;
  const Table& table = observations_.table();
  misfits_.find(observations_.bundled(), certifier_.guesses(table), certifier_.cores().groups(), {},
                context.poll);
  if (certifier_.cores().certified() < size_of(certifier_.cores().scores()) &&
      bars_representatives(allowance))
    certifier_.assume_cores(table);
  if (context.spendable() < 1 || allowance.rounds_left() <= 0) return;
  Resources resources{allowance.rounds_left(),
                      context.spendable(),
                      context.rooms(),
                      std::min(kMostFailing, context.failures.share()),
                      !bars_representatives(allowance),
                      !retries_ && context.cells.any_lost(),
                      std::exchange(looks_again_, false)};
  for (const Index expert : misfits_.named()) resources.room[expert] = 0;
  const bool wants_more = plan_round(batch, certifier_, table, resources, context);

  const double cost = context.prices.of(batch);
  Round round(table, {resources.room, observations_.categorical()}, context, batch);
  misfits_.probe(round,
                 {kProbingShare, 0, kMostProbedShare * context.spendable() - cost, HUGE_VAL});
  if (batch.empty()) end_ = wants_more ? End::budget : End::data;
}

Step Batched::propose(Batch& batch, const Context& context) {
  const Allowance& allowance = context.allowance;
  // A run that has ended stays as it is, until it has its rounds afresh.
  if (end_ != End::none && allowance.rounds_used() > 0) return kClassifyStep;
  end_ = End::none;
  Step step = kClassifyStep;
  if (!certifier_.has_cores() && context.spendable() >= 1 && allowance.rounds_left() > 0) {
    step = explore(batch, context);
    if (certifier_.has_cores()) findings_ = scout_.check_panel(observations_, context);
  }
  if (certifier_.has_cores()) {
    step = kClassifyStep;
    certify(batch, context);
  }
  if (batch.empty() && end_ == End::none)
    end_ = context.spendable() >= 1 ? End::rounds : End::budget;
  return step;
}

void Batched::absorb(const Batch& batch, const Answers& answers) {
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto answered = static_cast<double>(answers[entry].count);
    if (answered > 0)
      observations_.add(batch[entry].expert, batch[entry].task, answered, answers[entry].mean);
  }
  if (certifier_.has_cores()) certifier_.absorb(batch, answers, observations_.table());
}

Outcome Batched::outcome() const {
  Outcome outcome = batched_report(certifier_, scout_, observations_.table(), misfits_.named());
  observations_.describe(outcome);
  const bool split = certifier_.cores().certified() > 0;
  outcome.reasons = usual_reasons(outcome.labels, split);
  const auto open = std::count(outcome.labels.begin(), outcome.labels.end(), kUndecided) -
                    size_of(misfits_.named());
  if (split && open == 0) {
    outcome.reasons.at_end = "complete";
  } else if (end_ != End::data && open > size_of(outcome.tables["between"].places["expert"])) {
    outcome.reasons.at_end =
        split && end_ == End::rounds ? "rounds_spent" : outcome.reasons.at_budget;
  }
  // With no label there is no picture to doubt.
  if (split) outcome.findings.insert(outcome.findings.end(), findings_.begin(), findings_.end());
  outcome.note_check(split, true);
  outcome.tables["cores"].numbers["assumed"] = {certifier_.cores().is_assumed() ? 1.0 : 0.0};
  return outcome;
}

void Batched::persist(const Archive& archive, const Batch& /*pending*/) {
  observations_.persist(archive);
  scout_.persist(archive.scope("scout"));
  certifier_.persist(archive, most_groups_);
  const Index experts = size_of(observations_.table().rows());
  archive.value("last_trials", last_trials_, {0});
  archive.value("has_measured", has_measured_);
  if (!archive.lacks("probed")) {
    misfits_.persist(archive, experts);
    persist_findings(archive.scope("findings"), findings_, experts, observations_.table().tasks());
  }
  archive.value("end", end_, {0, static_cast<int>(End::data)});
}

}  // namespace

std::unique_ptr<Method> make_batched(const Problem& problem, const Settings& /*settings*/) {
  return std::make_unique<Batched>(problem);
}

}  // namespace banditclust
