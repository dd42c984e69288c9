// The nearest method: find exemplars, draw tasks at random, and read each expert along the draws
// until its verdict is proved. The exemplars are read a round ahead. No cell is answered twice, but
// for those of references under a tolerance.
#include <cmath>
#include <optional>

#include "core/design/probes.h"
#include "core/methods/nearest/exemplar_reading.h"
#include "core/methods/nearest/exemplar_search.h"
#include "core/methods/nearest/reading_plan.h"
#include "core/methods/nearest/reference_check.h"
#include "core/methods/nearest/tolerance_report.h"

namespace banditclust {
namespace {

// The search for better exemplars may take this share of the budget and the rounds. That for any at
// all may take that share.
constexpr double kUsualSearchShare = 0.3;
constexpr double kUtmostSearchShare = 0.6;
// Of an expert's cap it takes only this part of such a share, since the trials need the rest.
constexpr double kCappedSearch = 0.6;

// The exemplars first answer at least so many draws. With fewer than so many rounds left, there is
// little time to draw more, so each round that lacks multiplies them by this factor.
constexpr double kFirstDraws = 60;
constexpr double kAmpleRounds = 4;
constexpr double kHasteFactor = 4;
// A short budget sizes those draws as if one in so many experts answered them all, but allows so
// many.
constexpr double kReaderParts = 4;
constexpr double kFewestFirstDraws = 20;
// The others are read only once so many draws have centres.
constexpr double kFewestCentredDraws = 10;
// Tasks on which the groups agree are skipped only if a cap allows so many times the usual draws.
constexpr double kRoomyCap = 4;

// The others may stand for an exemplar who keeps failing on more than this share of the tasks, or
// that share of a tolerance. Such a draw counts at its worst, and so slows every member's test.
constexpr double kMostLag = 0.05;
constexpr double kMostLagOfTolerance = 0.25;
// No exemplar is let go once more than this share is settled, since all tests would begin again.
constexpr double kMostSettledToRestart = 0.5;

// Trials skip the tasks on which the groups agree, so each expert is due so many probes for
// misfits.
constexpr double kFewestProbes = 5;
// More wait until this share of the experts is settled, when the budget's slack is known.
constexpr double kSettledToProbe = 0.7;
// Routine probes leave this share of the budget, and that share of the cap of an expert on trial.
constexpr double kBudgetLeft = 0.1;
constexpr double kCapLeft = 0.75;
// A suspect may have so many probes although the budget has none to spare.
constexpr double kSuspectProbes = 30;

class Nearest final : public Method {
 public:
  Nearest(const Problem& problem, const Settings& settings)
      : problem_(problem),
        rules_{settings.number("margin"), settings.number("tolerance"), settings.flag("relative")},
        most_queries_(settings.number("most_queries")),
        answers_(problem, settings),
        search_(problem),
        reading_(answers_, problem.tasks, most_queries_, settings.flag("repeats")),
        standings_(problem.experts) {}

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override { answers_.add(batch, answers); }
  void remember(const Batch& cells, const Answers& answers, const Context& context) override;
  bool admits_query(Index expert, Index task) const override {
    return answers_.lacking(expert, task) > 0;
  }
  bool overhear(const Batch& controls, const Answers& answers) override {
    absorb(controls, answers);
    return true;
  }
  bool take_up_undecided() override { return standings_.press(true); }
  void reconsider(const Context& context) override;
  Outcome outcome() const override;
  Frame cells_read() const override { return answers_.listed(); }
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  const Exemplars& exemplars() const { return reading_.exemplars(); }
  double usual_draws() const { return std::max(kFirstDraws, search_.draws()); }
  bool has_references() const { return count_names(problem_.examples) == problem_.most_groups; }
  // The chance that an expert's verdict or limits may be wrong.
  std::function<double(Index)> levels() const {
    return [this, share = reading_.level_share()](Index expert) {
      return share * expert_level(problem_, expert);
    };
  }
  ReferenceCheck check(const Claims& claims) const {
    return {exemplars(), claims, problem_.tasks, has_references()};
  }
  void explore(Batch& batch, const Context& context);
  // Gives the `claims` the draws that the exemplars have been asked, and tests the experts on them.
  OpenTrials judge(Claims& claims, const Context& context);
  double first_horizon(const Claims& claims, const Context& context) const;
  // Fills a round, as if so many `rounds` were left.
  ReadingPlan read_on(Batch& batch, Claims& claims, const OpenTrials& open, double rounds,
                      const Context& context);
  // With a tolerance, the verdict "unlike all" must be proved, so the model names nobody.
  bool seeks_misfits() const { return rules_.tolerance == 0 && reading_.drawn() > 0; }
  void find_misfits(const Observations& observations, const Context& context) {
    misfits_.find(observations, standings_.guesses(), reading_.groups(), all_of(exemplars()),
                  context.poll);
  }
  // Only the `spare` part of the budget goes to experts who are not suspect.
  void add_probes(Batch& batch, const Observations& observations, double spare,
                  const Context& context);
  Step certify(Batch& batch, const Context& context);
  void note_end(Claims& claims, const OpenTrials& open, const Context& context);

