// The scout opens with a pilot block or a screen. Each later round refits the mixture. It surveys
// more tasks while no groups show. Otherwise it tries promising tasks on a panel, or gives the
// least certain experts the tasks or the repeats that would tell most, or with few rounds does
// both.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "core/design/probes.h"
#include "core/methods/method.h"
#include "core/methods/mixture/mixture_report.h"
#include "core/methods/mixture/opening.h"

namespace banditclust {
namespace {

// The plan is what the run is likely to spend. The shares below are of that, unless they say
// otherwise.

// With no cap on rounds, the plan has so many queries for each expert, or so many if the run may
// stop early, and counts at least so many experts.
constexpr double kUsualQueries = 60;
constexpr double kEarlyQueries = 10;
constexpr Index kFewestExperts = 50;
// While a group is missing, the run does not stop early on fewer than so many queries an expert.
constexpr double kPatientQueries = 10;
// The plan counts on at most so many draws of a cell, so that a vast budget makes no vast first
// round.
constexpr double kMostDraws = 100;
// The weight of prices in a choice is sought in steps of this size, from 0 to 1.
constexpr double kThriftStep = 0.125;

// While no groups show, a survey takes this share of a round, or that share of all spent so far,
// whichever is more.
constexpr double kSurveyOfRound = 0.7;
constexpr double kSurveyOfSpent = 0.3;
// A round that would end past this share of the whole budget is no survey, so that the labels get
// the rest.
constexpr double kSurveyUntil = 0.7;
// They also leave so many rounds for the labels.
constexpr double kLabellingRounds = 2;
// New tasks take at least this share of a survey.
constexpr double kLeastSurveyTasks = 0.5;

// A usual round takes this share. Past the plan, it takes that share of all spent so far.
constexpr double kRoundShare = 0.04;
constexpr double kLateRoundShare = 0.1;
// With no budget left, the batch that waits for more takes this share of all spent so far.
constexpr double kWaitingRoundShare = 0.04;
// When rounds are few, one takes so many times an even share of the rest, and at most that share.
constexpr double kFrontLoad = 1.5;
constexpr double kMostRoundShare = 0.7;
// A small addition for newcomers must still make so many rounds, to follow up on a suspect.
constexpr double kNewcomerRounds = 4;
// An expert's later queries are better chosen, so a round takes only an even share of what its cap
// has left, or this share if that is more.
constexpr double kLeastPace = 0.25;

// After the pilot, trying tasks takes this share of what is spent.
constexpr double kTryingShare = 0.4;
// It pauses once this share of the plan is spent.
constexpr double kTryingUntil = 0.6;
// It takes this share of what is spent past the plan.
constexpr double kLateTryingShare = 0.1;
// A round is given over to it once this share of a round is due.
constexpr double kTryingDue = 0.5;
// Once this share of the experts is settled, probing everyone for misfits may take that share of a
// round.
constexpr double kNearlyAll = 0.95;
constexpr double kSettledProbingShare = 0.5;
// Until then only the suspects are probed, with this share of a round.
constexpr double kSuspectsShare = 0.04;
// Fresh starts compete with the running fit whenever the cost has grown by this factor.
constexpr double kRestartGrowth = 1.15;

class MixtureMethod final : public Method {
 public:
  MixtureMethod(const Problem& problem, const Settings& settings);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  void remember(const Batch& cells, const Answers& answers, const Context& context) override;
  bool takes_short_batches() const override { return true; }
  bool plans_afresh() const override { return true; }
  bool admits_query(Index expert, Index task) const override {
    return observations_.table().draws(expert, task) < repeats_;
  }
  bool overhear(const Batch& controls, const Answers& answers) override {
    absorb(controls, answers);
    return true;
  }
  Outcome outcome() const override;
  Frame cells_read() const override { return observations_.listed(); }
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  const Selection& fit() const { return scout_.fit(); }
  bool has_concluded() const { return scout_.shape() != Shape::unchecked; }
  void refit(const Context& context, Effort effort);
  // Asks whether there are groups at all.
  void conclude(const Context& context) { scout_.judge_shape(observations_, context.poll); }
  double thrift(const Context& context, double left) const;
  double usual_queries() const;
  double plan(const Round& round, const Context& context, double budget) const;
  bool stops_early() const { return std::isfinite(sure_) || mistakes_ > 0; }
  bool is_sure_enough(const Memberships& chances, const Context& context) const;
  void open(CellChooser& chooser, Round& round, double left, double planned);
  void survey(CellChooser& chooser, const Round& round, double size);
  double usual_round(double planned, double left) const;
  // What may go to the tasks, of the budget that is `left`.
  double spare_for_tasks(const Round& round, double left) const;
  // What the plan owes to trying tasks, by the end of a round of this `size`.
  double trying_due(double planned, double size, const Cells& cells) const;
  void add_probes(Round& round, double size) const;
  Step choose(Batch& batch, const Context& context, double left);

