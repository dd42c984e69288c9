// How answers become a mixture's cells. A task of amounts is one column. A task of options is a
// chain of two-valued columns, each of which asks: if the answer was none of the earlier options,
// was it this one? That is exactly the multinomial law.
#pragma once

#include <cmath>
#include <vector>

#include "core/model/table.h"

namespace banditclust {

// A cell counts for this share of another if its column is a copy, and the original is read too.
constexpr double kCopyWeight = 0.2;
// Until some repeats of a cell have been seen, they are taken to have this correlation.
constexpr double kUsualCorrelation = 0.2;

struct Column {
  enum class Kind : int { graded, two_valued, option };

  Index task = 0;
  Kind kind = Kind::graded;
  double cells = 0;
  // A cell's value is (answer - origin) / unit: a standard score, or a share of the higher value.
  double origin = 0;
  double unit = 1;
  double low = 0;  // answers beyond these are pulled in
  double high = 1;
  double share = 0;        // of the higher value, unless it is graded
  double rounding = 0;     // the variance of the rounding of its values, if it is
  double noise = 0;        // the variance of a cell's repeats
  double correlation = 0;  // the share of an answer's variance within a group that repeats share
  double option = 0;       // its code
  double reach = 1;        // the share of the task's answers that come to this column
  Index copy_of = kNone;   // an earlier column, whose cell makes this one's count for little

  bool is_graded() const { return kind == Kind::graded; }
  // The least difference between two of its values, if it is graded.
  double step() const { return std::sqrt(12 * rounding); }
  double spread() const { return is_graded() ? 1 : std::sqrt(share * (1 - share)); }
};

// The cells of the columns that vary. An entry's `task` is its column.
struct Data {
  Rows rows;
  std::vector<Column> columns;
  // By row: the name that the user gave its group, or none. It is empty if names are only hints.
  std::vector<Index> names{};
};

}  // namespace banditclust
