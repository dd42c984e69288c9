#include "core/methods/sequential/attempt.h"

#include <algorithm>
#include <cmath>

namespace banditclust {

void add_limits(Frame& limits, Index task, Label label, const Tally& draws, const MeanLimits& side,
                const Noise& noise) {
  limits.places["task"].push_back(task);
  limits.places["label"].push_back(label);
  limits.numbers["draws"].push_back(draws.count);
  limits.numbers["mean"].push_back(draws.count > 0 ? draws.mean : std::nan(""));
  limits.numbers["lower"].push_back(side.lower);
  limits.numbers["upper"].push_back(side.upper);
  limits.numbers["squares"].push_back(draws.squares);
  // The scale with which a draw is sub-Gaussian, at the most.
  limits.numbers["scale"].push_back(std::sqrt(noise.variance(side, 0.5)));
}

Tally draws_in(const Frame& limits, std::size_t row) {
  Tally draws;
  draws.add(limits.numbers.at("draws")[row], limits.numbers.at("mean")[row],
            limits.numbers.at("squares")[row]);
  return draws;
}

void Attempt::add(Label side, const Tally& draws, const ErrorBudget& error_budget) {
  if (frozen) return;
  error_budget.noise().add(sides[side], draws);
  error_budget.noise().tighten(sides[side], rho, error_budget.limits_threshold(number));
}

void Attempt::add(Label side, const RoundDraws& harvest, const ErrorBudget& error_budget) {
  frozen = frozen || harvest.lost;
  add(side, harvest.draws, error_budget);
}

double Attempt::gap(const Noise& noise) const {
  Tally higher = sides[high()].seen();
  Tally lower = sides[low()].seen();
  if (certified()) {
    higher.mean = std::max(higher.mean, top());
    lower.mean = std::min(lower.mean, bottom());
  }
  return noise.gap(higher, lower);
}

double Attempt::usable_gap(const Noise& noise) const {
  if (!frozen) return gap(noise);
  const double between = top() - bottom();
  return gap(noise) * between /
         std::max(between, sides[high()].inference.mean - sides[low()].inference.mean);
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
    persist_limits(archive.scope(side == 0 ? "first" : "second"), attempts,
                   [side](Attempt& attempt) -> MeanLimits& { return attempt.sides[side]; });
  }
}

}  // namespace banditclust
