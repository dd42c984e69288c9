// The re-check of labels that are given, as one of a series. The first may survey some tasks. Each
// round then draws for the experts' bets, the most suspect first, and what is left may go to the
// search for a further group. This file only decides who is asked, so no proof rests on it.
#include <algorithm>
#include <queue>
#include <set>
#include <utility>

#include "core/methods/audit/audit_round.h"
#include "core/methods/checks/further_group.h"

namespace banditclust {
namespace {

// The survey takes this share of the budget, and its deciding task about that share of the survey.
constexpr double kSurveyShare = 0.3;
constexpr double kDecidingShare = 0.25;
// It asks each other task of at least so many members of a group.
constexpr double kSmallestPanel = 10;
// The search for a further group may take this share of the budget, but leaves so many queries for
// each expert's bets.
constexpr double kSearchShare = 0.3;
constexpr double kBetQueries = 25;

// The bets have so many rounds. Each but the last spends one in so many of the queries that are
// left.
constexpr int kBettingRounds = 20;
constexpr double kRoundParts = 5;
// A bet needs no more draws once its suspicion is so far below the log of one over all the bets.
constexpr double kClearingOdds = 10;
// A bet that this audit has yet to test moves up the queue by these log odds.
constexpr double kUntestedOdds = 3.5;
// An expert who is suspect in one way may have moved in another, so all its bets move up by this
// share of its greatest suspicion.
constexpr double kSharedSuspicion = 0.6;
// No bet takes a higher place than this, so that one wild answer does not take a whole round.
constexpr double kMostSuspicion = 100;
// A bet on the excess needs far more draws than one on a contrast, so it moves down by these log
// odds. That of a reference, who is trusted, moves down by those too.
constexpr double kSlownessOdds = 3.5;
constexpr double kReferenceOdds = 2;
// Random log odds up to this size break ties between experts.
constexpr double kTieOdds = 1e-3;
// Draws of cells that were read are free, but a round has at most so many for each query.
constexpr double kMostDrawsAQuery = 30;
// References answer new tasks for this share of the budget, so that a series screens ever more.
constexpr double kFreshShare = 0.04;

// A mover gets at least so many answers on each contrast of its new group, or enough for these log
// odds.
constexpr double kFewestPlacingAnswers = 8;
constexpr double kPlacingOdds = 12;
// It is placed in that group if it seems less than this share of the way to each of its rivals.
constexpr double kFarthestMember = 0.4;

class Audit final : public Method {
 public:
  Audit(const Problem& problem, Settings settings);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_closing_answers() const override { return true; }
  bool admits_query(Index /*expert*/, Index /*task*/) const override { return rules_.repeats; }
  Outcome outcome() const override;
  // An audit runs to its end. What the next one needs of it is in the tables of its outcome.
  void persist(const Archive& /*archive*/, const Batch& /*pending*/) override {}

 private:
  bool is_first() const { return settings_.number("number") == 1; }
  // Of an expert's answers on a contrast, as shares of the way to the rival.
  Tally way(Index expert, const Contrast& contrast) const;
  std::pair<double, Label> new_group(Index expert) const;

  void survey(AuditRound& round, const Context& context) const;
  void begin_bets(const Context& context);
  void place_movers(AuditRound& round, double size, const Context& context) const;
  void follow_up(AuditRound& round, double size, const Context& context);
  void bet(Batch& batch, const Context& context);
  void search(Batch& batch, const Context& context);

