#include "core/design/task_picker.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/methods/mixture/weighed.h"

namespace banditclust {
namespace {

constexpr Index kMostClasses = 5;      // that an expert's next task is chosen to tell apart
constexpr double kFarBehind = 12;      // log odds behind the runner-up, at which a class is ignored
constexpr double kLeastWorth = 0.02;   // of a repeat, beside a first answer
constexpr double kLeastGain = 0.3;     // log odds expected of an answer, so that experts take turns
constexpr double kRepeatGain = 0.3;    // of that, for a repeat
constexpr Index kMostRepeatable = 64;  // of the best tasks, looked at for a repeat
constexpr std::size_t kShortlist = 6;

bool less_settled(const TaskPicker::Pair& one, const TaskPicker::Pair& other) {
  return one.odds < other.odds;
}

}  // namespace

std::vector<Index> best_first(const std::vector<double>& scores, Stream& random) {
  std::vector<Index> order = random.permutation(size_of(scores));
  std::stable_sort(order.begin(), order.end(),
                   [&scores](Index one, Index other) { return scores[one] > scores[other]; });
  return order;
}

TaskPicker::TaskPicker(const Round& round, const MixtureFit& fit, double progress, Stream& random)
    : round_(round), fit_(fit), progress_(progress), random_(random) {
  const Cells& cells = round.cells();
  if (static_cast<double>(cells.listed()) >= kSparse * cells.experts() * cells.tasks()) return;
  listed_.resize(cells.experts());
  for (const Index task : random.permutation(cells.tasks())) {
    for (Index place = 0; place < cells.listed_on(task); ++place)
      listed_[cells.listed_expert(task, place)].push_back(task);
  }
}

const TaskPicker::Ranking& TaskPicker::ranking(Label one, Label other) {
  Ranking& found = rankings_[std::minmax(one, other)];
  if (!found.order.empty()) return found;
  found.divergence = fit_.divergences(one, other);
  std::vector<double> yields = found.divergence;
  for (Index task = 0; task < size_of(yields); ++task) yields[task] /= round_.weight(task);
  found.order = best_first(yields, random_);
  return found;
}

TaskPicker::Doubts TaskPicker::doubts(const double* log_chances) {
  std::vector<Label> labels = random_.permutation(size_of(fit_.shares));
  std::stable_sort(labels.begin(), labels.end(),
                   [log_chances](Label a, Label b) { return log_chances[a] > log_chances[b]; });
  const auto behind = [&](Index place) {
    return log_chances[labels[0]] - log_chances[labels[place]];
  };
  Doubts doubts;
  for (Index second = 1; second < std::min(kMostClasses, size_of(labels)); ++second) {
    for (Index first = 0; first < second; ++first) {
      const double odds = behind(first) + behind(second);
      if (odds > behind(1) + kFarBehind) break;
      doubts.push_back({&ranking(labels[first], labels[second]), odds});
    }
  }
  return doubts;
}

double TaskPicker::margin(const Doubts& doubts) {
  return std::min_element(doubts.begin(), doubts.end(), less_settled)->odds;
}

double TaskPicker::added_worth(Index task, double had, double count) const {
  return effective_draws(had + count, fit_.scales[task].correlation) -
         effective_draws(had, fit_.scales[task].correlation);
}

// The pair's best tasks that the expert has not had, and those before them that could be repeated.
std::vector<Index> TaskPicker::shortlist(Index expert, Pair& pair,
                                         std::size_t unread_wanted) const {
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
  for (Index place = pair.unread; place < size && tasks.size() < unread_wanted; ++place) {
    if (is_unread(place)) tasks.push_back(order[place]);
  }
  if (round_.caps().repeats == 1) return tasks;
  while (pair.open < pair.unread && !is_open(pair.open)) ++pair.open;
  for (Index place = pair.open; place < std::min(pair.unread, pair.open + kMostRepeatable); ++place)
    tasks.push_back(order[place]);
  return tasks;
}

std::optional<Index> TaskPicker::pick(Index expert, Doubts& doubts, double certain) const {
  Pair& hardest = *std::min_element(doubts.begin(), doubts.end(), less_settled);
  std::vector<Index> shortlisted;
  if (listed_.empty()) shortlisted = shortlist(expert, hardest, doubts.size() > 1 ? kShortlist : 1);
  std::optional<Index> best;
  double most = -1;
  double to_beat = -1;  // with one pair, a task of less yield need not be looked up
  for (const Index task : listed_.empty() ? shortlisted : listed_[expert]) {
    const double weight = round_.weight(task);
    if (hardest.tasks->divergence[task] / weight <= to_beat || !round_.may_ask(expert, task))
      continue;
    const double had = round_.draws(expert, task);
    const double added = added_worth(task, had, 1);
    if (had > 0 && (added < kLeastWorth || hardest.odds > certain)) continue;
    // How far Bhattacharyya's bound on the chance of a wrong label would fall.
    double gain = 0;
    for (const Pair& pair : doubts) {
      gain -= std::exp((hardest.odds - pair.odds) / 2) *
              std::expm1(-added * pair.tasks->divergence[task] / 4) / weight;
    }
    if (gain <= most) continue;
    most = gain;
    best = task;
    if (doubts.size() == 1) to_beat = added * hardest.tasks->divergence[task] / weight;
  }
  return best;
}

void TaskPicker::expect(Doubts& doubts, Index task, double had, double count) const {
  const double added = added_worth(task, had, count);
  const double least = kLeastGain * (had > 0 ? kRepeatGain : 1);
  const Pair& hardest = *std::min_element(doubts.begin(), doubts.end(), less_settled);
  const double turn = std::max(0.0, least * count - added * hardest.tasks->divergence[task]);
  for (Pair& pair : doubts) pair.odds += progress_ * (turn + added * pair.tasks->divergence[task]);
}

}  // namespace banditclust
