// The one piece of linear algebra that R needs, whose time follows the cells that were asked.
#include "bind.h"
#include "core/model/components.h"

namespace bc = banditclust;

// The leading left singular vector of a sparse matrix, whose cells come by ascending column.
// [[Rcpp::export(rng = false)]]
std::vector<double> leading_vector(const std::vector<int>& row, const std::vector<int>& column,
                                   const std::vector<double>& value, int rows, int columns,
                                   int most_steps) {
  bc::Rows cells(rows);
  for (std::size_t cell = 0; cell < value.size(); ++cell) {
    cells.at(row[cell] - 1).push_back({column[cell] - 1, 1, value[cell]});
  }
  bc::Stream start(1, bc::Role::method);
  return bc::principal_components(cells, columns, 1, most_steps, start, bc::poll_r)[0].scores;
}
