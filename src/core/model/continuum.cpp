#include "core/model/continuum.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace banditclust {
namespace {

// The line is a grid, with the rest of the experts at 0 and the class at 1.
constexpr int kPerUnit = 10;
constexpr int kZero = 20;
constexpr int kPoints = 51;
constexpr Index kMostLines = 4;
constexpr std::size_t kMostExperts = 1000;
constexpr std::size_t kMostCells = 50000;
constexpr int kSteps = 60;

constexpr double kWidest = 1.4;      // a wider hump of binary answers is two clumps
constexpr double kNearlyAsGood = 4;  // in log likelihood
constexpr double kNever = 1e-300;

using Grid = std::array<double, kPoints>;

double place_of(int point) { return static_cast<double>(point - kZero) / kPerUnit; }

// The classes other than `own`, as one.
ClassFit rest_of(const std::vector<ClassFit>& classes, const std::vector<double>& shares,
                 Label own) {
  ClassFit rest{0, 0, 0};
  for (Label label = 0; label < size_of(classes); ++label) {
    const double share = label == own ? 0 : shares[label] / (1 - shares[own]);
    rest.mean += share * classes[label].mean;
    rest.variance += share * classes[label].variance;
    rest.doubt += share * classes[label].doubt;
  }
  return rest;
}

// A class at `place` on the line. Chances move on the logit scale, where the line has no end.
ClassFit along(const Scale& scale, ClassFit rest, const ClassFit& own, double place) {
  if (!scale.two_valued) {
    rest.mean += place * (own.mean - rest.mean);
    return rest;
  }
  const auto logit = [&scale](double mean) {
    const double chance = chance_of_high(scale, mean);
    return std::log(chance / (1 - chance));
  };
  const double chance =
      1 / (1 + std::exp((place - 1) * logit(rest.mean) - place * logit(own.mean)));
  rest.mean = (scale.low + chance * (scale.high - scale.low) - scale.centre) / scale.spread;
  return rest;
}

// How likely an expert's cells are at each place, with the line drawn through the others.
Grid likelihoods(const Standardised& scores, Mixture& mixture, Index expert, Label own) {
  Grid logs{};
  std::vector<ClassFit> classes;
  mixture.enter(expert, -1);
  const std::vector<double> shares = mixture.shares();
  for (const Entry& entry : scores.rows[expert]) {
    const Scale& scale = scores.scales[entry.task];
    mixture.fit(entry.task, classes);
    const ClassFit rest = rest_of(classes, shares, own);
    for (int point = 0; point < kPoints; ++point) {
      logs[point] +=
          CellLaw(scale, along(scale, rest, classes[own], place_of(point))).log_density(entry);
    }
  }
  mixture.enter(expert, 1);
  const double most = *std::max_element(logs.begin(), logs.end());
  for (double& value : logs) value = std::exp(value - most);
  return logs;
}

double log_likelihood(const std::vector<Grid>& experts, const Grid& weights) {
  double sum = 0;
  for (const Grid& expert : experts)
    sum += std::log(std::inner_product(expert.begin(), expert.end(), weights.begin(), kNever));
  return sum;
}

// The best log likelihood of any weights on the places that have some at the start, by EM.
double best_weights(const std::vector<Grid>& experts, Grid weights) {
  for (int step = 0; step < kSteps; ++step) {
    Grid counts{};
    for (const Grid& expert : experts) {
      const double chance =
          std::inner_product(expert.begin(), expert.end(), weights.begin(), kNever);
      const double share = 1 / chance / size_of(experts);
      for (int point = 0; point < kPoints; ++point)
        counts[point] += expert[point] * weights[point] * share;
    }
    weights = counts;
  }
  return log_likelihood(experts, weights);
}

// The best log likelihood of one hump, round or flat, with a width of its own on each side.
double best_hump(const std::vector<Grid>& experts) {
  using Hump = std::array<double, 3>;  // its top and its widths
  const auto fit = [&experts](const Hump& hump, int power) {
    if (std::min(hump[1], hump[2]) < 0.05 || std::max(hump[1], hump[2]) > kWidest) return -HUGE_VAL;
    Grid weights;
    for (int point = 0; point < kPoints; ++point) {
      const double away = place_of(point) - hump[0];
      weights[point] = std::exp(-std::pow(away / hump[away < 0 ? 1 : 2], power));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), kNever);
    return log_likelihood(experts, weights) - size_of(experts) * std::log(total);
  };
  double best = -HUGE_VAL;
  for (const int power : {2, 6}) {
    Hump hump{0.4, 0.8, 0.8};
    double most = fit(hump, power);
    // Moving the top while its sides stay is the move that single steps would miss.
    constexpr std::array<Hump, 4> kMoves{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, -1}}};
    for (double step = 0.32; step > 0.01;) {
      const double before = most;
      for (const Hump& move : kMoves) {
        for (const double signed_step : {step, -step}) {
          Hump next = hump;
          for (std::size_t part = 0; part < next.size(); ++part)
            next[part] += signed_step * move[part];
          const double found = fit(next, power);
          if (found <= most + 0.01) continue;
          most = found;
          hump = next;
        }
      }
      if (most == before) step /= 2;
    }
    best = std::max(best, most);
  }
  return best;
}

