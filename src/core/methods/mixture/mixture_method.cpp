#include "core/methods/mixture/mixture_method.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/design/screen.h"
#include "core/methods/mixture/contest.h"
#include "core/methods/mixture/mixture_report.h"
#include "core/model/continuum.h"
#include "core/model/naming.h"

namespace banditclust {
namespace {

// Shares of the planned spending.
constexpr double kPilot = 0.3;
constexpr double kMostPilot = 0.8;
constexpr double kScreen = 0.4;
constexpr double kRound = 0.04;
constexpr double kTryUntil = 0.6;

constexpr double kTrying = 0.4;     // share of the rounds until then that try tasks
constexpr double kLateShare = 0.1;  // past the plan: a round's size, and the share that tries tasks
constexpr double kScreenRounds = 0.45;   // the most that it takes of a cap on rounds
constexpr double kLeastPace = 0.2;       // of what an expert's cap has left, in one round
constexpr double kRestartGrowth = 1.15;  // of the cells read, between fits from a fresh start
constexpr double kFirstRepeats = 40;     // in the pilot, which show what repeats are worth
constexpr double kUsualRepeats = 100;    // the most that a plan counts on
constexpr double kFrontLoad = 1.5;       // a round over an even share, when rounds are few
constexpr double kSurveyGrowth = 0.25;   // of the queries, in each round until groups show

// The gain over one group that the fitted ones need: to pass the check, and to end the survey.
constexpr double kShown = 3;
constexpr double kShownIfClear = -4;
constexpr double kFaint = -8;
constexpr double kEarly = 0.28;  // of the budget

// A sparse table needs more cells before its structure shows.
double pilot_share(const Cells& cells) {
  const double density = static_cast<double>(cells.listed()) / cells.experts() / cells.tasks();
  return std::min(kMostPilot, kPilot / std::sqrt(density));
}

bool any_short_of(const Memberships& chances, double log_odds) {
  for (Index expert = 0; expert < chances.experts(); ++expert) {
    if (chances.clarity(expert) < log_odds) return true;
  }
  return false;
}

}  // namespace

MixtureMethod::MixtureMethod(const Problem& problem, const Settings& settings)
    : readings_(problem.experts, settings.by_task("categorical", problem.tasks)),
      fits_(problem.experts, std::max(2, problem.fewest_groups)),
      fewest_groups_(problem.fewest_groups),
      most_groups_(problem.most_groups),
      first_newcomer_(problem.first_newcomer()),
      examples_(problem.examples),
      sure_(std::log(settings.number("confidence") / (1 - settings.number("confidence")))),
      mistakes_(problem.mistakes * problem.experts),
      caps_{settings.number("rounds"), settings.number("per_expert"), settings.number("repeats"),
            readings_.categorical()},
      most_queries_(settings.number("most_queries")),
      asked_(problem.experts) {
  if (!settings.numbers("units").empty()) units_ = settings.by_task("units", problem.tasks);
}

void MixtureMethod::refit(const Context& context, Effort effort) {
  const Standardised scores = weighed();
  bool refined = false;
  if (effort == Effort::refine) {
    Mixture mixture(scores, fits_.leader().with_abilities(false));
    mixture.converge(context.poll);
    refined = splits(mixture.memberships());
    if (refined && fits_.leader().has_abilities()) mixture = mixture.with_abilities(context.poll);
    if (refined) fits_ = {{{mixture.memberships(), 1}}, fits_.tried()};
  }
  if (!refined) {
    fits_ = hold_contest(scores, fits_, fewest_groups_, most_groups_, effort == Effort::thorough,
                         context);
  }
  spent_at_fit_ = spent_;
  if (effort != Effort::refine) spent_at_restart_ = spent_;
}

// Asks whether there are groups at all.
void MixtureMethod::conclude(const Context& context) {
  if (shape_ != Shape::unchecked) return;
  const Standardised scores = weighed();
  Stream random = context.random;
  // A few experts with a plain split cannot pay for a second class.
  constexpr double kClear = 1;
  const double needed = any_short_of(fits_.leader(), kClear) ? kShown : kShownIfClear;
  const bool claims_groups = !fits_.finds_one_group();
  if (claims_groups && gain_over_one_group(scores, fits_.leader(), context.poll).net < needed) {
    shape_ = Shape::one_group;
  } else if (claims_groups && !shows_gap(scores, fits_.leader(), random, context.poll)) {
    shape_ = Shape::continuum;
  } else {
    shape_ = Shape::groups;
  }
}

bool MixtureMethod::is_sure_enough(const Memberships& chances, const Cells& cells) const {
  if (!any_short_of(chances, sure_)) return true;
  if (mistakes_ == 0) return false;
  const Memberships named = with_names(chances, examples_);
  double wrong = 0;
  for (Index expert = 0; expert < chances.experts(); ++expert) {
    if (readings_.table().rows()[expert].empty()) {
      if (asked_[expert] == 0 && !cells.dropped(expert)) return false;
    } else {
      wrong += 1 - named.chance(expert, named.likeliest(expert));
    }
  }
  return wrong <= mistakes_;
}

// Prices matter as far as the budget binds, and not the cap on each expert's queries.
double MixtureMethod::thrift(const Context& context, double left) const {
  constexpr int kSteps = 8;
  const double each = left / std::max(1.0, context.cells.experts() * caps_.per_expert - queries());
  for (int step = 0; step < kSteps && each > 1; ++step) {
    if (context.prices.usual(1.0 * step / kSteps) <= each) return 1.0 * step / kSteps;
  }
  return 1;
}

// What the run is likely to spend. A vast budget is no reason for a vast pilot, unless rounds are
// few.
double MixtureMethod::plan(const Round& round, const Context& context, double budget) const {
  const double experts = context.cells.experts();
  const double price = round.usual_price();
  const double room = std::min(
      {budget, spent_ + (experts * caps_.per_expert - queries()) * price,
       context.cells.listed_cost(context.prices) * std::min(caps_.repeats, kUsualRepeats)});
  const double usual = (stops_early() ? 10 : 60) * std::max(experts, 50.0) * price;
  return std::isfinite(caps_.rounds) ? room
                                     : std::min(room, std::max(usual, spent_unsplit_ / kPilot));
}

void MixtureMethod::pilot(CellChooser& chooser, const Round& round, double planned) const {
  // It leaves a cell for each of the other experts, if the budget has one.
  const bool only = caps_.rounds == 1;
  const double size =
      only ? planned
           : std::max(1.0, std::min(pilot_share(round.cells()) * planned,
                                    planned - round.cells().experts() * round.usual_price()));
  chooser.pilot(size, std::max(1.0, caps_.per_expert / 3), only);
  const bool few_cells = round.size() < 0.8 * size;
  chooser.deepen(few_cells || only ? size - round.size()
                                   : std::min(kFirstRepeats * round.usual_price(), 0.03 * size));
}

// Too few tasks, or noise, may be all that hides the groups.
void MixtureMethod::survey(CellChooser& chooser, const Round& round, const MixtureFit& fit,
                           double size) {
  const double lasting = caps_.repeats == 1
                             ? 1
                             : std::accumulate(fit.scales.begin(), fit.scales.end(), 0.0,
                                               [](double sum, const Scale& scale) {
                                                 return sum + scale.correlation;
                                               }) /
                                   size_of(fit.scales);
  chooser.try_tasks(std::max(0.5, lasting) * size);
  if (lasting < 0.5) chooser.deepen(size - round.size());
  if (round.size() > 0) spent_unsplit_ = spent_ + round.size();
}

void MixtureMethod::open(CellChooser& chooser, Round& round, double left, double planned,
                         const Context& context) const {
  const Cells& cells = round.cells();
  const double price = round.usual_price();
  // If the budget covers every cell that may be read, there is nothing to choose.
  if (rounds_ == 0 && caps_.repeats == 1 && !stops_early() &&
      left >= cells.listed_cost(context.prices) && caps_.per_expert >= cells.tasks()) {
    chooser.read_all();
    return;
  }
  // A history may stand in for these rounds.
  if (remembered_ >= 0.5 * pilot_share(cells) * planned) return;
  const bool screens = !units_.empty() && !std::isfinite(caps_.per_expert) && rounds_before_ == 0;
  const Screen screen(cells, std::min(kScreen * planned / price, planned / price - cells.experts()),
                      screens ? std::floor(kScreenRounds * caps_.rounds) : 0);
  if (rounds_ < screen.stages()) {
    screen.ask(round, rounds_, units_, context.random);
    if (rounds_ + 1 == screen.stages())
      chooser.deepen(std::min(kFirstRepeats * price, 0.01 * planned));
  } else if (rounds_ == 0) {
    pilot(chooser, round, planned - spent_);
  }
}

Step MixtureMethod::choose(Batch& batch, const Context& context, double left) {
  const Memberships chances = average(fits_.fits());
  if (is_sure_enough(chances, context.cells)) return kClassifyStep;
  const Standardised scores = weighed();
  MixtureFit fit(scores, {scores, fits_.leader()});
  if (!units_.empty()) discount_flat_tasks(fit.tasks, readings_.table(), units_);
  const double rounds_left = this->rounds_left();
  // An expert's later queries are better chosen, so its cap is not used up early.
  const double pace = rounds_ == 0 ? 1 : std::max(kLeastPace, 1 / std::max(1.0, rounds_left));
  Round round(readings_.table(), caps_, asked_, pace, thrift(context, left), context, batch);
  CellChooser chooser(round, fit, chances, context.random);
  const double planned = plan(round, context, spent_ + left);
  open(chooser, round, left, planned, context);
  if (!batch.empty()) return kSearchStep;

  const double usual = std::ceil(spent_ > planned ? kLateShare * spent_ : kRound * planned);
  const double share = rounds_left == 1 ? 1 : std::min(0.7, kFrontLoad / rounds_left);
  const double size = std::min(left, std::max(usual, std::ceil(share * (planned - spent_))));
  const Rows& rows = readings_.table().rows();
  const double spare =
      left - round.usual_price() *
                 static_cast<double>(std::count_if(rows.begin(), rows.end(),
                                                   [](const Row& row) { return row.empty(); }));

  const double surveyed = std::max(0.7 * size, std::ceil(kSurveyGrowth * spent_));
  // While most of the budget is left, groups must show before it goes to them.
  const double wanted_gain = spent_ < kEarly * (spent_ + left) ? 0 : kFaint;
  if (rounds_left > 2 && spare > surveyed && spent_ + surveyed < kTryUntil * (spent_ + left) &&
      gain_over_one_group(scores, fits_.leader(), context.poll).seeming < wanted_gain) {
    survey(chooser, round, fit, surveyed);
    if (!batch.empty()) return kSearchStep;
  }

  const double searched = std::max(pilot_share(context.cells) * planned, spent_unsplit_);
  const double due = kTrying * (std::min(spent_ + size, kTryUntil * planned) - searched) +
                     kLateShare * std::max(0.0, spent_ - planned) - allotted_to_tasks_;
  // When rounds are few, one must both try tasks and settle experts.
  const bool crowded = size > usual;
  if (rounds_left > 1 && spare > size && due >= (crowded ? 1 : 0.5 * size)) {
    const double trying = crowded ? std::ceil(std::min(due, kTrying * size)) : size;
    chooser.try_tasks(trying);
    allotted_to_tasks_ += trying;
    if (!crowded && !batch.empty()) return kTaskStep;
  }
  chooser.settle_experts(size - round.size(), sure_, crowded, first_newcomer_);
  return kClassifyStep;
}

Step MixtureMethod::propose(Batch& batch, const Context& context) {
  spent_ = remembered_ + context.spent();
  const double most_left = (most_queries_ - queries()) * context.prices.usual();
  const double left = context.budget_left < 1 ? 0 : std::min(context.budget_left, most_left);
  const bool capped = rounds_left() <= 0 || queries() >= most_queries_;
  const bool grown = spent_ >= kRestartGrowth * spent_at_restart_;
  const Effort usual = grown ? Effort::restart : Effort::refine;
  if (spent_ > spent_at_fit_) refit(context, left == 0 || capped ? Effort::thorough : usual);
  if (left == 0 || capped) conclude(context);
  if (capped) return kClassifyStep;
  // With no budget left, a batch that waits shows that the method would go on.
  const auto choose_some = [&] {
    const Step step = choose(batch, context, left > 0 ? left : std::ceil(kRound * spent_));
    if (left > 0) Prices().cut_to(batch, most_queries_ - queries());
    return step;
  };
  const Stream before = context.random;
  Step step = choose_some();
  // A run that had ended, and ends again, stays as it was.
  if (batch.empty() && shape_ != Shape::unchecked) context.random = before;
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
  bool any = false;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    any = any || count > 0;
    asked_[expert] += static_cast<double>(count);
    if (answers[entry].count > 0)
      readings_.add(expert, task, static_cast<double>(answers[entry].count), answers[entry].mean);
  }
  if (!any) return;
  ++rounds_;
  shape_ = Shape::unchecked;
}

