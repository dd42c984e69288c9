#include "core/model/components.h"

#include <Eigen/Core>

#include "core/threads.h"

namespace banditclust {
namespace {

// The steps end once no component's unit vector moves further than this.
constexpr double kLeastMove = 1e-3;

// One pass over the rows serves so many components.
constexpr int kTogether = 4;
using Together = Eigen::Array<double, kTogether, 1>;

// Multiplies each vector by the table's transpose, and then by the table.
void multiply(const Rows& rows, Index tasks, Eigen::MatrixXd& vectors, const Poll& poll) {
  const auto pass = [&](Index number, const Poll&) {
    const Eigen::Index first = Eigen::Index{number} * kTogether;
    const Eigen::Index count = std::min<Eigen::Index>(kTogether, vectors.cols() - first);
    std::vector<Together> loadings(tasks, Together::Zero());
    for (Index expert = 0; expert < size_of(rows); ++expert) {
      Together scores = Together::Zero();
      for (Eigen::Index place = 0; place < count; ++place)
        scores(place) = vectors(expert, first + place);
      const Together own = scores;
      for (const Entry& cell : rows[expert]) loadings[cell.task] += cell.value * own;
    }
    for (Index expert = 0; expert < size_of(rows); ++expert) {
      Together sum = Together::Zero();
      for (const Entry& cell : rows[expert]) sum += cell.value * loadings[cell.task];
      const Together scores = sum;
      for (Eigen::Index place = 0; place < count; ++place)
        vectors(expert, first + place) = scores(place);
    }
  };
  share_work(static_cast<Index>((vectors.cols() + kTogether - 1) / kTogether), count_cells(rows),
             pass, poll);
}

}  // namespace

std::vector<Component> principal_components(const Rows& rows, Index tasks, Index count,
                                            int most_steps, Stream& random, const Poll& poll) {
  Eigen::MatrixXd vectors(size_of(rows), count);
  for (Eigen::Index place = 0; place < vectors.size(); ++place)
    vectors(place) = random.uniform() - 0.5;
  std::vector<Component> components(count);
  for (int step = 0; step < most_steps; ++step) {
    poll();
    Eigen::MatrixXd next = vectors;
    multiply(rows, tasks, next, poll);
    double moved = 0;
    for (Index place = 0; place < count; ++place) {
      auto own = next.col(place);
      for (Index earlier = 0; earlier < place; ++earlier)
        own -= next.col(earlier).dot(own) * next.col(earlier);
      components[place].size = std::sqrt(own.norm());
      own.normalize();
      moved = std::max(moved, (own - vectors.col(place)).norm());
    }
    vectors.swap(next);
    if (moved < kLeastMove) break;
  }
  for (Index place = 0; place < count; ++place) {
    const double* first = vectors.col(place).data();
    components[place].scores.assign(first, first + vectors.rows());
  }
  return components;
}

}  // namespace banditclust
