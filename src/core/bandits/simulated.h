// Simulated noise around known means. A request costs the same whatever its count, because its
// mean is drawn directly. Only Gaussian noise has `squares`, and only on request.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "core/bandits/bandit.h"

namespace banditclust {

// A column-major matrix with a row for each expert or for each group, or a pair of rows. Borrows
// its arrays.
struct Means {
  const int* groups = nullptr;  // each expert's row, from 1
  std::array<const double*, 2> pair{};
  const double* matrix = nullptr;
  std::size_t rows = 0;

  double at(Index expert, Index task) const {
    if (matrix == nullptr) return pair[groups[expert] == 1 ? 0 : 1][task];
    return matrix[rows * task + (groups != nullptr ? groups[expert] - 1 : expert)];
  }
};

// `sigma` and `half_width` have one value for each task.
std::unique_ptr<Bandit> gaussian_bandit(Means means, const double* sigma);
std::unique_ptr<Bandit> bernoulli_bandit(Means means);
std::unique_ptr<Bandit> uniform_bandit(Means means, const double* half_width);

}  // namespace banditclust
