#include "core/model/k_means.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace banditclust {
namespace {

struct Cut {
  double at = 0;       // the greatest value of the lower part
  double between = 0;  // the sum of squares between the parts
};

// The cut that leaves the least spread within its two parts.
Cut best_cut(const std::vector<double>& sorted) {
  const double size = size_of(sorted);
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / size;
  Cut best{sorted.front(), 0};
  double sum = 0;
  for (Index below = 1; below < size_of(sorted); ++below) {
    sum += sorted[below - 1] - mean;
    const double between = sum * sum * size / below / (size - below);
    if (between > best.between && sorted[below] > sorted[below - 1])
      best = {sorted[below - 1], between};
  }
  return best;
}

std::vector<Label> split(const std::vector<double>& scores) {
  std::vector<double> sorted = scores;
  std::sort(sorted.begin(), sorted.end());
  const double cut = best_cut(sorted).at;
  std::vector<Label> labels(scores.size());
  std::transform(scores.begin(), scores.end(), labels.begin(),
                 [cut](double score) { return score > cut ? 1 : 0; });
  return labels;
}

std::vector<double> projection(const Rows& rows, const std::vector<double>& direction) {
  std::vector<double> scores(rows.size());
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    for (const auto& [task, weight, value] : rows[expert])
      scores[expert] += value * direction[task];
  }
  return scores;
}

// Hartigan's rule: moves one row at a time while that lowers the spread within the groups.
// Returns the spread between them.
double improve(const Rows& rows, Index tasks, Index groups, std::vector<Label>& labels,
               const Poll& poll) {
  constexpr int kMostSweeps = 30;
  std::vector<Tally> centres(static_cast<std::size_t>(tasks) * groups);
  const auto on = [&](Index task) { return &centres[static_cast<std::size_t>(task) * groups]; };
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    for (const auto& [task, weight, value] : rows[expert]) on(task)[labels[expert]].add(1, value);
  }
  bool moved = true;
  for (int sweep = 0; moved && sweep < kMostSweeps; ++sweep) {
    poll();
    moved = false;
    for (std::size_t expert = 0; expert < rows.size(); ++expert) {
      const Label from = labels[expert];
      Label to = from;
      double most_gain = 0;
      for (Label group = 0; group < groups; ++group) {
        if (group == from) continue;
        double gain = 0;
        for (const auto& [task, weight, value] : rows[expert]) {
          const Tally& own = on(task)[from];
          const Tally& other = on(task)[group];
          gain +=
              (value - own.mean) * (value - own.mean) * own.count / std::max(1.0, own.count - 1) -
              (value - other.mean) * (value - other.mean) * other.count / (other.count + 1);
        }
        if (!(gain > most_gain)) continue;
        most_gain = gain;
        to = group;
      }
      if (to == from) continue;
      for (const auto& [task, weight, value] : rows[expert]) {
        Tally& own = on(task)[from];
        own.count -= 1;
        own.mean = own.count > 0 ? own.mean - (value - own.mean) / own.count : 0;
        on(task)[to].add(1, value);
      }
      labels[expert] = to;
      moved = true;
    }
  }
  double between = 0;
  for (const Tally& centre : centres) between += centre.count * centre.mean * centre.mean;
  return between;
}

// How one group would best be cut in two: the rows that would leave it, and the spread removed.
struct Division {
  std::vector<Index> leaving;
  double gain = 0;
};

Division divide(const Rows& rows, Index tasks, const std::vector<Label>& labels, Label group,
                Stream& random, const Poll& poll) {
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
  Division division;
  std::vector<Label> halves = two_means(own, tasks, random, poll);
  if (own.empty() || halves.front() == kUndecided) return division;
  division.gain = improve(own, tasks, 2, halves, poll);
  for (Index place = 0; place < size_of(members); ++place) {
    if (halves[place] == 1) division.leaving.push_back(members[place]);
  }
  return division;
}

std::vector<Label> by_division(const Rows& rows, Index tasks, Index groups, Stream& random,
                               const Poll& poll) {
  std::vector<Label> labels(rows.size(), 0);
  std::vector<Division> divisions{divide(rows, tasks, labels, 0, random, poll)};
  for (Label next = 1; next < groups; ++next) {
    const auto best = std::max_element(
        divisions.begin(), divisions.end(),
        [](const Division& one, const Division& other) { return one.gain < other.gain; });
    for (const Index expert : best->leaving) labels[expert] = next;
    if (next + 1 == groups) break;
    *best = divide(rows, tasks, labels, static_cast<Label>(best - divisions.begin()), random, poll);
    divisions.push_back(divide(rows, tasks, labels, next, random, poll));
  }
  return labels;
}

