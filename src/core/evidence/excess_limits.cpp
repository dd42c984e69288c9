#include "core/evidence/excess_limits.h"

namespace banditclust {
namespace {

// Limits are sought from this tolerance up to 1, by so many halvings.
constexpr double kLeastTolerance = -1;
constexpr int kHalvings = 12;

// `sign` is 1 for the claim that the excess is under the tolerance, and -1 for its being over.
bool proves(const std::vector<ExcessStep>& steps, double tolerance, double sign, double goal) {
  SumTest test(sign > 0 ? match_bound(tolerance) : kMismatchBound);
  for (const auto& [step, is_known, excess, agreement] : steps) {
    if (is_known) {
      test.add(step, sign * (tolerance * agreement - excess));
    } else {
      test.add_worst(step);
    }
    if (test.wealth() >= goal) return true;
  }
  return false;
}

// It only ever gives a tolerance that was proved, or else `none`.
double limit(const std::vector<ExcessStep>& steps, double sign, double goal, double none) {
  double found = none;
  double low = kLeastTolerance;
  double high = 1;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (low + high) / 2;
    const bool is_proved = proves(steps, middle, sign, goal);
    if (is_proved) found = middle;
    (is_proved == (sign > 0) ? high : low) = middle;
  }
  return found;
}

}  // namespace

double upper_excess_limit(const std::vector<ExcessStep>& steps, double goal) {
  return limit(steps, 1, goal, 1);
}

double lower_excess_limit(const std::vector<ExcessStep>& steps, double goal) {
  return limit(steps, -1, goal, -HUGE_VAL);
}

}  // namespace banditclust