// How many places can be told apart within a unit of the line.
double resolution(const std::vector<Grid>& experts) {
  double sum = 0;
  for (const Grid& expert : experts)
    sum += kPerUnit / std::accumulate(expert.begin(), expert.end(), 0.0);
  return sum / std::max(1, size_of(experts));
}

// The classes that lie farthest from the rest.
std::vector<Label> most_distinct(const Standardised& scores, const Mixture& mixture) {
  const std::vector<double> shares = mixture.shares();
  std::vector<double> distances(shares.size());
  std::vector<ClassFit> classes;
  for (Index task = 0; task < size_of(scores.scales); ++task) {
    const double variance = mixture.fit(task, classes).variance;
    for (Label own = 0; own < size_of(shares); ++own) {
      const double gap = classes[own].mean - rest_of(classes, shares, own).mean;
      distances[own] += scores.scales[task].cells * gap * gap / variance;
    }
  }
  std::vector<Label> labels(shares.size());
  std::iota(labels.begin(), labels.end(), 0);
  std::stable_sort(labels.begin(), labels.end(), [&distances](Label one, Label other) {
    return distances[one] > distances[other];
  });
  // Two classes share their line.
  labels.resize(labels.size() == 2 ? 1 : std::min(kMostLines, size_of(labels)));
  return labels;
}

}  // namespace

bool shows_gap(const Standardised& scores, const Memberships& memberships, Stream& random,
               const Poll& poll) {
  Mixture mixture(scores, memberships.with_abilities(false));
  mixture.converge(poll);
  std::vector<Index> sample;
  std::size_t cells = 0;
  for (const Index expert : random.permutation(memberships.experts())) {
    if (sample.size() == kMostExperts || (cells > kMostCells && sample.size() >= 100)) break;
    sample.push_back(expert);
    cells += scores.rows[expert].size();
  }
  Grid even;
  even.fill(1.0 / kPoints);
  Grid ends{};
  ends[kZero] = ends[kZero + kPerUnit] = 0.5;
  for (const Label own : most_distinct(scores, mixture)) {
    std::vector<Grid> experts;
    for (const Index expert : sample) {
      poll();
      const Grid grid = likelihoods(scores, mixture, expert, own);
      // Those who lie beyond the grid would pile up at its ends, as a false hump.
      const bool beyond = std::max(grid.front(), grid.back()) == 1 &&
                          std::max(grid[kZero], grid[kZero + kPerUnit]) < 1e-3;
      if (!beyond) experts.push_back(grid);
    }
    const double hump = best_hump(experts);
    // Noisy places hide a valley, but two points may still fit about as well as any hump.
    const double misfit = hump - best_weights(experts, ends);
    if (misfit < kNearlyAsGood) return true;
    // Free weights gain more by chance if the places are many, sharp, or far from two points. The
    // constants were set on simulated continua.
    const double by_chance = 1.5 + 2 * resolution(experts) + 0.37 * std::sqrt(misfit);
    const double few = std::min(1.0, std::pow(size_of(experts) / 400.0, 0.25));
    if (best_weights(experts, even) > hump + few * by_chance) return true;
  }
  return false;
}

}  // namespace banditclust
