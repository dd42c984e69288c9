// How answers become a mixture's cells. A task of amounts is one column, in standard scores. A task
// of options is a chain of two-valued columns, each of which asks: if the answer was none of the
// earlier options, was it this one? That is exactly the multinomial law.
#pragma once

#include <vector>

#include "core/model/table.h"

namespace banditclust {

struct Scale {
  Index task = 0;
  double cells = 0;
  double centre = 0;
  double spread = 0;  // of one answer; zero if the column is constant
  bool two_valued = false;
  double low = 0;  // a two-valued column's values; for any other, where outliers are pulled in to
  double high = 0;
  double noise = 0;        // the variance of a cell's repeats, in standard scores
  double correlation = 0;  // the share of an answer's variance within a class that repeats share
  bool ordered = true;     // is it of amounts?
  double option = 0;       // if not, the code of its option
  double reach = 1;        // and the share of the task's answers that come to it

  // For a two-valued column, the share of higher values: at a score of zero, and for each unit.
  double share = 0;
  double share_step = 0;
  void set_shares() {
    share = (centre - low) / (high - low);
    share_step = spread / (high - low);
  }
  double share_at(double score) const { return share + share_step * score; }
};

// The cells of the columns that vary; an entry's `task` is its column. The first columns are the
// tasks themselves, and those of options follow, task by task.
struct Standardised {
  Rows rows;
  std::vector<Scale> scales;

  // Of the cells.
  double two_valued_share() const {
    Tally share;
    for (const Scale& scale : scales) {
      if (scale.spread > 0) share.add(scale.cells, scale.two_valued ? 1 : 0);
    }
    return share.mean;
  }
};

}  // namespace banditclust