void MixtureMethod::remember(const Batch& cells, const Answers& answers, const Context& context) {
  readings_ = Readings(size_of(asked_), readings_.categorical());
  for (std::size_t entry = 0; entry < cells.size(); ++entry)
    readings_.add(cells[entry].expert, cells[entry].task, 1, answers[entry].mean);
  if (rounds_ == 0) remembered_ = context.prices.of(cells);
  spent_ = remembered_ + context.spent();
  const bool had_ended = std::exchange(shape_, Shape::unchecked) != Shape::unchecked;
  refit(context, had_ended ? Effort::thorough : Effort::restart);
  if (had_ended) conclude(context);
}

bool MixtureMethod::admits_control(Index expert, const Batch& pending) {
  double asked = asked_[expert];
  for (const Request& request : pending)
    asked += request.expert == expert ? static_cast<double>(request.count) : 0;
  // A control's answer goes unused, so its cell could come to pass the cap on repeats.
  if (asked >= caps_.per_expert || std::isfinite(caps_.repeats)) return false;
  ++asked_[expert];
  return true;
}

Outcome MixtureMethod::outcome() const {
  Outcome outcome = mixture_report(readings_, weighed(), fits_, examples_, first_newcomer_);
  outcome.tables["rounds"].numbers["left"] = {rounds_left()};
  outcome.tables["shape"].numbers = {{"one_group", {shape_ == Shape::one_group ? 1.0 : 0.0}},
                                     {"continuum", {shape_ == Shape::continuum ? 1.0 : 0.0}}};
  const double checked = shape_ != Shape::unchecked ? 1 : 0;
  outcome.tables["check"].numbers = {{"begun", {checked}}, {"whole", {checked}}, {"wanted", {0}}};
  return outcome;
}

void MixtureMethod::persist(const Archive& archive, const Batch& /*pending*/) {
  readings_.persist(archive);
  fits_.persist(archive.scope("fit"),
                {std::max<double>(2, fewest_groups_), static_cast<double>(most_groups_)});
  archive.fixed("asked", archive.by_expert(asked_), kCounts);
  archive.value("rounds", rounds_, kCounts);
  archive.value("rounds_before", rounds_before_, {0, rounds_});
  if (archive.by_expert(asked_).size() < asked_.size()) rounds_before_ = rounds_;
  archive.value("remembered", remembered_, kCounts);
  archive.value("spent_at_fit", spent_at_fit_, kCounts);
  archive.value("spent_at_restart", spent_at_restart_, kCounts);
  archive.value("spent_on_tasks", allotted_to_tasks_, kCounts);
  archive.value("spent_unsplit", spent_unsplit_, kCounts);
  archive.value("shape", shape_, {0, static_cast<int>(Shape::continuum)});
}

std::unique_ptr<Method> make_mixture(const Problem& problem, const Settings& settings) {
  return std::make_unique<MixtureMethod>(problem, settings);
}

}  // namespace banditclust
