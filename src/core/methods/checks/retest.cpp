#include "core/methods/checks/retest.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace banditclust {

void Retest::propose(Batch& batch, const Outcome& outcome, double allowance,
                     const Context& context) {
  const Cells& cells = context.cells;
  const Frame& experts = outcome.tables.at("experts");
  const std::vector<Index>& tasks = experts.places.at("task");
  const std::vector<double>& draws = experts.numbers.at("draws");
  const std::vector<double>& means = experts.numbers.at("mean");
  std::map<std::pair<Label, Index>, std::vector<Index>> members;
  Tally lengths;
  double cost = 0;
  for (Index expert = 0; expert < cells.experts(); ++expert) {
    if (outcome.labels[expert] == kUndecided || tasks[expert] == kNone ||
        !cells.open(expert, tasks[expert]))
      continue;
    members[{outcome.labels[expert], tasks[expert]}].push_back(expert);
    lengths.add(1, draws[expert]);
    cost += draws[expert] * context.prices[tasks[expert]];
  }
  // Each is asked about as often as in a trial, unless the allowance is more than that for all.
  const double share = std::min(1.0, allowance / cost);
  for (auto& [key, stratum] : members) {
    const Index size = size_of(stratum);
    const auto taken =
        static_cast<Index>(std::clamp<double>(2 * std::round(0.5 * share * size), 0, size));
    if (taken == 0) continue;
    Tally all;
    for (const Index expert : stratum) all.add(draws[expert], means[expert]);
    // A short trial says less of how far its expert lies from the rest.
    const auto score = [&](Index expert) {
      return (means[expert] - all.mean) * draws[expert] / (draws[expert] + 2 * lengths.mean);
    };
    std::stable_sort(stratum.begin(), stratum.end(),
                     [&](Index one, Index other) { return score(one) < score(other); });
    for (Index rank = 0; rank < taken; ++rank) {
      const bool high = 2 * rank >= taken;
      batch.push_back({stratum[high ? size - taken + rank : rank], key.second, kMaxCount});
      asked_.push_back({size_of(strata_), high});
    }
    strata_.emplace_back();
    for (const TaskLimits& limits : outcome.limits) {
      if (std::pair{limits.label, limits.task} == key) strata_.back().before.add(limits.draws);
    }
  }
  context.prices.cut_to(batch, allowance);
}

void Retest::absorb(const Answers& answers, const Noise& noise, std::vector<Finding>& findings) {
  std::vector<std::array<Tally, 2>> halves(strata_.size());
  for (std::size_t entry = 0; entry < answers.size(); ++entry) {
    halves[asked_[entry].stratum][asked_[entry].high ? 1 : 0].add(answers[entry]);
  }
  bool drifted = false;
  double contrast = 0;
  double precision = 0;
  // The 1 allows for the earlier draws having stopped at a time of their own choosing.
  const double most_drift = 2 * (std::log(2 * size_of(strata_) / kDriftLevel) + 1);
  for (std::size_t stratum = 0; stratum < strata_.size(); ++stratum) {
    const auto& [low, high] = halves[stratum];
    const double weight = 1 / (1 / low.count + 1 / high.count);
    contrast += weight * noise.difference(high, low);
    precision += weight;
    Tally now = low;
    now.add(high);
    const Tally& before = strata_[stratum].before;
    const double moved = noise.gap(now, before);
    drifted = drifted || moved * moved > most_drift * (1 / now.count + 1 / before.count);
  }
  if (contrast > std::sqrt(-2 * std::log(kSpreadLevel) * precision))
    findings.push_back({Finding::Kind::experts_differ});
  if (drifted) findings.push_back({Finding::Kind::drifted});
  strata_.clear();
  asked_.clear();
}

void Retest::persist(const Archive& archive, const Batch& pending) {
  archive.length("count", strata_);
  archive.tallies(strata_, &Stratum::before);
  archive.length("stratum", asked_);
  archive.field("stratum", asked_, &Asked::stratum, below(size_of(strata_)));
  archive.field("high", asked_, &Asked::high);
  archive.require(pending.size() == asked_.size(), "stratum");
}

}  // namespace banditclust