// The seeding of k-means++ (Arthur and Vassilvitskii, 2007), with gaps in a seed read as zero.
std::vector<Label> by_seeds(const Rows& rows, Index tasks, Index groups, Stream& random) {
  std::vector<Label> labels(rows.size(), 0);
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

std::vector<Label> two_means(const Rows& rows, Index tasks, Stream& random, const Poll& poll) {
  constexpr int kRandomStarts = 4;
  constexpr int kSpectralSteps = 60;
  std::vector<Label> best(rows.size(), kUndecided);
  std::vector<double> widths(tasks);
  for (const Row& row : rows) {
    for (const auto& [task, weight, value] : row) widths[task] += value * value;
  }
  const auto widest = std::max_element(widths.begin(), widths.end());
  if (!(*widest > 0)) return best;

  double most_between = -1;
  const auto start_from = [&](const std::vector<double>& scores) {
    std::vector<Label> labels = split(scores);
    const double between = improve(rows, tasks, 2, labels, poll);
    if (between <= most_between) return;
    most_between = between;
    best = labels;
  };
  start_from(spectral_scores(rows, tasks, kSpectralSteps, random, poll));
  std::vector<double> direction(tasks);
  direction[widest - widths.begin()] = 1;
  start_from(projection(rows, direction));
  for (int start = 0; start < kRandomStarts; ++start) {
    direction.assign(tasks, 0);
    for (const auto& [task, weight, value] : rows[random.below(rows.size())])
      direction[task] = value;
    start_from(projection(rows, direction));
  }
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    if (rows[expert].empty()) best[expert] = kUndecided;
  }
  return best;
}

std::vector<Label> k_means(const Rows& rows, Index tasks, Index groups, Stream& random,
                           const Poll& poll) {
  constexpr int kSeededStarts = 8;
  if (groups == 2) return two_means(rows, tasks, random, poll);
  std::vector<Label> best = by_division(rows, tasks, groups, random, poll);
  double most_between = improve(rows, tasks, groups, best, poll);
  for (int start = 0; start < kSeededStarts; ++start) {
    std::vector<Label> labels = by_seeds(rows, tasks, groups, random);
    const double between = improve(rows, tasks, groups, labels, poll);
    if (between <= most_between) continue;
    most_between = between;
    best = std::move(labels);
  }
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    if (rows[expert].empty() || !(most_between > 0)) best[expert] = kUndecided;
  }
  return best;
}

std::vector<Label> seeded_k_means(const Rows& rows, Index tasks, Index groups, Stream& random,
                                  const Poll& poll) {
  std::vector<Label> labels = by_seeds(rows, tasks, groups, random);
  improve(rows, tasks, groups, labels, poll);
  return labels;
}

std::vector<Label> with_one_more(const Rows& rows, Index tasks, std::vector<Label> labels,
                                 Index groups, Stream& random, const Poll& poll) {
  Division best;
  for (Label group = 0; group < groups; ++group) {
    Division division = divide(rows, tasks, labels, group, random, poll);
    if (division.gain > best.gain) best = std::move(division);
  }
  for (const Index expert : best.leaving) labels[expert] = groups;
  return labels;
}

std::optional<std::vector<Label>> plainest_split(const Rows& rows, Index tasks) {
  constexpr double kPlain = 0.85;  // of the variance; a cut explains 0.64 of a normal's
  std::vector<std::vector<double>> columns(tasks);
  for (const Row& row : rows) {
    for (const auto& [task, weight, value] : row) columns[task].push_back(value);
  }
  Entry cut{kNone};
  double most_evidence = 0;
  for (Index task = 0; task < tasks; ++task) {
    std::vector<double>& values = columns[task];
    const double size = size_of(values);
    if (size < 4) continue;
    std::sort(values.begin(), values.end());
    const Cut best = best_cut(values);
    const double share =
        best.between / std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    const auto distinct =
        static_cast<double>(std::unique(values.begin(), values.end()) - values.begin());
    const double evidence = size * (share - kPlain);
    if (2 * distinct <= size || !(evidence > most_evidence)) continue;
    most_evidence = evidence;
    cut = {task, 1, best.at};
  }
  if (cut.task == kNone) return std::nullopt;
  std::vector<Label> labels(rows.size(), kUndecided);
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    for (const auto& [task, weight, value] : rows[expert]) {
      if (task == cut.task) labels[expert] = value > cut.value ? 1 : 0;
    }
  }
  return labels;
}

}  // namespace banditclust