  Observations observations_;
  Scout scout_;
  Index fewest_groups_;
  Index first_newcomer_;
  double sure_;      // log odds at which an expert is asked no more
  double mistakes_;  // the wrong labels that it may expect, and stop
  double repeats_;
  double most_queries_;
  bool doubts_tasks_;          // may some be columns of a table that hold no answers?
  std::vector<double> units_;  // of each task's answers; empty if they are unknown
  double remembered_ = 0;      // what the answers from before the run would have cost
  // Readings of the driver's account, with that added.
  double spent_ = 0;
  double spent_at_fit_ = 0;
  double spent_at_restart_ = 0;
  double spent_unsplit_ = 0;      // before groups showed, if the pilot did not show them
  double allotted_to_tasks_ = 0;  // of the plan, for trying them
};

MixtureMethod::MixtureMethod(const Problem& problem, const Settings& settings)
    : observations_(problem.experts, settings.by_task("categorical", problem.tasks)),
      scout_(problem),
      fewest_groups_(problem.fewest_groups),
      first_newcomer_(problem.first_newcomer()),
      sure_(std::log(settings.number("confidence") / (1 - settings.number("confidence")))),
      mistakes_(problem.mistakes * problem.experts),
      repeats_(settings.number("repeats")),
      most_queries_(settings.number("most_queries")),
      doubts_tasks_(settings.number("doubts_tasks") != 0) {
  if (!settings.numbers("units").empty()) units_ = settings.by_task("units", problem.tasks);
  scout_.assume_model(observations_);
}

void MixtureMethod::refit(const Context& context, Effort effort) {
  scout_.sort_all(observations_, effort, context.poll);
  if (doubts_tasks_) scout_.review_tasks(observations_, effort, context.poll);
  spent_at_fit_ = spent_;
  if (effort != Effort::refine) spent_at_restart_ = spent_;
}

bool MixtureMethod::is_sure_enough(const Memberships& chances, const Context& context) const {
  if (!chances.any_short_of(sure_)) return true;
  const std::vector<Label> labels = chances.labels();
  // While a group is missing, two may have been taken for one.
  const bool lacks_group =
      size_of(std::set(labels.begin(), labels.end())) < fewest_groups_ &&
      context.queries < kPatientQueries * std::max(chances.experts(), kFewestExperts);
  if (mistakes_ == 0 || lacks_group) return false;
  double wrong = 0;
  for (Index expert = 0; expert < chances.experts(); ++expert) {
    if (observations_.table().rows()[expert].empty()) {
      if (context.queries_by_expert[expert] == 0 && !context.cells.dropped(expert)) return false;
    } else {
      wrong += 1 - chances.chance(expert, chances.likeliest(expert));
    }
  }
  return wrong <= mistakes_;
}

// Prices matter as far as the budget binds, and not the cap on each expert's queries.
double MixtureMethod::thrift(const Context& context, double left) const {
  const double each =
      left /
      std::max(1.0, context.cells.experts() * context.allowance.per_expert() - context.queries);
  for (double power = 0; power < 1 && each > 1; power += kThriftStep) {
    if (context.prices.usual(power) <= each) return power;
  }
  return 1;
}

double MixtureMethod::usual_queries() const {
  return (stops_early() ? kEarlyQueries : kUsualQueries) *
         std::max(fit().chances.experts(), kFewestExperts);
}

// What the run is likely to spend. A vast budget is no reason for a vast pilot, unless rounds are
// few.
double MixtureMethod::plan(const Round& round, const Context& context, double budget) const {
  const double experts = context.cells.experts();
  const double price = round.usual_price();
  const double room = std::min(
      {budget, spent_ + (experts * context.allowance.per_expert() - context.queries) * price,
       context.cells.listed_cost(context.prices) * std::min(repeats_, kMostDraws)});
  const double usual = usual_queries() * price;
  return std::isfinite(context.allowance.rounds())
             ? room
             : std::min(room, std::max(usual, spent_unsplit_ / kPilotShare));
}

// Too few tasks, or noise, may be all that hides the groups.
void MixtureMethod::survey(CellChooser& chooser, const Round& round, double size) {
  const Mixture& mixture = fit().mixture;
  const double lasting =
      repeats_ == 1 || mixture.columns.empty() ? 1 : mixture.columns.front().correlation;
  chooser.try_tasks(std::max(kLeastSurveyTasks, lasting) * size);
  if (lasting < kMostRepeatCorrelation) chooser.deepen(size - round.size());
  if (round.size() > 0) spent_unsplit_ = spent_ + round.size();
}

void MixtureMethod::open(CellChooser& chooser, Round& round, double left, double planned) {
  const Context& context = round.context();
  const Cells& cells = context.cells;
  const Allowance& allowance = context.allowance;
  // If the budget covers every cell that may be read, there is nothing to choose.
  if (allowance.rounds_in_all() == 0 && repeats_ == 1 && !stops_early() &&
      left >= cells.listed_cost(context.prices) && allowance.per_expert() >= cells.tasks())
    return chooser.read_all();
  const bool has_late_newcomers = first_newcomer_ < cells.experts() && allowance.is_renewed();
  ask_opening(scout_, chooser, round, planned, remembered_,
              has_late_newcomers ? std::vector<double>() : units_);
}

double MixtureMethod::usual_round(double planned, double left) const {
  const double usual =
      std::ceil(spent_ > planned ? kLateRoundShare * spent_ : kRoundShare * planned);
  if (first_newcomer_ == fit().chances.experts()) return usual;
  return std::ceil(std::clamp(left / kNewcomerRounds, usual / kNewcomerRounds, usual));
}

// Newcomers come first, so nothing may until each has had its turn. Everyone needs one answer.
double MixtureMethod::spare_for_tasks(const Round& round, double left) const {
  const std::vector<double>& asked = round.context().queries_by_expert;
  if (std::count(asked.begin() + first_newcomer_, asked.end(), 0) > 0) return 0;
  const Index unread = size_of(asked) - size_of(round.table().experts_read());
  return left - round.usual_price() * unread;
}

double MixtureMethod::trying_due(double planned, double size, const Cells& cells) const {
  const double searched = std::max(pilot_share(cells) * planned, spent_unsplit_);
  return kTryingShare * (std::min(spent_ + size, kTryingUntil * planned) - searched) +
         kLateTryingShare * std::max(0.0, spent_ - planned) - allotted_to_tasks_;
}

// Looking for misfits takes what the labels can spare.
void MixtureMethod::add_probes(Round& round, double size) const {
  const Memberships& chances = fit().chances;
  double settled = 0;
  for (Index expert = 0; expert < chances.experts(); ++expert)
    settled += chances.log_odds(expert) > kSettledOdds ? 1 : 0;
  const bool probes_everyone = settled > kNearlyAll * chances.experts();
  const double most =
      (size - round.size()) * (probes_everyone ? kSettledProbingShare : kSuspectsShare);
  probe(round, fit(), probes_everyone ? most : 0, most);
}

Step MixtureMethod::choose(Batch& batch, const Context& context, double left) {
  const Memberships& chances = fit().chances;
  if (is_sure_enough(chances, context)) return kClassifyStep;
  const std::vector<TaskSummary> summaries =
      task_summaries(fit().mixture, observations_.table(), units_);
  const double rounds_left = context.allowance.rounds_left();
  const double pace = context.allowance.rounds_in_all() == 0
                          ? 1
                          : std::max(kLeastPace, 1 / std::max(1.0, rounds_left));
  Caps caps{context.rooms(), observations_.categorical(), repeats_};
  for (double& room : caps.room) room = std::ceil(pace * room);
  Round round(observations_.table(), std::move(caps), context, batch, thrift(context, left));
  CellChooser chooser(round, fit().mixture, summaries, chances);
  const double planned = plan(round, context, spent_ + left);
  open(chooser, round, left, planned);
  if (!batch.empty()) return kSearchStep;

  const double usual = usual_round(planned, left);
  const double share = rounds_left == 1 ? 1 : std::min(kMostRoundShare, kFrontLoad / rounds_left);
  const double size = std::min(left, std::max(usual, std::ceil(share * (planned - spent_))));
  const double spare = spare_for_tasks(round, left);

  const double surveyed = std::max(kSurveyOfRound * size, std::ceil(kSurveyOfSpent * spent_));
  // While much of the budget is left, groups must show before it goes to them.
  if (rounds_left > kLabellingRounds && spare > surveyed &&
      spent_ + std::max(size, surveyed) < kSurveyUntil * (spent_ + left) &&
      !scout_.shows_groups(observations_, context.poll)) {
    survey(chooser, round, surveyed);
    if (!batch.empty()) return kSearchStep;
  }

  const double due = trying_due(planned, size, context.cells);
  // When rounds are few, one must both try tasks and settle experts.
  const bool crowded = size > usual;
  if (rounds_left > 1 && spare > size && due >= (crowded ? 1 : kTryingDue * size)) {
    const double trying = crowded ? std::ceil(std::min(due, kTryingShare * size)) : size;
    chooser.try_tasks(trying);
    allotted_to_tasks_ += trying;
    if (!crowded && !batch.empty()) return kTaskStep;
  }
  add_probes(round, size);
  chooser.settle_experts(size - round.size(), sure_, crowded, first_newcomer_);
  return kClassifyStep;
}

Step MixtureMethod::propose(Batch& batch, const Context& context) {
  spent_ = remembered_ + context.spent();
  const double most_left = (most_queries_ - context.queries) * context.prices.usual();
  const double left = context.budget_left < 1 ? 0 : std::min(context.budget_left, most_left);
  const bool capped = context.allowance.rounds_left() <= 0 || context.queries >= most_queries_;
  const double most_answers = repeats_ * static_cast<double>(context.cells.listed());
  const bool is_last = left == 0 || capped || context.queries >= most_answers;
  const bool grown = spent_ >= kRestartGrowth * spent_at_restart_;
  const Effort usual = grown ? Effort::restart : Effort::refine;
  if (spent_ > spent_at_fit_) refit(context, is_last ? Effort::thorough : usual);
  if (is_last) conclude(context);
  // After an addition, the table may list the newcomers alone.
  const bool has_read_all = first_newcomer_ == context.cells.experts() &&
                            count_cells(observations_.table().rows()) >= most_answers;
  if (capped || has_read_all) return kClassifyStep;
  // With no budget left, a batch that waits shows that the method would go on.
  const auto choose_some = [&] {
    const Step step =
        choose(batch, context, left > 0 ? left : std::ceil(kWaitingRoundShare * spent_));
    // With no prices, the cut is by the number of queries.
    if (left > 0) Prices().cut_to(batch, most_queries_ - context.queries);
    return step;
  };
  const std::pair before(context.random, allotted_to_tasks_);
  Step step = choose_some();
  // A run that had ended, and ends again, stays as it was.
  if (batch.empty() && has_concluded()) std::tie(context.random, allotted_to_tasks_) = before;
  // What is left may be too little for any of the cells that are wanted.
  const auto ends = [&] { return !context.prices.any_fits_in(batch, context.budget_left); };
  if (ends() && !has_concluded()) {
    batch.clear();
    refit(context, Effort::thorough);
    step = choose_some();
  }
  if (ends()) conclude(context);
  return step;
}

void MixtureMethod::absorb(const Batch& batch, const Answers& answers) {
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    if (count > 0) scout_.doubt_shape();
    if (answers[entry].count > 0)
      observations_.add(expert, task, static_cast<double>(answers[entry].count),
                        answers[entry].mean);
  }
}

void MixtureMethod::remember(const Batch& cells, const Answers& answers, const Context& context) {
  observations_ = Observations(context.cells.experts(), observations_.categorical());
  for (std::size_t entry = 0; entry < cells.size(); ++entry)
    observations_.add(cells[entry].expert, cells[entry].task, 1, answers[entry].mean);
  if (context.queries == 0) remembered_ = context.prices.of(cells);
  spent_ = remembered_ + context.spent();
  const bool had_ended = has_concluded();
  scout_.doubt_shape();
  refit(context, had_ended ? Effort::thorough : Effort::restart);
  if (had_ended) conclude(context);
}

Outcome MixtureMethod::outcome() const {
  Outcome outcome = mixture_report(observations_, scout_);
  report(scout_.shape(), outcome);
  outcome.note_check(has_concluded(), true);
  return outcome;
}

void MixtureMethod::persist(const Archive& archive, const Batch& /*pending*/) {
  observations_.persist(archive);
  // The scout's fit is this method's result, so one that was left unread is made anew at once.
  if (!scout_.persist(archive.scope("scout")))
    scout_.sort_all(observations_, Effort::thorough, [] {});
  scout_.assume_model(observations_);
  archive.value("remembered", remembered_, kCounts);
  archive.value("spent_at_fit", spent_at_fit_, kCounts);
  archive.value("spent_at_restart", spent_at_restart_, kCounts);
  archive.value("spent_on_tasks", allotted_to_tasks_, kCounts);
  archive.value("spent_unsplit", spent_unsplit_, kCounts);
}

}  // namespace

std::unique_ptr<Method> make_mixture(const Problem& problem, const Settings& settings) {
  return std::make_unique<MixtureMethod>(problem, settings);
}

}  // namespace banditclust
