// A pilot block, then rounds that refit the mixture, try tasks on a panel, and give the least
// certain experts the tasks or the repeats that would tell most. No guarantee.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "core/design/cell_chooser.h"
#include "core/design/probes.h"
#include "core/design/screen.h"
#include "core/methods/method.h"
#include "core/methods/mixture/mixture_report.h"
#include "core/model/observations.h"
#include "core/model/shape.h"

namespace banditclust {
namespace {

// The plan is what the run is likely to spend. The shares below are of that, unless they say
// otherwise.

// With no cap on rounds, the plan has so many queries for each expert, or so many if the run may
// stop early, and counts at least so many experts.
constexpr double kUsualQueries = 60;
constexpr double kEarlyQueries = 10;
constexpr Index kFewestExperts = 50;
// It counts on at most so many draws of a cell, so that a vast budget makes no vast first round.
constexpr double kMostDraws = 100;
// The weight of prices in a choice is sought in steps of this size, from 0 to 1.
constexpr double kThriftStep = 0.125;

// The pilot takes this share, or up to that share on a sparse table.
constexpr double kPilotShare = 0.3;
constexpr double kMostPilotShare = 0.85;
// It takes at most one in so many of the queries that an expert's cap allows.
constexpr double kPilotCapParts = 3;
// If its block fills less than this share of it, the table is small, and repeats take the rest.
constexpr double kFullPilot = 0.8;
// Otherwise so many repeats show how much of the variance is noise. They take at most this share
// of the pilot or, after a screen, that share of the plan.
constexpr double kNoiseRepeats = 30;
constexpr double kPilotRepeatsShare = 0.04;
constexpr double kScreenRepeatsShare = 0.01;
// A history that is worth this share of the pilot stands in for it.
constexpr double kStandingIn = 0.5;
// A screen takes this share, and its last stage is a block of that share of the screen.
constexpr double kScreenShare = 0.4;
constexpr double kLastBlockShare = 0.6;
// It is worth its rounds only if it narrows the tasks by this factor, and the table has that share
// of its cells.
constexpr double kLeastNarrowing = 2;
constexpr double kLeastScreenedDensity = 0.5;

// While no groups show, a survey takes this share of a round, or that share of all spent so far,
// whichever is more.
constexpr double kSurveyOfRound = 0.7;
constexpr double kSurveyOfSpent = 0.3;
// Surveys end at this share of the whole budget, so that the labels get the rest.
constexpr double kSurveyUntil = 0.6;
// They also leave so many rounds for the labels.
constexpr double kLabellingRounds = 2;
// A repeat is worth asking only if its correlation with the first answer is below this.
constexpr double kMostRepeatCorrelation = 0.5;
// New tasks take at least this share of a survey.
constexpr double kLeastSurveyTasks = 0.5;

// A usual round takes this share. Past the plan, it takes that share of all spent so far.
constexpr double kRoundShare = 0.04;
constexpr double kLateRoundShare = 0.1;
// When rounds are few, one takes so many times an even share of the rest, and at most that share.
constexpr double kFrontLoad = 1.5;
constexpr double kMostRoundShare = 0.7;
// A small addition for newcomers must still make so many rounds, to follow up on a suspect.
constexpr double kNewcomerRounds = 4;
// An expert's later queries are better chosen, so a round takes only an even share of what its cap
// has left, or this share if that is more.
constexpr double kLeastPace = 0.3;

// After the pilot, trying tasks takes this share of what is spent.
constexpr double kTryingShare = 0.4;
// It pauses once this share of the plan is spent.
constexpr double kTryingUntil = 0.6;
// It takes this share of what is spent past the plan.
constexpr double kLateTryingShare = 0.1;
// Once this share of the experts is settled, probing everyone for misfits may take that share of a
// round.
constexpr double kNearlyAll = 0.95;
constexpr double kSettledProbingShare = 0.5;
// Until then only the suspects are probed, with this share of a round.
constexpr double kSuspectsShare = 0.04;
// Fresh starts compete with the running fit whenever the cells read have grown by this factor.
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
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  Data data() const { return observations_.data(fit_.chances, most_groups_); }
  void refit(const Context& context, Effort effort);
  void conclude(const Context& context);
  double thrift(const Context& context, double left) const;
  double usual_queries() const;
  double plan(const Round& round, const Context& context, double budget) const;
  bool stops_early() const { return std::isfinite(sure_) || mistakes_ > 0; }
  bool is_sure_enough(const Memberships& chances, const Context& context) const;
  // Fills the first rounds, which need no fit.
  void open(CellChooser& chooser, Round& round, double left, double planned,
            const Context& context);
  void screen(CellChooser& chooser, Round& round, double planned, const Allowance& allowance);
  void survey(CellChooser& chooser, const Round& round, double size);
  Step choose(Batch& batch, const Context& context, double left);

