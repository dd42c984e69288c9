#include "core/model/components.h"

#include <Eigen/SparseCore>

namespace banditclust {
namespace {

// The steps end once no component's unit vector moves further than this.
constexpr double kLeastMove = 1e-3;

}  // namespace

std::vector<Component> principal_components(const Rows& rows, Index tasks, Index count,
                                            int most_steps, Stream& random, const Poll& poll) {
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

  Eigen::MatrixXd vectors(size_of(rows), count);
  for (Eigen::Index place = 0; place < vectors.size(); ++place)
    vectors(place) = random.uniform() - 0.5;
  std::vector<Component> components(count);
  for (int step = 0; step < most_steps; ++step) {
    poll();
    double moved = 0;
    for (Index place = 0; place < count; ++place) {
      const Eigen::VectorXd loadings = matrix.transpose() * vectors.col(place);
      Eigen::VectorXd next = matrix * loadings;
      next -= vectors.leftCols(place) * (vectors.leftCols(place).transpose() * next).eval();
      components[place].size = std::sqrt(next.norm());
      next.normalize();
      moved = std::max(moved, (next - vectors.col(place)).norm());
      vectors.col(place) = next;
    }
    if (moved < kLeastMove) break;
  }
  for (Index place = 0; place < count; ++place)
    components[place].scores.assign(&vectors(0, place), &vectors(0, place) + vectors.rows());
  return components;
}

}  // namespace banditclust
