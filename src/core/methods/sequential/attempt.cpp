#include "core/methods/sequential/attempt.h"

#include <algorithm>
#include <cmath>

namespace banditclust {

void Side::tighten(Count number, double rho, const ErrorBudget& error_budget) {
  if (pool.count <= 0) return;
  const double width = error_budget.half_width(number, rho, pool.count);
  lower = std::max(lower, pool.mean - width);
  upper = std::min(upper, pool.mean + width);
}

void add_limits(Frame& limits, Index task, Label label, const Tally& draws, const Side& side) {
  limits.places["task"].push_back(task);
  limits.places["label"].push_back(label);
  limits.numbers["draws"].push_back(draws.count);
  limits.numbers["mean"].push_back(draws.count > 0 ? draws.mean : std::nan(""));
  limits.numbers["lower"].push_back(side.lower);
  limits.numbers["upper"].push_back(side.upper);
}

void Attempt::add(Label side, const Tally& draws, const ErrorBudget& error_budget) {
  if (frozen) return;
  sides[side].pool.add(draws);
  sides[side].tighten(number, rho, error_budget);
}

void Attempt::add(Label side, const Harvest& harvest, const ErrorBudget& error_budget) {
  frozen = frozen || harvest.lost;
  add(side, harvest.draws, error_budget);
}

double Attempt::gap() const {
  return std::max(top() - bottom(), std::abs(sides[0].pool.mean - sides[1].pool.mean));
}

void Attempt::persist(const Archive& archive, std::vector<Attempt>& attempts, Index tasks) {
  archive.length("number", attempts);
  archive.field("number", attempts, &Attempt::number, {1, kCounts.high});
  archive.field("task", attempts, &Attempt::task, below(tasks));
  archive.field("rho", attempts, &Attempt::rho, {std::numeric_limits<double>::min()});
  archive.field("pooled", attempts, &Attempt::pooled);
  archive.field("frozen", attempts, &Attempt::frozen);
  archive.field("renewed", attempts, &Attempt::renewed);
  for (const int side : {0, 1}) {
    const Archive own = archive.scope(side == 0 ? "first" : "second");
    own.field(
        "count", attempts, [side](Attempt& a) -> double& { return a.sides[side].pool.count; },
        kCounts);
    own.field("mean", attempts, [side](Attempt& a) -> double& { return a.sides[side].pool.mean; });
    own.field("lower", attempts, [side](Attempt& a) -> double& { return a.sides[side].lower; });
    own.field("upper", attempts, [side](Attempt& a) -> double& { return a.sides[side].upper; });
  }
}

}  // namespace banditclust
