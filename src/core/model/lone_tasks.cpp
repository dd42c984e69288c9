#include "core/model/lone_tasks.h"

#include <algorithm>
#include <numeric>

#include "core/model/shape.h"

namespace banditclust {
namespace {

// A task decides between two groups if it has more than this share of their distance.
constexpr double kDecidingShare = 0.6;
// It is related to some groups if they raise the log likelihood of each of its cells by this, as
// they would with a correlation of about 0.4.
constexpr double kRelatedGain = 0.1;
// No group is credited with less than this share of a task's variance.
constexpr double kLeastVarianceShare = 0.05;
// At most so many tasks are set aside, and at least so many must remain.
constexpr Index kMostSetAside = 3;
constexpr Index kFewestOthers = 2;
// One task of amounts is of another kind than the rest if they are so many, and none is amounts.
constexpr Index kFewestOfAKind = 4;

// The groups that have more than a fringe of members.
std::vector<Label> real_groups(const Rows& rows, const Memberships& chances) {
  std::vector<Index> sizes(chances.groups());
  for (Index expert = 0; expert < chances.experts(); ++expert)
    sizes[chances.likeliest(expert)] += rows[expert].empty() ? 0 : 1;
  std::vector<Label> labels;
  for (Label label = 0; label < size_of(sizes); ++label) {
    if (sizes[label] > kFringe) labels.push_back(label);
  }
  return labels;
}

// Bhattacharyya's, between normal laws with the answers' means and variances.
double distance(Normal one, Normal other) {
  const double both = one.variance + other.variance;
  return std::pow(one.mean - other.mean, 2) / both / 4 +
         std::log(both * both / (4 * one.variance * other.variance)) / 4;
}

// The task that has the greatest share of some two groups' distance, if it decides between them.
Index deciding_task(const Rows& rows, const Selection& fit) {
  const Mixture& mixture = fit.mixture;
  if (fit.finds_one_group() || mixture.columns.empty()) return kNone;
  const std::vector<Label> labels = real_groups(rows, fit.chances);
  std::vector<std::vector<Normal>> answers(labels.size());
  for (Index place = 0; place < size_of(labels); ++place) {
    for (Index column = 0; column < size_of(mixture.columns); ++column) {
      Normal& answer = answers[place].emplace_back(mixture.answer(column, labels[place]));
      answer.variance += kLeastVarianceShare * std::pow(mixture.columns[column].spread(), 2);
    }
  }
  Index found = kNone;
  double most_share = kDecidingShare;
  for (const auto& [low, high] : pairs_of(size_of(labels))) {
    std::vector<double> tasks;
    for (Index place = 0; place < size_of(mixture.columns); ++place) {
      const Column& column = mixture.columns[place];
      tasks.resize(std::max(size_of(tasks), column.task + 1));
      tasks[column.task] += column.reach * distance(answers[low][place], answers[high][place]);
    }
    const Index task = place_of_most(tasks);
    const double share = tasks[task] / std::accumulate(tasks.begin(), tasks.end(), 0.0);
    if (!(share > most_share)) continue;
    most_share = share;
    found = task;
  }
  return found;
}

bool is_related(const Data& data, Index task, const Memberships& chances) {
  double gain = 0;
  double cells = 0;
  for (Index column = 0; column < size_of(data.columns); ++column) {
    if (data.columns[column].task != task) continue;
    Tally all;
    std::vector<Tally> groups(chances.groups());
    for (Index expert = 0; expert < size_of(data.rows); ++expert) {
      const Entry* cell = find_cell(data.rows[expert], column);
      if (cell == nullptr) continue;
      all.add(1, cell->value);
      groups[chances.likeliest(expert)].add(1, cell->value);
    }
    for (const Tally& group : groups) {
      if (group.count <= kFringe) continue;
      const double share = std::pow(spread_of(group) / spread_of(all), 2);
      // Each group gains about one through luck, by its mean and its variance.
      gain -= group.count / 2 * std::log(std::max(kLeastVarianceShare, share)) + 1;
    }
    cells = std::max(cells, all.count);
  }
  return gain > kRelatedGain * cells;
}

Index count_tasks(const Data& data) {
  Index tasks = 0;
  for (Index place = 0; place < size_of(data.columns); ++place)
    tasks += place == 0 || data.columns[place].task != data.columns[place - 1].task ? 1 : 0;
  return tasks;
}

bool lacks_amounts(const Data& data) {
  return std::none_of(data.columns.begin(), data.columns.end(), std::mem_fn(&Column::is_graded));
}

}  // namespace

bool rests_on_one_task(const Rows& rows, const Selection& fit) {
  return deciding_task(rows, fit) != kNone;
}

// It takes away one deciding task after another, until the groups are borne out by several.
LoneTasks review_tasks(const Data& data, Selection& fit, Index fewest_groups,
                       const FitWithout& fit_without, const Poll& poll) {
  std::vector<Index> taken;
  std::pair<Data, Selection> rest{{}, {0, 1}};
  const auto now = [&]() -> const Data& { return taken.empty() ? data : rest.first; };
  while (true) {
    const Index task = deciding_task(now().rows, taken.empty() ? fit : rest.second);
    if (task == kNone || count_tasks(now()) <= kFewestOthers) break;
    if (size_of(taken) == kMostSetAside) return {{}, taken.front()};
    std::vector<Index> more = taken;
    more.push_back(task);
    auto fewer = fit_without(more);
    if (is_related(now(), task, fewer.second.chances)) break;
    taken = std::move(more);
    rest = std::move(fewer);
    if (lacks_amounts(rest.first)) break;
  }
  if (taken.empty()) return {};
  const auto& [others, their_fit] = rest;
  const bool is_other_kind =
      lacks_amounts(others) && !lacks_amounts(data) && count_tasks(others) >= kFewestOfAKind;
  const bool show_groups = !their_fit.finds_one_group() &&
                           size_of(real_groups(others.rows, their_fit.chances)) >= fewest_groups &&
                           shape_of(others, their_fit, poll) == Shape::groups;
  if (!is_other_kind && !show_groups) return {{}, taken.front()};
  fit = their_fit;
  return {taken};
}

}  // namespace banditclust
