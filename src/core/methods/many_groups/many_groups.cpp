#include "core/methods/many_groups/many_groups.h"

#include <algorithm>
#include <numeric>

namespace banditclust {

ManyGroups::ManyGroups(const Problem& problem, const Tuning& tuning)
    : experts_(problem.experts),
      tasks_(problem.tasks),
      fewest_(problem.fewest_groups),
      most_(problem.most_groups),
      tuning_(tuning),
      table_(ErrorBudget::for_many_groups(problem), tuning),
      group_search_(problem.experts, tuning),
      roster_(problem.experts),
      verdicts_(problem.experts) {}

Step ManyGroups::propose(Batch& batch, const Context& context) {
  if (phase_ == Phase::group_search) {
    group_search_.propose(
        batch, table_, most_, [this] { return search_allowance(); }, context);
    if (!batch.empty() || table_.groups() < fewest_) return kSearchStep;
    for (Label group = 0; group < table_.groups(); ++group)
      roster_.label(table_.row(group).anchor, group);
    phase_ = Phase::trials;
  }
  while (batch.empty() && (run_wave(batch, context) || prepare_wave(batch, context))) {
  }
  return phase_ == Phase::trials ? kClassifyStep : kTaskStep;
}

void ManyGroups::absorb(const Batch& batch, const Answers& answers) {
  for (const Request& request : batch) spent_ += static_cast<double>(request.count);
  switch (phase_) {
    case Phase::group_search:
      group_search_.absorb(batch, answers, table_);
      break;
    case Phase::task_search:
      better_tasks_.absorb(batch, answers);
      break;
    case Phase::availability_check:
      roster_.absorb_availability_check(batch, answers);
      break;
    case Phase::trials:
      trials_.absorb(batch, answers, table_, roster_);
      table_.absorb(batch, answers);
      break;
  }
}

double ManyGroups::search_allowance() const {
  if (table_.groups() < fewest_) return HUGE_VAL;
  const double so_far = spent_ - group_search_.spent_in_vain();
  // The projection is costly, and is needed only once the search has passed its first part.
  if (group_search_.spent_in_vain() < tuning_.further_share * so_far) return HUGE_VAL;
  const double evidence = table_.error_budget().trial_threshold(1);
  const double run = so_far + projected_cost(table_, expected_sizes(experts_), evidence);
  // Wide gaps make a run cheap, and say little of how hard the next group is to find.
  const double usual = std::clamp(tuning_.further_draws * tasks_ / table_.groups(),
                                  tuning_.further_share * run, 4 * run);
  // A group that is much larger than any other is the likelier to be two.
  std::vector<double> sizes = expected_sizes(experts_);
  std::partial_sort(sizes.begin(), sizes.begin() + 2, sizes.end(), std::greater<>());
  return usual *
         std::clamp(sizes[0] / sizes[1] / tuning_.usual_imbalance, 1.0, tuning_.most_suspicion);
}

std::vector<double> ManyGroups::expected_sizes(double experts) const {
  std::vector<double> sizes(table_.groups());
  const ExpertSets& sets = group_search_.sets();
  for (Label group = 0; group < table_.groups(); ++group) {
    sizes[group] = 2 + sets.size(group);
    if (phase_ != Phase::group_search) sizes[group] += size_of(roster_.members(group));
  }
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  for (double& size : sizes) size *= experts / total;
  return sizes;
}

// Pools at most double in a round, so that a gap that was overrated is found out early.
void ManyGroups::ask_for_pools(Batch& batch, const Wanted& wanted, double slack,
                               const Context& context) {
  for (const auto& [group, place] : wanted.beliefs) {
    table_.ask_for_belief(batch, group, place, table_.at(group, place).planning.count, &roster_,
                          context);
  }
  for (Label group = 0; group < table_.groups(); ++group) {
    for (Index place = 0; place < table_.width(); ++place) {
      const double size = wanted.pools[static_cast<std::size_t>(group) * table_.width() + place];
      const double drawn = table_.at(group, place).side.inference.count;
      if (size <= slack * drawn + 0.5) continue;
      const double most = (1 + 8 * tuning_.haste) * std::max(drawn, 2 * table_.pilot(place));
      table_.ask_for_pool(batch, group, place, std::min(size - drawn, most), &roster_, context);
    }
  }
}

bool ManyGroups::run_wave(Batch& batch, const Context& context) {
  if (!trials_.running()) return false;
  phase_ = Phase::trials;
  Wanted wanted(table_);
  trials_.review(table_, roster_, verdicts_, wanted, context.cells, tuning_);
  ask_for_pools(batch, wanted, 1, context);
  trials_.propose(batch, table_);
  if (batch.empty() && trials_.running()) throw BadState("trials");
  return true;
}

bool ManyGroups::prepare_wave(Batch& batch, const Context& context) {
  std::vector<Index> ready;
  std::vector<Index> stranded;
  ready.reserve(roster_.waiting(context.cells).size());
  for (const Index expert : roster_.waiting(context.cells)) {
    Verdict& verdict = verdicts_[expert];
    // A task that has joined the table since an expert was stranded may serve it.
    for (; verdict.obstacle != kUndecided && verdict.tasks_tried < table_.width();
         ++verdict.tasks_tried) {
      if (context.cells.open(expert, table_.column(verdict.tasks_tried).task))
        verdict.obstacle = kUndecided;
    }
    if (!verdict.fits_none) (verdict.obstacle == kUndecided ? ready : stranded).push_back(expert);
  }
  if (ready.empty()) return !stranded.empty() && rescue(batch, stranded, context);
  phase_ = Phase::trials;
  table_.ask_for_pilots(batch, &roster_, context);
  if (!batch.empty()) return true;

  const double waiting = size_of(ready);
  const double growth = tuning_.wave_growth + 0.2;
  double size = std::min<double>(growth * (tried_ + table_.groups()), Trials::most_experts(table_));
  if (1.5 * size > waiting) size = std::min<double>(waiting, Trials::most_experts(table_));
  // Among many experts a small wave comes first, so that more of them share the search's draws.
  phase_ = Phase::task_search;
  const bool too_early = tried_ == 0 && size < 0.05 * waiting;
  if (!too_early &&
      better_tasks_.improve(batch, table_, roster_, expected_sizes(waiting), context, tuning_))
    return true;

  phase_ = Phase::trials;
  // Pools are bought for a few waves ahead, and for more if the waves will not feed them.
  const double waves_ahead = context.cells.all_open() ? 3 : 12;
  const double served = std::min(waiting, too_early ? size : waves_ahead * size);
  ask_for_pools(
      batch, wanted_for(table_, expected_sizes(served), table_.error_budget().trial_threshold(1)),
      1.25, context);
  if (!batch.empty()) return true;
  // Where cells are missing, a pooled wave would soon close the pools that it was to fill.
  table_.begin_wave(context.cells.all_open());
  tried_ += size;
  trials_.begin(evenly_spaced(ready, static_cast<std::size_t>(size), context.random), table_,
                roster_);
  return true;
}

// These experts have lost their cells on every task that tells two groups apart. It cannot be known
// whether another task would serve them, so the search for one may spend only a multiple of the
// run's cost so far.
bool ManyGroups::rescue(Batch& batch, const std::vector<Index>& stranded, const Context& context) {
  phase_ = Phase::availability_check;
  roster_.propose_availability_check(batch, stranded, context);
  if (!batch.empty()) return true;
  if (rescue_allowance_ == 0) rescue_allowance_ = better_tasks_.spent() + rescue_cost(spent_);
  const auto pair_of = [this](Index expert) {
    const auto [one, other] = std::minmax(verdicts_[expert].likeliest, verdicts_[expert].obstacle);
    return static_cast<Count>(one) * table_.groups() + other;
  };
  std::map<Count, std::vector<Index>> by_pair;
  for (const Index expert : stranded) {
    if (pair_of(expert) >= pairs_given_up_) by_pair[pair_of(expert)].push_back(expert);
  }
  if (by_pair.empty()) return false;
  const auto& [pair, experts] = *by_pair.begin();
  const double allowance =
      (rescue_allowance_ - better_tasks_.spent()) / static_cast<double>(by_pair.size());
  const Index width = table_.width();
  phase_ = Phase::task_search;
  if (!better_tasks_.rescue(batch, table_, roster_, static_cast<Label>(pair / table_.groups()),
                            static_cast<Label>(pair % table_.groups()), experts, allowance, context,
                            tuning_)) {
    pairs_given_up_ = pair + 1;
  }
  if (table_.width() > width) pairs_given_up_ = 0;
  return true;
}

}  // namespace banditclust
