// Simulated noise around known means. A request costs the same whatever its count, because its
// mean is drawn directly. The noise scale is right by construction, so `squares` is left at zero.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "core/bandits/bandit.h"

namespace banditclust {

// Either two rows and a group for each expert, or a full column-major matrix. Borrows its arrays.
struct Means {
  const int* groups = nullptr;  // 1 or 2
  std::array<const double*, 2> rows{};
  const double* matrix = nullptr;
  std::size_t experts = 0;

  double at(Index expert, Index task) const {
    if (matrix != nullptr) return matrix[experts * task + expert];
    return rows[groups[expert] == 1 ? 0 : 1][task];
  }
};

// `sigma` and `half_width` have one value for each task.
std::unique_ptr<Bandit> gaussian_bandit(Means means, const double* sigma);
std::unique_ptr<Bandit> bernoulli_bandit(Means means);
std::unique_ptr<Bandit> uniform_bandit(Means means, const double* half_width);

// The sum of `draws` standard normal variates: the floor for the cost of simulation.
double bare_normal_sum(Count draws, Stream& noise);

}  // namespace banditclust
