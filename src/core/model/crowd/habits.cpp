#include "core/model/crowd/habits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/model/memberships.h"

namespace banditclust {
namespace {

// Before any answer, a group is taken to be right so often, as if on so many answers. That says
// which way round the options are.
constexpr double kUsualAccuracy = 0.7;
constexpr double kUsualAccuracyWorth = 5;
// A group's matrix is drawn toward one accuracy with all mistakes alike, by so many answers for
// each option. Rare options have too few answers to do without.
constexpr double kPlainWorth = 2;
// Fewer hits than this tell nothing of a worker's group.
constexpr double kFewestHits = 1e-3;

// The groups are chosen on at most so many workers, with so many steps of EM from each start.
constexpr Index kMostJudged = 1500;
constexpr int kSettlingSteps = 12;
// A new group starts with this share, and its first worker's habits are blended with the old
// groups' by so many answers.
constexpr double kNewShare = 0.15;
constexpr double kNewGroupWorth = 2;

// Evenly spaced workers.
HabitCounts sample_of(const HabitCounts& counts) {
  HabitCounts sample(std::min(kMostJudged, counts.workers), counts.options);
  for (Index place = 0; place < sample.workers; ++place) {
    const auto worker =
        static_cast<Index>(static_cast<Count>(place) * counts.workers / sample.workers);
    std::copy_n(&counts.hits[counts.place(worker)], counts.cells(),
                &sample.hits[sample.place(place)]);
    std::copy_n(&counts.exposures[counts.place(worker)], counts.cells(),
                &sample.exposures[sample.place(place)]);
  }
  return sample;
}

void normalise_rows(double* matrix, Index options) {
  for (Index truth = 0; truth < options; ++truth, matrix += options) {
    const double total = std::accumulate(matrix, matrix + options, 0.0);
    for (Index answer = 0; answer < options; ++answer) matrix[answer] /= total;
  }
}

}  // namespace

double HabitCounts::accuracy(Index worker) const {
  double right = kUsualAccuracyWorth * kUsualAccuracy;
  double all = kUsualAccuracyWorth;
  for (Index cell = 0; cell < cells(); ++cell) {
    all += hits[place(worker) + cell];
    right += cell % (options + 1) == 0 ? hits[place(worker) + cell] : 0;
  }
  return right / all;
}

WorkerGroups::WorkerGroups(const HabitCounts& counts, Index groups)
    : cells_(counts.cells()),
      shares_(groups),
      chances_(static_cast<std::size_t>(counts.workers) * groups) {
  std::vector<std::pair<double, Index>> ranked;
  ranked.reserve(counts.workers);
  for (Index worker = 0; worker < counts.workers; ++worker)
    ranked.emplace_back(counts.accuracy(worker), worker);
  std::sort(ranked.begin(), ranked.end());
  for (std::size_t rank = 0; rank < ranked.size(); ++rank)
    chances_[static_cast<std::size_t>(ranked[rank].second) * groups +
             rank * groups / ranked.size()] = 1;
  learn(counts);
}

// Each entry of a worker's matrix has a gamma law about its group's, and is integrated out.
double WorkerGroups::sort(const HabitCounts& counts) {
  std::vector<double> log_gammas(matrices_.size());
  std::transform(matrices_.begin(), matrices_.end(), log_gammas.begin(),
                 [](double entry) { return std::lgamma(kGroupWorth * entry); });
  chances_.resize(static_cast<std::size_t>(counts.workers) * groups());
  surprises_.assign(counts.workers, 0);
  double evidence = 0;
  for (Index worker = 0; worker < counts.workers; ++worker) {
    double* logs = &chances_[static_cast<std::size_t>(worker) * groups()];
    std::transform(shares_.begin(), shares_.end(), logs,
                   [](double share) { return std::log(share); });
    double best = 0;  // what a group of this worker alone would get, about
    for (Index cell = 0; cell < cells_; ++cell) {
      const double hits = counts.hits[counts.place(worker) + cell];
      const double exposure = counts.exposures[counts.place(worker) + cell];
      const double log_rate = std::log1p(exposure / kGroupWorth);
      const auto term = [&](double shape, double log_gamma) {
        return (hits > kFewestHits ? std::lgamma(hits + shape) - log_gamma : 0) - shape * log_rate;
      };
      for (Label group = 0; group < groups(); ++group) {
        const std::size_t place = static_cast<std::size_t>(group) * cells_ + cell;
        logs[group] += term(kGroupWorth * matrices_[place], log_gammas[place]);
      }
      const double own = kGroupWorth * hits / exposure;
      best += hits > kFewestHits ? term(own, std::lgamma(own)) : 0;
    }
    const double total = log_sum(logs, groups());
    for (Label group = 0; group < groups(); ++group) logs[group] = std::exp(logs[group] - total);
    surprises_[worker] = best - total;
    evidence += total;
  }
  return evidence;
}

void WorkerGroups::learn(const HabitCounts& counts) {
  const Index options = counts.options;
  matrices_.resize(static_cast<std::size_t>(groups()) * cells_);
  for (Label group = 0; group < groups(); ++group) {
    std::vector<double> hits(cells_);
    std::vector<double> exposures(cells_);
    double members = 1;
    for (Index worker = 0; worker < counts.workers; ++worker) {
      members += chance(worker, group);
      for (Index cell = 0; cell < cells_; ++cell) {
        // However many answers a worker has, it shows its group's matrix only as well as its own is
        // near to that.
        const double exposure = counts.exposures[counts.place(worker) + cell];
        const double weight = chance(worker, group) * kGroupWorth / (kGroupWorth + exposure);
        hits[cell] += weight * counts.hits[counts.place(worker) + cell];
        exposures[cell] += weight * exposure;
      }
    }
    shares_[group] = members / (counts.workers + groups());
    Tally right{kUsualAccuracyWorth, kUsualAccuracy};
    Tally wrong{kUsualAccuracyWorth * (options - 1), (1 - kUsualAccuracy) / (options - 1)};
    const auto plain = [&](Index cell) -> Tally& {
      return cell % (options + 1) == 0 ? right : wrong;
    };
    for (Index cell = 0; cell < cells_; ++cell)
      plain(cell).add(exposures[cell], hits[cell] / exposures[cell]);
    double* matrix = &matrices_[static_cast<std::size_t>(group) * cells_];
    const double worth = kPlainWorth * options;
    for (Index cell = 0; cell < cells_; ++cell)
      matrix[cell] = (hits[cell] + worth * plain(cell).mean) / (exposures[cell] + worth);
    normalise_rows(matrix, options);
  }
}

void WorkerGroups::expect(Index worker, double* matrix) const {
  std::fill_n(matrix, cells_, 0);
  for (Label group = 0; group < groups(); ++group) {
    for (Index cell = 0; cell < cells_; ++cell)
      matrix[cell] +=
          chance(worker, group) * matrices_[static_cast<std::size_t>(group) * cells_ + cell];
  }
}

WorkerGroups WorkerGroups::with_group_of(Index worker, const HabitCounts& counts) const {
  std::vector<double> matrix(cells_);
  expect(worker, matrix.data());
  for (Index cell = 0; cell < cells_; ++cell) {
    matrix[cell] = (counts.hits[counts.place(worker) + cell] + kNewGroupWorth * matrix[cell]) /
                   (counts.exposures[counts.place(worker) + cell] + kNewGroupWorth);
  }
  normalise_rows(matrix.data(), counts.options);
  WorkerGroups more = *this;
  more.matrices_.insert(more.matrices_.end(), matrix.begin(), matrix.end());
  for (double& share : more.shares_) share *= 1 - kNewShare;
  more.shares_.push_back(kNewShare);
  return more;
}

double WorkerGroups::settle(const HabitCounts& counts) {
  for (int step = 0; step < kSettlingSteps; ++step) {
    sort(counts);
    learn(counts);
  }
  return sort(counts);
}

// Each number of groups is begun from slices by accuracy, and from the last one's worst fitted
// worker.
WorkerGroups WorkerGroups::best(const HabitCounts& counts, Index fewest, Index most,
                                const Poll& poll) {
  const HabitCounts sample = sample_of(counts);
  // Schwarz's penalty, for a share and about one free number in each row.
  const double penalty = (counts.options + 1) * std::log(sample.workers + 1) / 2;
  WorkerGroups chosen;
  WorkerGroups last;
  double best_score = -HUGE_VAL;
  for (Index groups = 1; groups <= most; ++groups) {
    poll();
    WorkerGroups found(sample, groups);
    double evidence = found.settle(sample);
    if (groups > 1) {
      WorkerGroups grown = last.with_group_of(place_of_most(last.surprises_), sample);
      if (const double other = grown.settle(sample); other > evidence)
        std::tie(found, evidence) = std::tie(grown, other);
    }
    last = found;
    if (groups < fewest || evidence - groups * penalty <= best_score) continue;
    best_score = evidence - groups * penalty;
    chosen = found;
  }
  chosen.sort(counts);
  return chosen;
}

void WorkerGroups::persist(const Archive& archive, Index options) {
  cells_ = options * options;
  archive.list("share", shares_, kPositive);
  archive.require(!shares_.empty(), "share");
  matrices_.resize(shares_.size() * cells_);
  archive.fixed("matrix", matrices_, kPositive);
}

}  // namespace banditclust
