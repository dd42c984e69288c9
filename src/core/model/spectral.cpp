// The only file that compiles Eigen's sparse matrices.
#include <Eigen/SparseCore>

#include "core/model/k_means.h"

namespace banditclust {

std::vector<double> spectral_scores(const Rows& rows, Index tasks, int most_steps, Stream& random,
                                    const Poll& poll) {
  constexpr double kTolerance = 1e-3;
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (const Row& row : rows) {
    for (const auto& [task, weight, value] : row) {
      columns.push_back(task);
      values.push_back(value);
    }
    starts.push_back(size_of(values));
  }
  const Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>> matrix(
      size_of(rows), tasks, size_of(values), starts.data(), columns.data(), values.data());

  std::vector<double> scores(rows.size());
  for (double& score : scores) score = random.uniform() - 0.5;
  Eigen::Map<Eigen::VectorXd> vector(scores.data(), size_of(scores));
  for (int step = 0; step < most_steps; ++step) {
    poll();
    const Eigen::VectorXd loadings = matrix.transpose() * vector;
    const Eigen::VectorXd next = (matrix * loadings).normalized();
    const double moved = (next - vector).norm();
    vector = next;
    if (moved < kTolerance) break;
  }
  return scores;
}

}  // namespace banditclust
