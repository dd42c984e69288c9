#include "core/methods/sequential/wave.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

// The k with drift * k + caution * sqrt(k) = distance.
double draws_to_reach(double distance, double drift, double caution) {
  const double root = (std::sqrt(caution * caution + 4 * drift * distance) - caution) / (2 * drift);
  return root * root;
}

}  // namespace

void Wave::begin(std::vector<Index> experts, Index certificate, const Test& test, Roster& roster) {
  active_ = std::move(experts);
  certificate_ = certificate;
  test_ = test;
  finished_ = {};
  for (const Index expert : active_) roster.begin_trial(expert, certificate);
}

void Wave::propose(Batch& batch, const Attempt& attempt, const Roster& roster, const Noise& noise,
                   const Tuning& tuning) const {
  const std::array<double, 2> caution{tuning.caution * noise.deviation(attempt.sides[0].inference),
                                      tuning.caution * noise.deviation(attempt.sides[1].inference)};
  batch.resize(active_.size());
  for (std::size_t place = 0; place < active_.size(); ++place) {
    const Tally& draws = roster.records()[active_[place]].draws;
    const double moved = sum(draws, attempt);
    const std::array<double, 2> left{test_.boundary[0] + moved, test_.boundary[1] - moved};
    const int nearer = left[1] * test_.drift[0] < left[0] * test_.drift[1] ? 1 : 0;
    const double wish = draws_to_reach(left[nearer], test_.drift[nearer], caution[nearer]);
    // The floor starts small and grows with the trial, which bounds a straggler's rounds.
    const double least =
        tuning.straggler_growth * draws.count * std::min(3.0, draws.count / test_.cost);
    batch[place] = {active_[place], attempt.task, whole_draws(std::max(wish, least) + 0.5)};
  }
}

bool Wave::absorb(const Batch& batch, const Answers& answers, Attempt& attempt, Roster& roster,
                  const ErrorBudget& error_budget) {
  bool paid_loss = false;
  std::size_t kept = 0;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const Index expert = active_[entry];
    Tally& draws = roster[expert].draws;
    if (answers[entry].lost) {
      paid_loss = paid_loss || batch[entry].count > 0 || draws.count > 0;
      continue;
    }
    draws.add(answers[entry]);
    const double moved = sum(draws, attempt);
    const Label label = moved > 0 ? 1 : 0;
    if (draws.count > 0 && std::abs(moved) >= test_.boundary[label]) {
      roster.label(expert, label);
      finished_[label].add(draws);
    } else {
      active_[kept++] = expert;
    }
  }
  active_.resize(kept);
  if (attempt.pooled && paid_loss) attempt.frozen = true;
  if (attempt.pooled && !running()) {
    for (const Label side : {0, 1}) attempt.add(side, finished_[side], error_budget);
  }
  return paid_loss;
}

bool Wave::awaits(const Batch& pending) const {
  return std::equal(active_.begin(), active_.end(), pending.begin(), pending.end(),
                    [](Index expert, const Request& request) { return expert == request.expert; });
}

void Wave::persist(const Archive& archive, Index experts, Index certificates) {
  archive.list("active", active_, below(experts));
  archive.value("certificate", certificate_, none_or_below(certificates));
  archive.require(!running() || certificate_ != kNone, "certificate");
  archive.value("mid", test_.mid);
  archive.fixed("boundary", test_.boundary, {0});
  archive.fixed("drift", test_.drift, {0});
  archive.value("cost", test_.cost, {0});
  archive.scope("finished").tallies(finished_);
}

}  // namespace banditclust
