#include "core/model/lone_tasks.h"

#include <algorithm>
#include <numeric>

#include "core/model/shape.h"

namespace banditclust {
namespace {

// A task and its twins decide between two groups if they have more than this share of their
// distance. The task itself then has more than that share.
constexpr double kDecidingShare = 0.6;
constexpr double kLeadingShare = 0.2;
// Tasks with this correlation are twins, as a weight and its multiple are.
constexpr double kTwinCorrelation = 0.95;
// Another task bears one out if their correlation is above this, and passes the highest that luck
// would give by so many standard errors.
constexpr double kPartnerCorrelation = 0.25;
constexpr double kPartnerErrors = 1.5;
// So do the others' groups, if they raise the log likelihood of each of its cells by this.
constexpr double kRelatedGain = 0.1;
// No group is credited with less than this share of a task's variance.
constexpr double kLeastVarianceShare = 0.05;
// At most so many tasks are set aside, and at least so many must remain.
constexpr Index kMostSetAside = 3;
constexpr Index kFewestOthers = 2;
// A task of amounts is of another kind than the rest if they are so many, and none is amounts.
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

// Each task's share of the distance between the two groups that one task does most to tell apart.
// It is empty if no task leads so far.
std::vector<double> leading_shares(const Rows& rows, const Selection& fit) {
  const Mixture& mixture = fit.mixture;
  if (fit.finds_one_group() || mixture.columns.empty()) return {};
  const std::vector<Label> labels = real_groups(rows, fit.chances);
  std::vector<std::vector<Normal>> answers(labels.size());
  for (Index place = 0; place < size_of(labels); ++place) {
    for (Index column = 0; column < size_of(mixture.columns); ++column) {
      Normal& answer = answers[place].emplace_back(mixture.answer(column, labels[place]));
      answer.variance += kLeastVarianceShare * std::pow(mixture.columns[column].spread(), 2);
    }
  }
  std::vector<double> found;
  double most_share = kLeadingShare;
  for (const auto& [low, high] : pairs_of(size_of(labels))) {
    std::vector<double> tasks;
    for (Index place = 0; place < size_of(mixture.columns); ++place) {
      const Column& column = mixture.columns[place];
      tasks.resize(std::max(size_of(tasks), column.task + 1));
      tasks[column.task] += column.reach * distance(answers[low][place], answers[high][place]);
    }
    const double total = std::accumulate(tasks.begin(), tasks.end(), 0.0);
    for (double& task : tasks) task /= total;
    if (!(tasks[place_of_most(tasks)] > most_share)) continue;
    most_share = tasks[place_of_most(tasks)];
    found = std::move(tasks);
  }
  return found;
}

// Of two columns, on the rows that have both.
class Correlation {
 public:
  void add(double one, double other) {
    ones_.add(1, one);
    others_.add(1, other);
    sums_.add(1, one + other);
  }
  double count() const { return sums_.count; }
  double size() const {
    const double scale = 2 * std::sqrt(ones_.squares * others_.squares);
    return scale > 0 ? std::abs(sums_.squares - ones_.squares - others_.squares) / scale : 0;
  }

 private:
  Tally ones_;
  Tally others_;
  Tally sums_;
};

struct Company {
  std::vector<Index> twins;  // the task itself comes first
  bool has_partner = false;  // that is no twin
};

Company company_of(const Data& data, Index task) {
  Company found{{task}};
  const double luck = std::sqrt(2 * std::log(2.0 * size_of(data.columns))) + kPartnerErrors;
  for (Index own = 0; own < size_of(data.columns); ++own) {
    if (data.columns[own].task != task) continue;
    std::vector<Correlation> others(data.columns.size());
    for (const Row& row : data.rows) {
      const Entry* cell = find_cell(row, own);
      for (auto other = row.begin(); cell != nullptr && other != row.end(); ++other)
        others[other->task].add(cell->value, other->value);
    }
    for (Index place = 0; place < size_of(others); ++place) {
      const Index other = data.columns[place].task;
      const double size = others[place].size();
      if (size < kPartnerCorrelation || size * std::sqrt(others[place].count()) < luck ||
          std::count(found.twins.begin(), found.twins.end(), other) > 0)
        continue;
      if (size > kTwinCorrelation) found.twins.push_back(other);
      found.has_partner = found.has_partner || size <= kTwinCorrelation;
    }
  }
  return found;
}

// The task, with any twins, that decides between some two groups and has no partner.
std::vector<Index> lone_deciders(const Data& data, const Selection& fit) {
  const std::vector<double> shares = leading_shares(data.rows, fit);
  if (shares.empty()) return {};
  const auto [twins, has_partner] = company_of(data, place_of_most(shares));
  double share = 0;
  for (const Index task : twins) share += shares.at(task);
  return !has_partner && share > kDecidingShare ? twins : std::vector<Index>();
}

// Skewed tasks that have nothing in common also give a mixture groups, but only one task at a time.
bool shows_groups(const Data& data, const Selection& fit, Index fewest_groups, const Poll& poll) {
  if (fit.finds_one_group() || size_of(real_groups(data.rows, fit.chances)) < fewest_groups)
    return false;
  const std::vector<double> shares = leading_shares(data.rows, fit);
  return (shares.empty() || company_of(data, place_of_most(shares)).has_partner) &&
         shape_of(data, fit, poll) == Shape::groups;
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

bool has_leading_task(const Rows& rows, const Selection& fit) {
  return !leading_shares(rows, fit).empty();
}

// It takes away one deciding task after another, until the groups are borne out by several.
LoneTasks review_tasks(const Data& data, Selection& fit, Index fewest_groups,
                       const FitWithout& fit_without, const Poll& poll) {
  std::vector<Index> taken;
  bool has_twins = false;
  std::pair<Data, Selection> rest{{}, {0, 1}};
  while (taken.empty() || !lacks_amounts(rest.first)) {
    const Data& now = taken.empty() ? data : rest.first;
    std::vector<Index> more = lone_deciders(now, taken.empty() ? fit : rest.second);
    if (more.empty() || count_tasks(now) - size_of(more) < kFewestOthers ||
        size_of(more) + size_of(taken) > kMostSetAside)
      break;
    const Index task = more.front();
    has_twins = has_twins || (taken.empty() && more.size() > 1);
    more.insert(more.begin(), taken.begin(), taken.end());
    auto fewer = fit_without(more);
    if (is_related(now, task, fewer.second.chances)) break;
    taken = std::move(more);
    rest = std::move(fewer);
  }
  if (taken.empty()) return {};
  const auto& [others, their_fit] = rest;
  const bool is_other_kind =
      lacks_amounts(others) && !lacks_amounts(data) && count_tasks(others) >= kFewestOfAKind;
  if (!is_other_kind && !shows_groups(others, their_fit, fewest_groups, poll))
    return {{}, has_twins ? kNone : taken.front()};
  fit = their_fit;
  return {taken};
}

}  // namespace banditclust