  Observations observations_;
  Selection fit_;
  Index fewest_groups_;
  Index most_groups_;
  Index first_newcomer_;
  double sure_;      // log odds at which an expert is asked no more
  double mistakes_;  // the wrong labels that it may expect, and stop
  Screen screen_;
  double repeats_;
  double most_queries_;
  std::vector<double> units_;  // of each task's answers; empty if they are unknown
  double remembered_ = 0;      // what the answers from before the run would have cost
  // Readings of the driver's account, with that added.
  double spent_ = 0;
  double spent_at_fit_ = 0;
  double spent_at_restart_ = 0;
  double spent_unsplit_ = 0;      // before groups showed, if the pilot did not show them
  double allotted_to_tasks_ = 0;  // of the plan, for trying them
  Shape shape_ = Shape::unchecked;
};

// A sparse table needs more cells before its structure shows.
double pilot_share(const Cells& cells) {
  const double density = static_cast<double>(cells.listed()) / cells.experts() / cells.tasks();
  return std::min(kMostPilotShare, kPilotShare / std::sqrt(density));
}

MixtureMethod::MixtureMethod(const Problem& problem, const Settings& settings)
    : observations_(problem.experts, settings.by_task("categorical", problem.tasks)),
      fit_(problem.experts, std::max(2, problem.fewest_groups)),
      fewest_groups_(problem.fewest_groups),
      most_groups_(problem.most_groups),
      first_newcomer_(problem.first_newcomer()),
      sure_(std::log(settings.number("confidence") / (1 - settings.number("confidence")))),
      mistakes_(problem.mistakes * problem.experts),
      repeats_(settings.number("repeats")),
      most_queries_(settings.number("most_queries")) {
  if (!settings.numbers("units").empty()) units_ = settings.by_task("units", problem.tasks);
  fit_.assume(data(), fit_.chances, [] {});
}

void MixtureMethod::refit(const Context& context, Effort effort) {
  fit_.update_without_fringe(data(), fewest_groups_, most_groups_, effort, context.examples,
                             context.poll);
  spent_at_fit_ = spent_;
  if (effort != Effort::refine) spent_at_restart_ = spent_;
}

// Asks whether there are groups at all.
void MixtureMethod::conclude(const Context& context) {
  if (shape_ == Shape::unchecked) shape_ = shape_of(data(), fit_, context.poll);
}

bool MixtureMethod::is_sure_enough(const Memberships& chances, const Context& context) const {
  if (!chances.any_short_of(sure_)) return true;
  const std::vector<Label> labels = chances.labels();
  // While a group is missing, two may have been taken for one.
  const bool lacks_group = size_of(std::set(labels.begin(), labels.end())) < fewest_groups_ &&
                           context.queries < usual_queries();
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
         std::max(fit_.chances.experts(), kFewestExperts);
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

void pilot(CellChooser& chooser, const Round& round, double planned, const Allowance& allowance) {
  // It leaves a cell for each of the other experts, if the budget has one.
  const bool only = allowance.rounds() == 1;
  const double size =
      only ? planned
           : std::max(1.0, std::min(pilot_share(round.cells()) * planned,
                                    planned - round.cells().experts() * round.usual_price()));
  chooser.pilot(size, std::max(1.0, allowance.per_expert() / kPilotCapParts), only);
  const bool few_cells = round.size() < kFullPilot * size;
  chooser.deepen(few_cells || only
                     ? size - round.size()
                     : std::min(kNoiseRepeats * round.usual_price(), kPilotRepeatsShare * size));
}

// Too few tasks, or noise, may be all that hides the groups.
void MixtureMethod::survey(CellChooser& chooser, const Round& round, double size) {
  const Mixture& mixture = fit_.mixture;
  const double lasting =
      repeats_ == 1 || mixture.columns.empty() ? 1 : mixture.columns.front().correlation;
  chooser.try_tasks(std::max(kLeastSurveyTasks, lasting) * size);
  if (lasting < kMostRepeatCorrelation) chooser.deepen(size - round.size());
  if (round.size() > 0) spent_unsplit_ = spent_ + round.size();
}

// Keeps the tasks whose answers vary most, if they are far more than a pilot can take.
void MixtureMethod::screen(CellChooser& chooser, Round& round, double planned,
                           const Allowance& allowance) {
  const Cells& cells = round.cells();
  const double stage = allowance.rounds_in_all();
  const double price = round.usual_price();
  const double queries =
      std::min(kScreenShare * planned / price, planned / price - cells.experts());
  const double block = kLastBlockShare * queries;
  const double last = std::ceil(std::max(kBlockAspect * std::sqrt(block), block / cells.experts()));
  const double widest = std::min<double>(cells.tasks(), queries / 2 / kFirstCells);
  if (!(widest >= kLeastNarrowing * last) ||
      static_cast<double>(cells.listed()) < kLeastScreenedDensity * cells.experts() * cells.tasks())
    return;
  const double stages =
      std::min(std::floor(allowance.rounds() / 2), std::ceil(1 + std::log(widest / last)));
  if (stages < 2 || stage >= stages) return;
  const double panel = std::ceil(block / last);
  const double first = std::min(widest, std::floor(queries / stages / kFirstCells));
  std::vector<Index> tasks = round.best_tasks_first(relative_variances(round.table(), units_));
  tasks.resize(
      static_cast<std::size_t>(screen_.next({first, panel}, {last, panel}, stages - stage).tasks));
  screen_.ask(round, tasks, panel, price * queries / stages, 1);
  if (stage + 1 == stages)
    chooser.deepen(std::min(kNoiseRepeats * price, kScreenRepeatsShare * planned));
}

void MixtureMethod::open(CellChooser& chooser, Round& round, double left, double planned,
                         const Context& context) {
  const Cells& cells = round.cells();
  const Allowance& allowance = context.allowance;
  const bool is_first = allowance.rounds_in_all() == 0;
  // If the budget covers every cell that may be read, there is nothing to choose.
  if (is_first && repeats_ == 1 && !stops_early() && left >= cells.listed_cost(context.prices) &&
      allowance.per_expert() >= cells.tasks())
    return chooser.read_all();
  if (remembered_ >= kStandingIn * pilot_share(cells) * planned) return;
  const bool has_late_newcomers = first_newcomer_ < cells.experts() && allowance.is_renewed();
  if (!units_.empty() && !std::isfinite(allowance.per_expert()) && !has_late_newcomers)
    screen(chooser, round, planned, allowance);
  if (is_first && round.size() == 0) pilot(chooser, round, planned - spent_, allowance);
}

Step MixtureMethod::choose(Batch& batch, const Context& context, double left) {
  const Memberships& chances = fit_.chances;
  if (is_sure_enough(chances, context)) return kClassifyStep;
  const std::vector<TaskSummary> summaries =
      task_summaries(fit_.mixture, observations_.table(), units_);
  const double rounds_left = context.allowance.rounds_left();
  const double pace = context.allowance.rounds_in_all() == 0
                          ? 1
                          : std::max(kLeastPace, 1 / std::max(1.0, rounds_left));
  Caps caps{context.rooms(), observations_.categorical(), repeats_};
  for (double& room : caps.room) room = std::ceil(pace * room);
  Round round(observations_.table(), std::move(caps), context, batch, thrift(context, left));
  CellChooser chooser(round, fit_.mixture, summaries, chances);
  const double planned = plan(round, context, spent_ + left);
  open(chooser, round, left, planned, context);
  if (!batch.empty()) return kSearchStep;

  double usual = std::ceil(spent_ > planned ? kLateRoundShare * spent_ : kRoundShare * planned);
  if (first_newcomer_ < chances.experts())
    usual = std::ceil(std::clamp(left / kNewcomerRounds, usual / kNewcomerRounds, usual));
  const double share = rounds_left == 1 ? 1 : std::min(kMostRoundShare, kFrontLoad / rounds_left);
  const double size = std::min(left, std::max(usual, std::ceil(share * (planned - spent_))));
  const Rows& rows = observations_.table().rows();
  const auto unread =
      std::count_if(rows.begin(), rows.end(), [](const Row& row) { return row.empty(); });
  // What may go to the tasks. Newcomers come first, so nothing does until each has had its turn.
  const std::vector<double>& asked = context.queries_by_expert;
  const bool have_waited = std::count(asked.begin() + first_newcomer_, asked.end(), 0) > 0;
  const double spare = have_waited ? 0 : left - round.usual_price() * static_cast<double>(unread);

  const double surveyed = std::max(kSurveyOfRound * size, std::ceil(kSurveyOfSpent * spent_));
  // While much of the budget is left, groups must show before it goes to them.
  if (rounds_left > kLabellingRounds && spare > surveyed &&
      spent_ + surveyed < kSurveyUntil * (spent_ + left) &&
      !beats_one_group(data(), fit_, kClearOdds, context.poll)) {
    survey(chooser, round, surveyed);
    if (!batch.empty()) return kSearchStep;
  }

  const double searched = std::max(pilot_share(context.cells) * planned, spent_unsplit_);
  const double due = kTryingShare * (std::min(spent_ + size, kTryingUntil * planned) - searched) +
                     kLateTryingShare * std::max(0.0, spent_ - planned) - allotted_to_tasks_;
  // When rounds are few, one must both try tasks and settle experts.
  const bool crowded = size > usual;
  if (rounds_left > 1 && spare > size && due >= (crowded ? 1 : 0.5 * size)) {
    const double trying = crowded ? std::ceil(std::min(due, kTryingShare * size)) : size;
    chooser.try_tasks(trying);
    allotted_to_tasks_ += trying;
    if (!crowded && !batch.empty()) return kTaskStep;
  }
  // Looking for misfits takes what the labels can spare.
  double sure = 0;
  for (Index expert = 0; expert < chances.experts(); ++expert)
    sure += chances.log_odds(expert) > kSettledOdds ? 1 : 0;
  const double probing =
      (size - round.size()) *
      (sure > kNearlyAll * chances.experts() ? kSettledProbingShare : kSuspectsShare);
  probe(observations_.table(), fit_, probing > kSuspectsShare * size ? probing : 0, probing,
        context, [&](Index expert, Index task, double draws) {
          return round.top_up(expert, task,
                              summaries[task].correlation < kMostRepeatCorrelation ? draws : 0);
        });
  chooser.settle_experts(size - round.size(), sure_, crowded, first_newcomer_);
  return kClassifyStep;
}

Step MixtureMethod::propose(Batch& batch, const Context& context) {
  spent_ = remembered_ + context.spent();
  const double most_left = (most_queries_ - context.queries) * context.prices.usual();
  const double left = context.budget_left < 1 ? 0 : std::min(context.budget_left, most_left);
  const bool capped = context.allowance.rounds_left() <= 0 || context.queries >= most_queries_;
  const bool is_last = left == 0 || capped ||
                       context.queries >= repeats_ * static_cast<double>(context.cells.listed());
  const bool grown = spent_ >= kRestartGrowth * spent_at_restart_;
  const Effort usual = grown ? Effort::restart : Effort::refine;
  if (spent_ > spent_at_fit_) refit(context, is_last ? Effort::thorough : usual);
  if (is_last) conclude(context);
  if (capped) return kClassifyStep;
  // With no budget left, a batch that waits shows that the method would go on.
  const auto choose_some = [&] {
    const Step step = choose(batch, context, left > 0 ? left : std::ceil(kRoundShare * spent_));
    if (left > 0) Prices().cut_to(batch, most_queries_ - context.queries);
    return step;
  };
  const std::pair before(context.random, allotted_to_tasks_);
  Step step = choose_some();
  // A run that had ended, and ends again, stays as it was.
  if (batch.empty() && shape_ != Shape::unchecked)
    std::tie(context.random, allotted_to_tasks_) = before;
  // What is left may be too little for any of the cells that are wanted.
  const auto ends = [&] { return !context.prices.any_fits_in(batch, context.budget_left); };
  if (ends() && shape_ == Shape::unchecked) {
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
    if (count > 0) shape_ = Shape::unchecked;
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
  const bool had_ended = std::exchange(shape_, Shape::unchecked) != Shape::unchecked;
  refit(context, had_ended ? Effort::thorough : Effort::restart);
  if (had_ended) conclude(context);
}

Outcome MixtureMethod::outcome() const {
  Outcome outcome = mixture_report(observations_, fit_);
  report(shape_, outcome);
  outcome.note_check(shape_ != Shape::unchecked, true);
  return outcome;
}

void MixtureMethod::persist(const Archive& archive, const Batch& /*pending*/) {
  observations_.persist(archive);
  fit_.persist(archive.scope("fit"),
               {std::max<double>(2, fewest_groups_), static_cast<double>(most_groups_)},
               observations_.table().tasks());
  if (archive.lacks("fit.model.share")) fit_.assume(data(), fit_.chances, [] {});
  screen_.persist(archive.scope("screen"), fit_.chances.experts(), observations_.table().tasks());
  archive.value("remembered", remembered_, kCounts);
  archive.value("spent_at_fit", spent_at_fit_, kCounts);
  archive.value("spent_at_restart", spent_at_restart_, kCounts);
  archive.value("spent_on_tasks", allotted_to_tasks_, kCounts);
  archive.value("spent_unsplit", spent_unsplit_, kCounts);
  archive.value("shape", shape_, {0, static_cast<int>(Shape::continuum)});
}

}  // namespace

std::unique_ptr<Method> make_mixture(const Problem& problem, const Settings& settings) {
  return std::make_unique<MixtureMethod>(problem, settings);
}

}  // namespace banditclust
