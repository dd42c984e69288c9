#include "core/model/k_means.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/model/components.h"
#include "core/model/cuts.h"
#include "core/threads.h"

namespace banditclust {
namespace {

// Hartigan's rule has nearly always settled after so many sweeps.
constexpr int kMostSweeps = 24;
// The component that cuts a group in two gets so many power steps, since no fit mends it.
constexpr int kDividingSteps = 48;
// A cut is plain if it explains more than this share of a task's variance. That of a normal law
// explains 0.64.
constexpr double kPlainShare = 0.85;
// Fewer values than this always have a plain cut.
constexpr double kFewestValues = 4;

Labels split(const std::vector<double>& scores) {
  std::vector<double> sorted = scores;
  std::sort(sorted.begin(), sorted.end());
  const double cut = best_cut(sorted).at;
  Labels labels(scores.size());
  std::transform(scores.begin(), scores.end(), labels.begin(),
                 [cut](double score) { return score > cut ? 1 : 0; });
  return labels;
}

std::vector<double> column_of(const Rows& rows, Index task) {
  std::vector<double> values;
  for (const Row& row : rows) {
    const Entry* cell = find_cell(row, task);
    values.push_back(cell != nullptr ? cell->value : 0);
  }
  return values;
}

// Each group's mean on each task, laid out so that a row is compared with two groups at once.
class Centres {
 public:
  Centres(Index tasks, Index groups)
      : tasks_(tasks),
        groups_(groups),
        pairs_(static_cast<std::size_t>(tasks) * ((groups + 1) / 2)) {}

  // Adds a row to a group, or with a `sign` of -1 takes it out.
  void add(const Row& row, Label group, double sign) {
    Pair* pairs = &pairs_[first_of(group)];
    const Index lane = group % 2;
    for (const auto& [task, weight, value] : row) {
      Pair& own = pairs[task];
      const double count = own.count(lane) += sign;
      own.mean(lane) = count > 0 ? own.mean(lane) + sign * (value - own.mean(lane)) / count : 0;
      own.joining(lane) = count / (count + 1);
      own.leaving(lane) = count / std::max(1.0, count - 1);
    }
  }

  // The group in which a member of `from` would add least to the spread.
  Label best_for(const Row& row, Label from) const {
    double least = spread(row, from, &Pair::leaving)(from % 2);
    Label best = from;
    for (Label first = 0; first < groups_; first += 2) {
      const Eigen::Array2d spreads = spread(row, first, &Pair::joining);
      for (Label group = first; group < std::min(first + 2, groups_); ++group) {
        if (group == from || !(spreads(group - first) < least)) continue;
        least = spreads(group - first);
        best = group;
      }
    }
    return best;
  }

  double between() const {
    double squares = 0;
    for (const Pair& pair : pairs_) squares += (pair.count * pair.mean.square()).sum();
    return squares;
  }

 private:
  struct Pair {
    Eigen::Array2d count = Eigen::Array2d::Zero();
    Eigen::Array2d mean = count;
    // What a squared distance from the mean counts for, in a cell that comes or goes.
    Eigen::Array2d joining = count;
    Eigen::Array2d leaving = count;
  };

  std::size_t first_of(Label group) const { return static_cast<std::size_t>(group / 2) * tasks_; }
  Eigen::Array2d spread(const Row& row, Label group, Eigen::Array2d Pair::*factor) const {
    const Pair* pairs = &pairs_[first_of(group)];
    Eigen::Array2d sum = Eigen::Array2d::Zero();
    for (const auto& [task, weight, value] : row)
      sum += (value - pairs[task].mean).square() * pairs[task].*factor;
    return sum;
  }

  Index tasks_;
  Index groups_;
  std::vector<Pair> pairs_;
};

// Hartigan's rule: moves one row at a time while that lowers the spread within the groups.
// Returns the spread between them.
double improve(const Rows& rows, Index tasks, Index groups, Labels& labels, const Poll& poll) {
  if (tasks == 0) return 0;
  Centres centres(tasks, groups);
  for (std::size_t expert = 0; expert < rows.size(); ++expert)
    centres.add(rows[expert], labels[expert], 1);
  bool moved = true;
  for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
    poll();
    moved = false;
    for (std::size_t expert = 0; expert < rows.size(); ++expert) {
      const Label to = centres.best_for(rows[expert], labels[expert]);
      if (to == labels[expert]) continue;
      centres.add(rows[expert], std::exchange(labels[expert], to), -1);
      centres.add(rows[expert], to, 1);
      moved = true;
    }
  }
  return centres.between();
}

// How one group would best be cut in two: the rows that would leave it, and the spread removed.
struct Division {
  std::vector<Index> leaving;
  double gain = 0;
};

Division divide(const Rows& rows, Index tasks, const Labels& labels, Label group, Stream& random,
                const Poll& poll) {
  std::vector<Index> members;
  Rows own;
  std::vector<Tally> centre(tasks);
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    if (labels[expert] != group || rows[expert].empty()) continue;
    members.push_back(expert);
    own.push_back(rows[expert]);
    for (const auto& [task, weight, value] : rows[expert]) centre[task].add(1, value);
  }
  for (Row& row : own) {
    for (auto& [task, weight, value] : row) value -= centre[task].mean;
  }
  const auto widest = std::max_element(
      centre.begin(), centre.end(),
      [](const Tally& one, const Tally& other) { return one.squares < other.squares; });
  Division best;
  if (widest == centre.end() || !(widest->squares > 0)) return best;
  for (const auto& scores :
       {principal_components(own, tasks, 1, kDividingSteps, random, poll)[0].scores,
        column_of(own, static_cast<Index>(widest - centre.begin()))}) {
    Labels halves = split(scores);
    const double gain = improve(own, tasks, 2, halves, poll);
    if (gain <= best.gain) continue;
    best = {{}, gain};
    for (Index place = 0; place < size_of(members); ++place) {
      if (halves[place] == 1) best.leaving.push_back(members[place]);
    }
  }
  return best;
}

