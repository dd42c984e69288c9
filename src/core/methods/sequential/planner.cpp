#include "core/methods/sequential/planner.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

// Draws to cross a boundary: its distance over the drift, and the overshoot of the last draw.
double crossing_cost(double distance, double drift, double deviation) {
  return std::max(1.0, (distance + 0.58 * deviation) / drift + 0.3);
}

}  // namespace

Test Planner::test_at(double mid, const Terms& terms) const {
  const Noise& noise = error_budget_.noise();
  Test test;
  test.mid = mid;
  for (const Label side : {attempt_.low(), attempt_.high()}) {
    const bool high = side == attempt_.high();
    const Tally& pool = attempt_.sides[side].inference;
    const double to_limit = high ? attempt_.top() - mid : mid - attempt_.bottom();
    const double to_mean = high ? pool.mean - mid : mid - pool.mean;
    test.boundary[1 - side] = noise.boundary(attempt_.sides[side], attempt_.rho, mid, terms);
    test.drift[side] = std::max(to_mean, to_limit);
  }
  for (const int side : {0, 1}) {
    test.cost += shares_[side] * crossing_cost(test.boundary[side], test.drift[side],
                                               noise.deviation(attempt_.sides[side].inference));
  }
  return test;
}

Test Planner::best_test(double dither) const {
  const Terms terms = error_budget_.terms(threshold_, attempt_.number, attempt_.frozen);
  const auto at = [&](double share) {
    share += 0.01 * dither;
    return test_at((1 - share) * attempt_.bottom() + share * attempt_.top(), terms);
  };
  Test best = at(0.5);
  for (const double share : {0.1, 0.25, 0.4, 0.6, 0.75, 0.9}) {
    const Test test = at(share);
    if (test.cost < best.cost) best = test;
  }
  return best;
}

double Planner::wave_size(double waiting, const Tuning& tuning) const {
  if (attempt_.frozen || !attempt_.pooled) return waiting;
  const double pool = attempt_.sides[0].inference.count + attempt_.sides[1].inference.count;
  const double size = std::ceil(tuning.wave_growth * pool / cost_);
  return size * 1.5 > waiting ? waiting : size;
}

std::array<Count, 2> Planner::top_ups(double waiting, const Tuning& tuning) const {
  std::array<Count, 2> draws{};
  if (attempt_.frozen) return draws;
  const double wave = wave_size(waiting, tuning);
  for (const Label side : {0, 1}) {
    const Tally& pool = attempt_.sides[side].inference;
    const Count more = whole_draws(tuning.top_up * pool.count);
    const auto added = static_cast<double>(more);
    Attempt tightened = attempt_;
    tightened.add(side, Tally{added, pool.mean, pool.squares * added / pool.count}, error_budget_);
    const double saved = cost_ - Planner(tightened, error_budget_, shares_, threshold_).cost_;
    // The draws help until the waves have brought this side as many for free.
    const double helped = std::clamp(pool.count / (shares_[side] * cost_), wave, waiting);
    if (helped * saved > added) draws[side] = more;
  }
  return draws;
}

double trial_cost(double gap, double threshold) {
  return crossing_cost(threshold / gap, gap / 2, 1);
}

double patience(double spent, double attempt_cost, const Tuning& tuning) {
  return tuning.patience * std::sqrt(0.25 * std::log1p(spent / (2 * attempt_cost)));
}

double attempt_cost(double gap, const ErrorBudget& error_budget, Count number) {
  // Widths shrink about as 1 / sqrt(draws) near draws = 4 rho.
  const double squared_width = 1.25 * (std::log(5) + 2 * error_budget.limits_threshold(number));
  return std::max(1.0, 4 * squared_width / gap / gap);
}

}  // namespace banditclust
