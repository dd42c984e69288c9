#include "core/methods/sequential/sequential.h"

#include <algorithm>
#include <numeric>

#include "core/methods/checks/checked.h"

namespace banditclust {
namespace {

// `size` of the `experts`: a fair sample of a list sorted by group, and in memory order.
std::vector<Index> evenly_spaced(const std::vector<Index>& experts, std::size_t size,
                                 Stream& random) {
  std::vector<Index> chosen(size);
  const auto offset = random.below(experts.size());
  for (std::size_t place = 0; place < size; ++place)
    chosen[place] = experts[(place * experts.size() + offset) / size];
  return chosen;
}

}  // namespace

std::unique_ptr<Method> make_sequential(const Problem& problem, const Settings& settings) {
  const bool by_search = settings.flag("verify_by_search") && problem.additions.empty();
  return with_check(std::make_unique<Sequential>(problem, Tuning(settings.number("haste"))),
                    problem, {settings.number("verify"), by_search});
}

Sequential::Sequential(const Problem& problem, const Tuning& tuning)
    : problem_(problem),
      tuning_(tuning),
      table_(problem, tuning),
      group_search_(problem, tuning),
      wave_(problem, tuning),
      roster_(problem) {
  if (!problem.known || !problem.known->has_all_groups) return;
  phase_ = Phase::trials;
  better_tasks_.reset(2 * roster_.labelled() < problem.experts, table_);
}

Step Sequential::propose(Batch& batch, const Context& context) {
  if (phase_ == Phase::group_search) {
    group_search_.propose(
        batch, table_, problem_.most_groups, [&] { return search_allowance(context); }, context);
    if (!batch.empty() || table_.groups() < problem_.fewest_groups) return kSearchStep;
    end_search();
  }
  while (batch.empty() && (run_wave(batch, context) || prepare_wave(batch, context) ||
                           rescue(batch, context) || enrol_newcomers(context.cells))) {
  }
  return phase_ == Phase::trials ? kClassifyStep : kTaskStep;
}

void Sequential::absorb(const Batch& batch, const Answers& answers) {
  switch (phase_) {
    case Phase::group_search:
      group_search_.absorb(batch, answers, table_);
      break;
    case Phase::task_search:
      better_tasks_.absorb(answers);
      break;
    case Phase::availability_check:
      roster_.absorb_availability_check(batch, answers);
      break;
    case Phase::trials:
      wave_.absorb(batch, answers, table_);
      table_.absorb(batch, answers);
      break;
  }
}

// The proof gives no further trial to those who were enrolled before the latest newcomers.
bool Sequential::take_up_undecided() {
  if (phase_ == Phase::group_search) return false;
  const Index first = problem_.additions.empty() ? 0 : problem_.additions.back().first;
  bool any = false;
  for (Index expert = first; expert < roster_.size(); ++expert) {
    if (std::isfinite(table_.limits().error_budget().expert_threshold(expert)))
      any = roster_.recall(expert) || any;
  }
  rescue_until_ = 0;
  pairs_given_up_ = 0;
  return any;
}

double Sequential::search_allowance(const Context& context) const {
  if (table_.groups() < problem_.fewest_groups) return HUGE_VAL;
  const double in_vain = group_search_.spent_in_vain(context);
  const double so_far = context.spent() - in_vain;
  // The projection is costly, and is needed only once the search has passed its first part.
  if (in_vain < tuning_.further_share * so_far) return HUGE_VAL;
  std::vector<double> sizes = expected_sizes(problem_.experts);
  const double run = so_far + projected_cost(table_, sizes);
  // Wide gaps make a run cheap, and say little of how hard the next group is to find.
  const double usual =
      std::clamp(tuning_.further_draws * problem_.tasks * context.prices.usual() / table_.groups(),
                 tuning_.further_share * run, 4 * run);
  // A group that is much larger than any other is the likelier to be two.
  std::partial_sort(sizes.begin(), sizes.begin() + 2, sizes.end(), std::greater<>());
  return usual *
         std::clamp(sizes[0] / sizes[1] / tuning_.usual_imbalance, 1.0, tuning_.most_suspicion);
}

// So far the table holds the representatives' own draws, which are their evidence.
void Sequential::end_search() {
  phase_ = Phase::trials;
  for (Label group = 0; group < table_.groups(); ++group) {
    Index most = 0;
    for (Index column = 1; column < table_.width(); ++column) {
      if (table_.effective_draws(group, column) > table_.effective_draws(group, most))
        most = column;
    }
    const Index expert = table_.limits().representative(group);
    const Tally& draws = table_.seen(group, most);
    roster_[expert] = {draws.count, draws.mean, table_.task(most), group};
    roster_.settle(expert, Roster::Standing::labelled);
  }
}

std::vector<double> Sequential::expected_sizes(double experts) const {
  std::vector<double> sizes(table_.groups(), 2);
  const ExpertSets& sets = group_search_.sets();
  for (Label group = 0; group < table_.groups(); ++group) {
    if (group < sets.count()) sizes[group] += sets.size(group);
    if (phase_ != Phase::group_search) sizes[group] += roster_.labelled(group);
  }
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  for (double& size : sizes) size *= experts / total;
  return sizes;
}

// Samples at most double in a round, so that a gap that was overrated is found out early.
void Sequential::ask_for(Batch& batch, const Wanted& wanted, double slack, const Context& context) {
  for (const auto& [group, column] : wanted.planning) {
    table_.ask_for_planning(batch, group, column, table_.seen(group, column).count, &roster_,
                            context);
  }
  auto size = wanted.inference.begin();
  for (Label group = 0; group < table_.groups(); ++group) {
    for (Index column = 0; column < table_.width(); ++column, ++size) {
      if (*size == 0) continue;
      const double drawn = table_.limits().at(group, column).inference.count;
      // A new sample helps only once it has overtaken the limits that earlier ones left.
      const double effective = table_.effective_draws(group, column);
      if (*size <= slack * effective + (slack - 1) * 4 * (effective - drawn) + 0.5) continue;
      const double most = (1 + 8 * tuning_.haste) * std::max(effective, 2 * table_.pilot(column));
      table_.ask_for_inference(batch, group, column, std::min(*size - drawn, most), &roster_,
                               context);
    }
  }
}

bool Sequential::run_wave(Batch& batch, const Context& context) {
  if (!wave_.running()) return false;
  phase_ = Phase::trials;
  Wanted wanted(table_);
  wave_.propose(batch, table_, roster_, wanted, context.cells);
  ask_for(batch, wanted, 1, context);
  if (batch.empty() && wave_.running()) throw BadState("trials");
  return true;
}

// A strict trial costs a little more than a lenient one, and gives all its draws to the samples.
double Sequential::members_wanted() const {
  if (!table_.limits().error_budget().is_tolerant()) return HUGE_VAL;
  return tuning_.strict_trials * std::sqrt(problem_.first_newcomer() * table_.groups());
}

std::vector<Index> Sequential::lenient_entrants(const std::vector<Index>& waiting) const {
  std::vector<Index> entrants;
  if (roster_.members() < members_wanted()) return entrants;
  std::copy_if(waiting.begin(), waiting.end(), std::back_inserter(entrants), [this](Index expert) {
    return table_.limits().error_budget().tolerates(expert) && roster_[expert].trials == 0;
  });
  return entrants;
}

bool Sequential::prepare_wave(Batch& batch, const Context& context) {
  if (roster_.waiting(context.cells).empty()) return false;
  phase_ = Phase::trials;
  table_.ask_for_pilots(batch, &roster_, context);
  if (!batch.empty()) return true;
  if (better_tasks_.judge_last(batch, table_, roster_,
                               expected_sizes(size_of(roster_.waiting(context.cells))), context))
    roster_.offer(table_.task(table_.width() - 1), context.cells);
  if (!batch.empty()) return true;

  const std::vector<Index> entrants = lenient_entrants(roster_.waiting(context.cells));
  const bool lenient = !entrants.empty();
  const std::vector<Index>& ready = lenient ? entrants : roster_.waiting(context.cells);
  const double waiting = size_of(ready);
  const double labelled = roster_.labelled();
  const double most = Wave::most_experts(table_);
  // With fewer groups, each sample gets more of a wave's draws.
  const double growth = tuning_.wave_growth + 0.45 / (table_.groups() - 1);
  double size = std::min(growth * labelled, most);
  if (1.7 * size > waiting) size = std::min(waiting, most);
  if (const double lacking = members_wanted() - roster_.members(); lacking > 0)
    size = std::min(size, std::ceil(lacking));
  // While few of many experts are labelled, a small wave lets more of them share the search's
  // draws.
  const double trial = draws_for(2 * table_.evidence(), std::pow(table_.best_worth(0, 1), 2));
  const bool overworked = better_tasks_.under_way() && labelled < 0.05 * waiting &&
                          context.spent_by_step[kTaskStep] > tuning_.most_load * trial * labelled;
  if (overworked) size = std::max(1.0, 0.6 * size);
  phase_ = Phase::task_search;
  if (!overworked &&
      better_tasks_.improve(batch, table_, roster_, expected_sizes(waiting), context, tuning_))
    return true;

  phase_ = Phase::trials;
  // Samples are bought for a few waves ahead, and for more if the waves will not feed them.
  const double waves_ahead = overworked ? 1 : context.cells.all_open() && !lenient ? 3 : 12;
  ask_for(batch, wanted_for(table_, expected_sizes(std::min(waiting, waves_ahead * size))), 1.25,
          context);
  if (!batch.empty()) return true;
  // Where cells are missing, a wave would soon close the samples that it was to feed.
  table_.begin_wave(context.cells.all_open(), lenient);
  wave_.begin(evenly_spaced(ready, static_cast<std::size_t>(size), context.random), table_, roster_,
              overworked);
  return true;
}

// Stranded experts have lost their cells on every task that tells two groups apart. It cannot be
// known whether another task would serve them, so the search for one may spend only a multiple of
// the run's cost so far.
bool Sequential::rescue(Batch& batch, const Context& context) {
  const std::vector<Index> stranded = roster_.stranded(context.cells);
  if (stranded.empty()) return false;
  phase_ = Phase::availability_check;
  roster_.propose_availability_check(batch, stranded, context);
  if (!batch.empty()) return true;
  const double spent = context.spent_by_step[kTaskStep];
  if (rescue_until_ == 0) rescue_until_ = spent + std::max(2000.0, 4 * context.spent());
  std::map<Count, std::vector<Index>> by_pair;
  for (const Index expert : stranded) {
    const auto [one, other] = std::minmax(roster_[expert].guess, roster_[expert].obstacle);
    const Count pair = Count{one} * table_.groups() + other;
    if (pair >= pairs_given_up_) by_pair[pair].push_back(expert);
  }
  if (by_pair.empty()) return false;
  const auto& [pair, experts] = *by_pair.begin();
  const double allowance = (rescue_until_ - spent) / static_cast<double>(by_pair.size());
  const Index width = table_.width();
  phase_ = Phase::task_search;
  if (!better_tasks_.rescue(batch, table_, roster_, static_cast<Label>(pair / table_.groups()),
                            static_cast<Label>(pair % table_.groups()), experts, allowance, context,
                            tuning_)) {
    pairs_given_up_ = pair + 1;
  }
  if (table_.width() > width) {
    pairs_given_up_ = 0;
    roster_.offer(table_.task(width), context.cells);
  }
  return true;
}

// Newcomers may have been chosen in the light of the samples so far, so only the limits carry over.
bool Sequential::enrol_newcomers(const Cells& cells) {
  if (!roster_.has_newcomers()) return false;
  roster_.enrol_newcomers();
  table_.begin_anew();
  better_tasks_.reset(size_of(roster_.waiting(cells)) > roster_.labelled(), table_);
  rescue_until_ = 0;
  pairs_given_up_ = 0;
  return true;
}

}  // namespace banditclust