  Problem problem_;
  Claims::Rules rules_;
  double most_queries_;
  FirstAnswers answers_;
  ExemplarSearch search_;
  ExemplarReading reading_;
  Standings standings_;
  MisfitWatch misfits_;
  std::vector<Index> stalled_;  // exemplars whose cells were lacking at the end
  End end_ = End::none;
};

// The further rounds that it takes until nearly every cell that is asked has been answered.
double retry_rounds(const Failures& failures) {
  // This share of the cells may count at their worst in the end.
  constexpr double kStillFailing = 0.02;
  if (failures.share() <= kStillFailing) return 0;
  if (failures.share() >= 1) return HUGE_VAL;
  return std::ceil(std::log(kStillFailing) / std::log(failures.share())) - 1;
}

// For a search that may take this `share` of the run. Limits of zero end it.
ExemplarSearch::Limits search_limits(double share, const Context& context) {
  const Allowance& allowance = context.allowance;
  const double used = allowance.rounds_used();
  // Two rounds must be left after this one: one for the exemplars, and one for the others.
  if (allowance.rounds_left() < 3 || (used > 0 && used + 1 > share * allowance.rounds())) return {};
  // The search has more of an expert's cap only as it uses up the rounds.
  const double share_of_cap = std::clamp(used / allowance.rounds(), kUsualSearchShare, share);
  return {share * (context.spent() + context.spendable()) - context.spent(),
          std::ceil(kCappedSearch * share_of_cap * allowance.per_expert())};
}

void Nearest::explore(Batch& batch, const Context& context) {
  const Allowance& allowance = context.allowance;
  Exemplars found;
  if (has_references()) {
    found.resize(problem_.most_groups);
    for (const auto& [expert, name] : problem_.examples) found[name].push_back(expert);
  } else {
    found = search_.step(batch, answers_, search_limits(kUsualSearchShare, context),
                         search_limits(kUtmostSearchShare, context), context);
  }
  if (found.empty()) return;
  rules_.skips = allowance.per_expert() > kRoomyCap * usual_draws();
  reading_.fix(std::move(found), context.random);
  standings_.begin(reading_.groups());
}

OpenTrials Nearest::judge(Claims& claims, const Context& context) {
  reading_.show(claims, &context);
  return standings_.judge(claims, levels(), context);
}

double Nearest::first_horizon(const Claims& claims, const Context& context) const {
  const double each =
      (size_of(claims.exemplars()) + problem_.experts / kReaderParts) * context.prices.usual(0);
  return std::min(
      usual_draws() *
          std::max(1.0, std::pow(kHasteFactor, kAmpleRounds - context.allowance.rounds_left())),
      std::max(kFewestFirstDraws, context.spendable() / each));
}

ReadingPlan Nearest::read_on(Batch& batch, Claims& claims, const OpenTrials& open, double rounds,
                             const Context& context) {
  bool fits = reading_.ask_again(batch, context);
  ReadingPlan plan;
  // Nothing can be planned before the exemplars have answered the first draws.
  if (!open.trials.empty() && rounds > 1 &&
      reading_.drawn() - claims.blind_draws() < kFewestCentredDraws) {
    reading_.read_ahead(batch, first_horizon(claims, context), context);
    if (!batch.empty()) return plan;
  }
  // The last rounds are kept for the cells that fail.
  const double usable = std::max(1.0, rounds - retry_rounds(context.failures));
  const double drawing_rounds =
      rounds < 2 || !reading_.barred(context).empty() ? 0 : std::max(1.0, usable - 1);
  plan = plan_reading(batch, claims, open, usable, drawing_rounds, context);
  if (!plan.has_hope) batch.clear();
  fits = reading_.read_ahead(batch, plan.horizon, context) && fits;
  plan.lacks_budget = plan.lacks_budget || (plan.has_hope && !fits);
  return plan;
}

void Nearest::add_probes(Batch& batch, const Observations& observations, double spare,
                         const Context& context) {
  Caps caps{context.rooms(), observations.categorical(), 1};
  const double cap = context.allowance.per_expert();
  for (const Request& request : batch) {
    if (std::isfinite(cap))
      caps.room[request.expert] = context.room(request.expert) - kCapLeft * cap;
  }
  Round round(observations.table(), std::move(caps), context, batch);
  const double price = context.prices.usual();
  misfits_.probe(round,
                 {standings_.settled_share() > kSettledToProbe ? kProbingShare : 0,
                  kFewestProbes * problem_.experts * price, spare - kBudgetLeft * context.budget,
                  std::max(spare, kSuspectProbes * price)});
}

Step Nearest::certify(Batch& batch, const Context& context) {
  const double most_lag =
      rules_.tolerance > 0 ? std::min(kMostLag, kMostLagOfTolerance * rules_.tolerance) : kMostLag;
  reading_.take_in(context);
  if (standings_.settled_share() <= kMostSettledToRestart &&
      reading_.release_laggards(most_lag, context)) {
    standings_.begin(reading_.groups());
    // The draws that waited for those exemplars can now be used.
    reading_.take_in(context);
  }
  Claims claims(exemplars(), answers_, rules_, problem_.tasks);
  OpenTrials open = judge(claims, context);
  if (rules_.is_relative) {
    const ReferenceCheck references = check(claims);
    if (!references.findings(true).empty()) {
      end_ = End::data;
      return kTaskStep;
    }
    if (reading_.repeats()) references.ask_repeats(batch, context);
  }
  std::optional<Observations> observations;
  if (seeks_misfits()) find_misfits(observations.emplace(answers_.observations()), context);
  erase_where(open.trials, [this](const Trial& trial) { return misfits_.names(trial.expert); });
  const double rounds = context.allowance.rounds_left();
  const ReadingPlan plan = read_on(batch, claims, open, std::max(1.0, rounds), context);
  for (const Index expert : plan.between) standings_.put_between(expert);
  for (const Index expert : plan.wanting) standings_.put_aside(expert);
  const auto is_tested = [&](const Request& cell) { return !claims.is_exemplar(cell.expert); };
  const Step step = std::any_of(batch.begin(), batch.end(), is_tested) ? kClassifyStep : kTaskStep;
  if (observations) add_probes(batch, *observations, plan.spare, context);
  if (!batch.empty() && rounds > 0) return step;

  batch.clear();
  note_end(claims, open, context);
  return step;
}

// A dry run with two rounds shows whether more rounds, or more budget, would be of use.
void Nearest::note_end(Claims& claims, const OpenTrials& open, const Context& context) {
  Batch wished;
  const ReadingPlan plan = read_on(wished, claims, open, 2, context);
  const bool lacks_rounds = !wished.empty() && context.allowance.rounds_left() < 2;
  end_ = lacks_rounds ? End::rounds : plan.lacks_budget ? End::budget : End::data;
  // Those who were taken up again have had their turn.
  standings_.press(false);
  if (plan.has_hope) stalled_ = reading_.barred(context);
  if (stalled_.empty() && !open.trials.empty()) stalled_ = reading_.failing(context);
}

Step Nearest::propose(Batch& batch, const Context& context) {
  end_ = End::none;
  stalled_.clear();
  Context held = context;
  double cells = 0;
  for (const Row& row : answers_.rows()) cells += size_of(row);
  held.budget_left =
      std::min(context.budget_left, (most_queries_ - cells) * context.prices.usual(0));
  if (exemplars().empty()) explore(batch, held);
  if (!exemplars().empty()) return certify(batch, held);
  if (batch.empty()) end_ = End::budget;
  return kSearchStep;
}

void Nearest::remember(const Batch& cells, const Answers& answers, const Context& context) {
  answers_.forget();
  answers_.add(cells, answers);
  // An answer may have been changed or taken back.
  reconsider(context);
  if (seeks_misfits()) find_misfits(answers_.observations(), context);
}

void Nearest::reconsider(const Context& context) {
  if (exemplars().empty()) return;
  const double settled = standings_.settled_share();
  standings_.reopen();
  reading_.rewind();
  reading_.take_in(context);
  Claims claims(exemplars(), answers_, rules_, problem_.tasks);
  judge(claims, context);
  // A run that had ended needs further rounds for what it has lost.
  if (end_ != End::none && standings_.settled_share() < settled) end_ = End::rounds;
}

Outcome Nearest::outcome() const {
  Outcome outcome;
  Claims claims(exemplars(), answers_, rules_, problem_.tasks);
  reading_.show(claims);
  const ReferenceCheck references = check(claims);
  const std::vector<Finding> faults =
      rules_.is_relative ? references.findings(false) : std::vector<Finding>();
  // Nothing is said of anyone on the strength of faulty references.
  Standings blank(faults.empty() ? 0 : problem_.experts);
  blank.begin(reading_.groups());
  (faults.empty() ? standings_ : blank).report(outcome, misfits_.named());
  const bool split = !exemplars().empty();
  outcome.reasons = usual_reasons(outcome.labels, split);
  if (std::count(outcome.labels.begin(), outcome.labels.end(), kUndecided) ==
      size_of(outcome.findings) + size_of(outcome.tables["mixed"].places["expert"])) {
    outcome.reasons.at_end = "complete";
  } else if (end_ != End::data) {
    outcome.reasons.at_end = end_ == End::rounds ? "rounds_spent" : outcome.reasons.at_budget;
  }
  Frame& listed = outcome.tables["exemplars"] = {{}, {{"expert", {}}, {"label", {}}}};
  for (Label label = 0; label < reading_.groups(); ++label) {
    outcome.representatives.push_back(exemplars()[label].front());
    for (const Index expert : exemplars()[label])
      listed.add_row({{"expert", expert}, {"label", label}});
  }
  outcome.tables["stalled"].places["expert"] = stalled_;
  answers_.observations(true).describe(outcome);
  outcome.tables["excess"] = claims.excesses();
  outcome.tables["agreement"] = references.agreements();
  if (!faults.empty()) {
    outcome.findings = faults;
    outcome.reasons.at_end = "faulty_references";
  } else if (rules_.tolerance > 0) {
    report_excesses(outcome, exemplars(), claims, standings_, problem_.labels, levels());
  }
  if (!split && end_ != End::none) report(search_.shape(), outcome);
  return outcome;
}

void Nearest::persist(const Archive& archive, const Batch& /*pending*/) {
  answers_.persist(archive.scope("answers"));
  search_.persist(archive);
  reading_.persist(archive, problem_.experts, problem_.most_groups);
  standings_.persist(archive, reading_.groups());
  archive.value("skips", rules_.skips);
  misfits_.persist(archive, problem_.experts);
  archive.list("stalled", stalled_, below(problem_.experts));
  archive.value("end", end_, {0, static_cast<int>(End::data)});
}

}  // namespace

std::unique_ptr<Method> make_nearest(const Problem& problem, const Settings& settings) {
  return std::make_unique<Nearest>(problem, settings);
}

}  // namespace banditclust