// The seeding of k-means++ (Arthur and Vassilvitskii, 2007), with gaps in a seed read as zero.
Labels by_seeds(const Rows& rows, Index tasks, Index groups, Stream& random) {
  Labels labels(rows.size(), 0);
  std::vector<double> distances(rows.size(), HUGE_VAL);
  std::size_t seed = random.below(rows.size());
  for (Label group = 0; group < groups; ++group) {
    std::vector<double> centre(tasks);
    for (const auto& [task, weight, value] : rows[seed]) centre[task] = value;
    double total = 0;
    for (std::size_t expert = 0; expert < rows.size(); ++expert) {
      double distance = 0;
      for (const auto& [task, weight, value] : rows[expert])
        distance += (value - centre[task]) * (value - centre[task]);
      if (distance < distances[expert]) labels[expert] = group;
      distances[expert] = std::min(distances[expert], distance);
      total += distances[expert];
      if (random.uniform() * total < distances[expert]) seed = expert;
    }
  }
  return labels;
}

}  // namespace

Labels divided(const Rows& rows, Index tasks, Labels labels, Index groups, Index more,
               Stream& random, const Poll& poll) {
  std::vector<Division> divisions;
  for (Label next = groups; next < more; ++next) {
    while (size_of(divisions) < next)
      divisions.push_back(divide(rows, tasks, labels, size_of(divisions), random, poll));
    const auto best = std::max_element(
        divisions.begin(), divisions.end(),
        [](const Division& one, const Division& other) { return one.gain < other.gain; });
    for (const Index expert : best->leaving) labels[expert] = next;
    if (next + 1 < more)
      *best =
          divide(rows, tasks, labels, static_cast<Label>(best - divisions.begin()), random, poll);
  }
  return labels;
}

Labels k_means(const Rows& rows, Index tasks, Index groups, int starts, Stream& random,
               const Poll& poll) {
  std::vector<Labels> tries{divided(rows, tasks, Labels(rows.size()), 1, groups, random, poll)};
  for (int start = 0; start < starts; ++start)
    tries.push_back(by_seeds(rows, tasks, groups, random));
  std::vector<double> betweens(tries.size());
  const auto try_out = [&](Index start, const Poll& own) {
    betweens[start] = improve(rows, tasks, groups, tries[start], own);
  };
  share_work(size_of(tries), count_cells(rows) * groups * size_of(tries), try_out, poll);
  Labels best = std::move(tries[place_of_most(betweens)]);
  const double most_between = betweens[place_of_most(betweens)];
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    if (rows[expert].empty() || !(most_between > 0)) best[expert] = kUndecided;
  }
  return best;
}

Labels seeded_k_means(const Rows& rows, Index tasks, Index groups, Stream& random,
                      const Poll& poll) {
  Labels labels = by_seeds(rows, tasks, groups, random);
  improve(rows, tasks, groups, labels, poll);
  return labels;
}

Labels plainest_split(const Rows& rows, Index tasks) {
  std::vector<std::vector<double>> columns(tasks);
  for (const Row& row : rows) {
    for (const auto& [task, weight, value] : row) columns[task].push_back(value);
  }
  Index plainest = kNone;
  double most_evidence = 0;
  for (Index task = 0; task < tasks; ++task) {
    std::vector<double>& values = columns[task];
    const double size = size_of(values);
    if (size < kFewestValues) continue;
    std::sort(values.begin(), values.end());
    const double share = best_cut(values).between /
                         std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    const auto distinct =
        static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
    const double evidence = size * (share - kPlainShare);
    if (2 * distinct <= size || !(evidence > most_evidence)) continue;
    most_evidence = evidence;
    plainest = task;
  }
  return plainest == kNone ? Labels{} : split(column_of(rows, plainest));
}

}  // namespace banditclust
