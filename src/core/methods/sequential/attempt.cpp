#include "core/methods/sequential/attempt.h"

#include <algorithm>
#include <cmath>

namespace banditclust {

void Attempt::add(Label side, const Tally& draws, const ErrorBudget& error_budget) {
  if (frozen || draws.count <= 0) return;
  Side& own = sides[side];
  own.pool.add(draws);
  const double width = error_budget.half_width(number, rho, own.pool.count);
  own.lower = std::max(own.lower, own.pool.mean - width);
  own.upper = std::min(own.upper, own.pool.mean + width);
}

void Attempt::add(Label side, const Request& request, const Answer& answer,
                  const ErrorBudget& error_budget) {
  if (answer.lost && request.count > 0) frozen = true;
  add(side, {static_cast<double>(answer.count), answer.mean}, error_budget);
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
