// The true groups of a simulation.
#include <algorithm>
#include <numeric>

#include "bind.h"

// Gives equal rows the same number, from 1. Rows that differ only by rounding count as equal.
// [[Rcpp::export(rng = false)]]
std::vector<int> equal_rows(const Rcpp::NumericMatrix& rows) {
  constexpr double kRounding = 1e-14;
  std::vector<int> numbers(rows.nrow(), 1);
  std::vector<int> order(rows.nrow());
  int distinct = 1;
  for (int task = 0; task < rows.ncol() && distinct < rows.nrow(); ++task) {
    const double* column = &rows(0, task);
    const auto differ = [column](int one, int other) {
      return std::abs(column[one] - column[other]) >
             kRounding * std::max(std::abs(column[one]), std::abs(column[other]));
    };
    // Most columns split no set of rows that were equal so far.
    std::vector<int> first(distinct + 1, -1);
    bool splits = false;
    for (int row = 0; row < rows.nrow() && !splits; ++row) {
      if (first[numbers[row]] < 0) first[numbers[row]] = row;
      splits = differ(row, first[numbers[row]]);
    }
    if (!splits) continue;
    std::iota(order.begin(), order.end(), 0);
    const std::vector<int> before = numbers;
    std::sort(order.begin(), order.end(), [&](int one, int other) {
      return std::pair{before[one], column[one]} < std::pair{before[other], column[other]};
    });
    distinct = 0;
    for (int rank = 0; rank < rows.nrow(); ++rank) {
      const int row = order[rank];
      if (rank == 0 || before[row] != before[order[rank - 1]] || differ(row, order[rank - 1]))
        ++distinct;
      numbers[row] = distinct;
    }
  }
  return numbers;
}