  Problem problem_;
  Settings settings_;
  AuditRound::Rules rules_;
  std::vector<Index> tasks_;  // the fit's
  Watch watch_;
  std::vector<ScreeningOrder> orders_;  // by group
  std::vector<AuditRound::Draw> draws_;
  const Cells* cells_ = nullptr;  // the driver's, as the open round was made
  Step step_ = kSearchStep;
  bool has_surveyed_ = false;
  int rounds_ = 0;  // of the bets
  FurtherGroup search_;
  std::vector<Finding> findings_;
  Frame log_;
};

Audit::Audit(const Problem& problem, Settings settings)
    : problem_(problem),
      settings_(std::move(settings)),
      rules_{settings_.flag("repeats"), settings_.flag("reuses")},
      watch_(problem, settings_) {
  for (Index row = 0; row < settings_.rows("tasks"); ++row)
    tasks_.push_back(settings_.place("tasks", row, problem.tasks));
  if (tasks_.empty()) throw BadState("tasks");
}

Tally Audit::way(Index expert, const Contrast& contrast) const {
  Tally shares;
  for (const auto& [task, answer] : watch_.experts().at(expert).answers) {
    const Contrast::Term* term = contrast.find(task);
    if (term != nullptr && !std::isnan(answer))
      shares.add(1, (term->value(answer) - term->own) / (term->rival - term->own));
  }
  return shares;
}

// The other group that suits a mover best, and how far it still seems toward some rival of that.
std::pair<double, Label> Audit::new_group(Index expert) const {
  std::pair<double, Label> best{HUGE_VAL, kNone};
  if (!watch_.has_begun()) return best;
  for (const Contrast& own : watch_.contrasts()[problem_.labels[expert]]) {
    if (own.rival == kNone) continue;
    double farthest = 1 - way(expert, own).mean;
    for (const Contrast& theirs : watch_.contrasts()[own.rival])
      farthest = std::max(farthest, way(expert, theirs).mean);
    best = std::min(best, {farthest, own.rival});
  }
  return best;
}

// The deciding task for everyone, and then random tasks for some members of each group.
void Audit::survey(AuditRound& round, const Context& context) const {
  const double size = kSurveyShare * context.budget;
  const double each = rules_.repeats ? 2 : 1;
  const Index deciding = settings_.place("deciding", 0, problem_.tasks);
  const double pass_cost = 2 * context.prices[deciding] * size_of(watch_.experts());
  std::vector<std::vector<Index>> groups(problem_.most_groups);
  for (const auto& [expert, own] : watch_.experts()) groups[own.label].push_back(expert);
  for (Index pass = 0; each == 2 && pass < 2 * std::floor(kDecidingShare * size / pass_cost);
       ++pass) {
    for (const auto& [expert, unused] : watch_.experts()) round.ask(expert, deciding, false);
  }
  const double cells =
      (size - round.cost()) / context.prices.usual(0) / size_of(tasks_) / size_of(groups) / each;
  const auto panel = static_cast<Index>(std::max(kSmallestPanel, cells));
  for (auto& members : groups) context.random.shuffle(members.begin(), members.end());
  Index turn = 0;
  for (const Index place : context.random.permutation(size_of(tasks_))) {
    for (const std::vector<Index>& members : groups) {
      for (Index draw = 0; draw < each * panel && !members.empty(); ++draw) {
        if (round.cost() >= size) return;
        round.ask(members[(turn + draw % panel) % size_of(members)], tasks_[place], false);
      }
    }
    turn += panel;
  }
}

void Audit::begin_bets(const Context& context) {
  std::map<std::pair<Index, Label>, Tally> surveyed;
  for (const auto& [expert, own] : watch_.experts()) {
    for (const auto& [task, answer] : own.answers) {
      if (!std::isnan(answer)) surveyed[{task, own.label}].add(1, answer);
    }
  }
  std::vector<GroupMean> means;
  means.reserve(surveyed.size());
  for (const auto& [key, answers] : surveyed)
    means.push_back({key.first, key.second, NAN, answers});
  watch_.begin(is_first() ? fix_contrasts(problem_, settings_, means)
                          : stored_contrasts(problem_, settings_),
               context);
  for (Label label = 0; label < problem_.most_groups; ++label) {
    const References& references = watch_.references(label);
    const double task_cost = std::max(1, references.answers_a_task()) * context.prices.usual(0);
    orders_.emplace_back(references, tasks_,
                         kFreshShare * context.budget / problem_.most_groups / task_cost, context);
  }
  step_ = kClassifyStep;
}

void Audit::place_movers(AuditRound& round, double size, const Context& context) const {
  for (const auto& [expert, own] : watch_.experts()) {
    const bool is_mover = watch_.has_moved(expert) && own.failures < size_of(own.answers);
    const auto [farthest, label] = is_mover ? new_group(expert) : std::pair(0.0, kNone);
    if (label == kNone) continue;
    for (const Contrast& contrast : watch_.contrasts()[label]) {
      const double wanted = std::max(kFewestPlacingAnswers, kPlacingOdds / contrast.drift);
      for (double had = way(expert, contrast).count; had < wanted && round.cost() < size; ++had)
        round.ask(expert, contrast.terms[context.random.below(contrast.terms.size())].task, false);
    }
  }
}

// Each draw is planned as if the expert were a member, and so lowers its bet's place in the queue.
void Audit::follow_up(AuditRound& round, double size, const Context& context) {
  struct Turn {
    Index expert;
    Index bet;
    double suspicion;
    double gross;
    double place() const { return suspicion + (gross > kTestedOdds ? kUntestedOdds : 0); }
    bool operator<(const Turn& other) const { return place() < other.place(); }
  };
  std::priority_queue<Turn> turns;
  for (const auto& [expert, own] : watch_.experts()) {
    context.poll();
    double most = 0;
    for (const Watch::Bet& bet : own.bets) most = std::max(most, bet.suspicion);
    for (Index bet = 0; !watch_.has_moved(expert) && bet < size_of(own.bets); ++bet) {
      // The first round is for everyone alike, so that no old suspect hides a new one.
      double suspicion = rounds_ == 1 ? 0 : own.bets[bet].suspicion + kSharedSuspicion * most;
      suspicion = std::min(suspicion, kMostSuspicion);
      if (watch_.contrast(expert, bet) == nullptr)
        suspicion -=
            kSlownessOdds + (watch_.references(own.label).has(expert) ? kReferenceOdds : 0);
      turns.push(
          {expert, bet, suspicion + kTieOdds * context.random.uniform(), own.bets[bet].gross});
    }
  }
  const double cleared = -std::log(size_of(turns) + 1) - kClearingOdds;
  while (!turns.empty() && round.cost() < size &&
         size_of(round.draws()) < kMostDrawsAQuery * size) {
    Turn turn = turns.top();
    turns.pop();
    if (turn.suspicion < cleared && turn.gross <= kTestedOdds) continue;
    const Label label = problem_.labels[turn.expert];
    if (!round.draw(turn.expert, turn.bet, orders_[label])) continue;
    const Contrast* contrast = watch_.contrast(turn.expert, turn.bet);
    const References& references = watch_.references(label);
    turn.suspicion -= contrast != nullptr ? contrast->drift : references.mild().drift;
    turn.gross -= contrast != nullptr ? contrast->drift : references.gross().drift;
    turns.push(turn);
  }
}

void Audit::bet(Batch& batch, const Context& context) {
  const double spare = (1 - kSurveyShare) * context.budget -
                       kBetQueries * context.prices.usual(0) * size_of(watch_.experts());
  const double kept =
      settings_.number("gap") > 0 ? std::clamp(spare, 0.0, kSearchShare * context.budget) : 0;
  while (batch.empty() && ++rounds_ <= kBettingRounds) {
    const double size =
        std::floor((context.budget_left - kept) / (rounds_ < kBettingRounds ? kRoundParts : 1));
    watch_.open_trials();
    AuditRound round(batch, watch_, tasks_, rules_, context);
    place_movers(round, size, context);
    follow_up(round, size, context);
    draws_ = round.draws();
    if (batch.empty()) absorb(batch, {});
  }
}

void Audit::search(Batch& batch, const Context& context) {
  if (std::exchange(step_, kTaskStep) != kTaskStep) {
    std::vector<Label> labels = problem_.labels;
    for (const auto& [expert, unused] : watch_.experts()) {
      if (watch_.has_moved(expert)) labels[expert] = kUndecided;
    }
    search_.begin(labels, context.budget_left, settings_.number("gap"),
                  context.prices[settings_.place("deciding", 0, problem_.tasks)], context);
  }
  if (findings_.empty()) search_.propose(batch, context);
}

Step Audit::propose(Batch& batch, const Context& context) {
  cells_ = &context.cells;
  const bool wants_survey =
      is_first() && (settings_.flag("exact") || settings_.rows("means.task") == 0);
  if (wants_survey && !std::exchange(has_surveyed_, true)) {
    AuditRound round(batch, watch_, tasks_, rules_, context);
    survey(round, context);
    if (!batch.empty()) return step_;
  }
  if (!watch_.has_begun()) begin_bets(context);
  if (step_ == kClassifyStep) bet(batch, context);
  if (batch.empty() && settings_.number("gap") > 0) search(batch, context);
  return step_;
}

void Audit::absorb(const Batch& batch, const Answers& answers) {
  if (step_ == kTaskStep) return search_.absorb(answers, *problem_.noise, findings_);
  // Only the search needs the driver's scale. All that a series keeps is in the answers' own units.
  std::vector<double> values(batch.size(), NAN);
  std::set<Index> asked;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    asked.insert(expert);
    if (answers[entry].count == 0) continue;
    values[entry] = problem_.origin + answers[entry].mean * problem_.scale[task];
    watch_.keep(expert, task, values[entry]);
    log_.add_row({{"expert", expert}, {"task", task}},
                 {{"value", values[entry]}, {"surveyed", step_ == kSearchStep ? 1 : 0}});
  }
  // If most were asked and none answered, the service is down, which says nothing of any one.
  const bool is_outage = !any_answer(answers) && 2 * asked.size() > watch_.experts().size() + 1;
  for (std::size_t entry = 0; entry < batch.size() && !is_outage; ++entry) {
    if (batch[entry].count > 0)
      watch_.note(batch[entry].expert, batch[entry].task, values[entry], *cells_);
  }
  for (const auto& [expert, bet, task, entry, on_trial] : std::exchange(draws_, {})) {
    const std::multimap<Index, double>& given = watch_.experts().at(expert).answers;
    const bool takes_earlier = entry == kNone && !rules_.repeats && (rules_.reuses || !on_trial);
    const auto earlier = given.lower_bound(task);
    double answer = entry != kNone ? values[entry] : NAN;
    if (takes_earlier && earlier != given.end() && earlier->first == task) answer = earlier->second;
    watch_.settle(expert, bet, task, answer, on_trial, *cells_);
  }
}

Outcome Audit::outcome() const {
  Outcome outcome{problem_.labels, {"complete", "budget_spent"}, kNone, {}, {}, {}, findings_};
  outcome.tables["answers"] = log_;
  watch_.report(outcome);
  Frame& moved = outcome.tables["moved"] = {{}, {{"expert", {}}, {"to", {}}}};
  for (const auto& [expert, own] : watch_.experts()) {
    if (!watch_.has_moved(expert)) continue;
    const auto [farthest, label] = new_group(expert);
    moved.add_row({{"expert", expert}, {"to", farthest < kFarthestMember ? label : kNone}});
  }
  outcome.tables["third_group"].numbers["p"] = {findings_.empty() ? 1 : FurtherGroup::kLevel};
  return outcome;
}

}  // namespace

std::unique_ptr<Method> make_audit(const Problem& problem, const Settings& settings) {
  return std::make_unique<Audit>(problem, settings);
}

}  // namespace banditclust
