// The guarantee in a few rounds. The method first explores, and then fixes a core for each group.
// Every later round names the misfits, and certifies labels on fresh answers. Labels are held back
// until one candidate for each core has proved that it lies inside, and so become its
// representative.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/design/probes.h"
#include "core/methods/batched/batched_report.h"
#include "core/methods/batched/exploring.h"
#include "core/methods/batched/round_plan.h"
#include "core/methods/method.h"

namespace banditclust {
namespace {

// Cores have no representatives if the forecast for proving one exceeds this share of the cap.
constexpr double kMostCandidateShare = 0.3;
// The noise of a score is taken halfway between the centres.
constexpr double kHalfway = 0.5;
// Bets are sized as if at most this share of the queries failed.
constexpr double kMostFailing = 0.8;
// Routine probes ride along only while they and the trials take at most this share of the remaining
// budget.
constexpr double kMostProbedShare = 0.5;

class Batched final : public Method {
 public:
  explicit Batched(const Problem& problem)
      : observations_(problem.experts, std::vector<double>(problem.tasks)),
        exploring_(problem),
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
  bool bars_representatives(const Allowance& allowance) const;
  void certify(Batch& batch, const Context& context);

  Observations observations_;
  Exploring exploring_;
  Certifier certifier_;
  Index most_groups_;
  bool retries_;
  MisfitWatch misfits_;
  std::vector<Finding> findings_;
  End end_ = End::none;
  bool looks_again_ = false;  // at those who seem to lie between the cores, in the next round
};

// A candidate lies only kFace from its core's face, and an expert on trial three times as far from
// the other core's. So a candidate needs nine times the queries, which a cap may not allow. The
// cores are then assumed to hold someone, and the fit says so.
bool Batched::bars_representatives(const Allowance& allowance) const {
  const Cores& cores = certifier_.cores();
  return std::any_of(cores.scores().begin(), cores.scores().end(), [&](const Score& score) {
    const double passes = 2 * cores.next_threshold() *
                          certifier_.centres().noise_variance(score, kHalfway) / kFace / kFace;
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
    step = exploring_.step(batch, observations_, certifier_, context);
    if (certifier_.has_cores()) {
      findings_ = exploring_.scout().check_panel(observations_, context);
    } else if (batch.empty() && step == kSearchStep) {
      // With prices, what is left may be too little for the tasks that it wants.
      const bool is_short =
          context.prices.vary() && context.spendable() < context.cells.listed_cost(context.prices);
      end_ = is_short ? End::budget : End::data;
    }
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
  Outcome outcome =
      batched_report(certifier_, exploring_.scout(), observations_.table(), misfits_.named());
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
  exploring_.persist(archive);
  certifier_.persist(archive, most_groups_);
  const Index experts = size_of(observations_.table().rows());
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
