#include "core/design/task_picker.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/model/observations.h"

namespace banditclust {
namespace {

// A pick weighs an expert's likeliest so many groups, and their pairs that are within these log
// odds of the closest.
constexpr int kMostGroups = 6;
constexpr double kFarthestPair = 12.5;
// It weighs so many unread tasks, and so many that could be repeated.
constexpr int kUnreadTasks = 6;
constexpr int kRepeatedTasks = 36;
// A repeat must be worth this share of a first answer.
constexpr double kLeastWorth = 0.02;
// A first answer is expected to add at least these log odds, and a repeat those, so that experts
// take turns.
constexpr double kLeastGain = 0.3;
constexpr double kLeastRepeatGain = 0.09;

// The share by which answers of this divergence lower Bhattacharyya's bound.
double fall(double divergence) { return -std::expm1(-divergence / 4); }

bool less_settled(const TaskPicker::Pair& one, const TaskPicker::Pair& other) {
  return one.odds < other.odds;
}

}  // namespace

TaskPicker::TaskPicker(const Round& round, const Mixture& mixture,
                       const std::vector<TaskSummary>& summaries, double progress)
    : round_(round), mixture_(mixture), summaries_(summaries), progress_(progress) {
  const Cells& cells = round.cells();
  if (static_cast<double>(cells.listed()) >= kSparseShare * cells.experts() * cells.tasks()) return;
  listed_.resize(cells.experts());
  for (const Index task : round.random().permutation(cells.tasks())) {
    for (Index place = 0; place < cells.listed_on(task); ++place)
      listed_[cells.listed_expert(task, place)].push_back(task);
  }
}

const TaskPicker::Ranking& TaskPicker::ranking(Label one, Label other) {
  Ranking& found = rankings_[std::minmax(one, other)];
  if (!found.order.empty()) return found;
  found.divergence = divergences(mixture_, round_.table(), one, other);
  std::transform(found.divergence.begin(), found.divergence.end(), std::back_inserter(found.fall),
                 fall);
  std::vector<double> yields = found.divergence;
  for (Index task = 0; task < size_of(yields); ++task) yields[task] /= round_.weight(task);
  found.order = best_first(yields, round_.random());
  return found;
}

TaskPicker::Pairs TaskPicker::pairs(const double* log_chances) {
  std::vector<Label> labels = round_.random().permutation(mixture_.groups());
  std::stable_sort(labels.begin(), labels.end(),
                   [log_chances](Label a, Label b) { return log_chances[a] > log_chances[b]; });
  const auto behind = [&](Index place) {
    return log_chances[labels[0]] - log_chances[labels[place]];
  };
  Pairs pairs;
  for (Index second = 1; second < std::min(kMostGroups, size_of(labels)); ++second) {
    for (Index first = 0; first < second; ++first) {
      const double odds = behind(first) + behind(second);
      if (odds > behind(1) + kFarthestPair) break;
      pairs.push_back({&ranking(labels[first], labels[second]), odds});
    }
  }
  return pairs;
}

double TaskPicker::margin(const Pairs& pairs) {
  return std::min_element(pairs.begin(), pairs.end(), less_settled)->odds;
}

double TaskPicker::added_worth(Index task, double had, double count) const {
  return effective_draws(had + count, summaries_[task].correlation) -
         effective_draws(had, summaries_[task].correlation);
}

// The pair's best tasks that the expert has not had, and those before them that could be repeated.
std::vector<Index> TaskPicker::shortlist(Index expert, Pair& pair, Index unread_wanted) const {
  const std::vector<Index>& order = pair.tasks->order;
  const Index size = size_of(order);
  const auto is_unread = [&](Index place) {
    return round_.draws(expert, order[place]) == 0 && round_.may_ask(expert, order[place]);
  };
  const auto is_open = [&](Index place) {
    const Index task = order[place];
    return round_.may_ask(expert, task) &&
           added_worth(task, round_.draws(expert, task), 1) >= kLeastWorth;
  };
  while (pair.unread < size && !is_unread(pair.unread)) ++pair.unread;
  std::vector<Index> tasks;
  for (Index place = pair.unread; place < size && size_of(tasks) < unread_wanted; ++place) {
    if (is_unread(place)) tasks.push_back(order[place]);
  }
  if (round_.repeats() == 1) return tasks;
  while (pair.open < pair.unread && !is_open(pair.open)) ++pair.open;
  for (Index place = pair.open; place < std::min(pair.unread, pair.open + kRepeatedTasks); ++place)
    tasks.push_back(order[place]);
  return tasks;
}

std::optional<Index> TaskPicker::pick(Index expert, Pairs& pairs) const {
  Pair& hardest = *std::min_element(pairs.begin(), pairs.end(), less_settled);
  std::vector<Index> shortlisted;
  if (listed_.empty())
    shortlisted = shortlist(expert, hardest, pairs.size() > 1 ? kUnreadTasks : 1);
  std::array<double, kMostGroups*(kMostGroups - 1) / 2> doubts{};
  for (std::size_t place = 0; place < pairs.size(); ++place)
    doubts.at(place) = std::exp((hardest.odds - pairs[place].odds) / 2);
  std::optional<Index> best;
  double most = -1;
  double to_beat = -1;  // with one pair, a task of less yield need not be looked up
  for (const Index task : listed_.empty() ? shortlisted : listed_[expert]) {
    const double weight = round_.weight(task);
    if (hardest.tasks->divergence[task] / weight <= to_beat || !round_.may_ask(expert, task))
      continue;
    const double had = round_.draws(expert, task);
    const double added = added_worth(task, had, 1);
    if (had > 0 && (added < kLeastWorth || hardest.odds > kCertainOdds)) continue;
    // How far Bhattacharyya's bound on the chance of a wrong label would fall.
    double gain = 0;
    for (std::size_t place = 0; place < pairs.size(); ++place) {
      const Ranking& tasks = *pairs[place].tasks;
      gain += doubts[place] *
              (added == 1 ? tasks.fall[task] : fall(added * tasks.divergence[task])) / weight;
    }
    if (gain <= most) continue;
    most = gain;
    best = task;
    if (pairs.size() == 1) to_beat = added * hardest.tasks->divergence[task] / weight;
  }
  return best;
}

void TaskPicker::expect(Pairs& pairs, Index task, double had, double count) const {
  const double added = added_worth(task, had, count);
  const double least = had > 0 ? kLeastRepeatGain : kLeastGain;
  const Pair& hardest = *std::min_element(pairs.begin(), pairs.end(), less_settled);
  const double turn = std::max(0.0, least * count - added * hardest.tasks->divergence[task]);
  for (Pair& pair : pairs) pair.odds += progress_ * (turn + added * pair.tasks->divergence[task]);
}

}  // namespace banditclust
