#include "core/methods/sequential/planner.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

// Draws to cross a boundary: its distance over the drift, and the overshoot of the last draw.
double crossing_cost(double distance, double drift) {
  return std::max(1.0, (distance + 0.58) / drift + 0.3);
}

}  // namespace

Test Planner::test_at(double mid, const std::array<Rules, 2>& rules) const {
  Test test;
  test.mid = mid;
  for (const Label side : {attempt_.low(), attempt_.high()}) {
    const bool high = side == attempt_.high();
    const Tally& pool = attempt_.sides[side].pool;
    const double to_limit = high ? attempt_.top() - mid : mid - attempt_.bottom();
    const double to_mean = high ? pool.mean - mid : mid - pool.mean;
    test.boundary[1 - side] = rules[side].boundary(to_limit, to_mean);
    test.drift[side] = std::max(to_mean, to_limit);
  }
  for (const int side : {0, 1}) {
    test.cost += shares_[side] * crossing_cost(test.boundary[side], test.drift[side]);
  }
  return test;
}

Test Planner::best_test(double dither) const {
  std::array<Rules, 2> rules;
  for (const int side : {0, 1}) {
    const double draws = attempt_.frozen ? 0 : attempt_.sides[side].pool.count;
    rules[side] = error_budget_.rules(surprise_, attempt_.number, attempt_.rho, draws);
  }
  const auto at = [&](double share) {
    share += 0.01 * dither;
    return test_at((1 - share) * attempt_.bottom() + share * attempt_.top(), rules);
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
  const double pool = attempt_.sides[0].pool.count + attempt_.sides[1].pool.count;
  const double size = std::ceil(tuning.wave_growth * pool / cost_);
  return size * 1.5 > waiting ? waiting : size;
}

std::array<Count, 2> Planner::top_ups(double waiting, const Tuning& tuning) const {
  std::array<Count, 2> draws{};
  if (attempt_.frozen) return draws;
  const double wave = wave_size(waiting, tuning);
  for (const Label side : {0, 1}) {
    const Tally& pool = attempt_.sides[side].pool;
    const Count more = whole_draws(tuning.top_up * pool.count);
    Attempt tightened = attempt_;
    tightened.add(side, Tally{static_cast<double>(more), pool.mean}, error_budget_);
    const double saved = cost_ - Planner(tightened, error_budget_, shares_, surprise_).cost_;
    // The draws help until the waves have brought this side as many for free.
    const double helped = std::clamp(pool.count / (shares_[side] * cost_), wave, waiting);
    if (helped * saved > static_cast<double>(more)) draws[side] = more;
  }
  return draws;
}

double trial_cost(double gap, double surprise) { return crossing_cost(surprise / gap, gap / 2); }

double patience(double spent, double attempt_cost, const Tuning& tuning) {
  return tuning.patience * std::sqrt(0.25 * std::log1p(spent / (2 * attempt_cost)));
}

double attempt_cost(double gap, const ErrorBudget& error_budget, Count number) {
  // Widths shrink about as 1 / sqrt(draws) near draws = 4 rho.
  const double width = error_budget.half_width(number, 0.25, 1);
  return std::max(1.0, 4 * width * width / gap / gap);
}

}  // namespace banditclust
