// Narrows many tasks down to a pilot's few, by successive halving: each stage asks fewer tasks of
// more experts, and keeps those whose answers vary most. That needs the tasks' scales.
#pragma once

#include <vector>

#include "core/design/round.h"
#include "core/methods/mixture/mixture.h"

namespace banditclust {

// Lowers the doubt about tasks whose answers hardly vary, in `units`. In standard scores they would
// look as promising as any.
void discount_flat_tasks(std::vector<ColumnFit>& tasks, const Table& table,
                         const std::vector<double>& units);

class Screen {
 public:
  // Plans to ask `size` queries, at the usual price, in at most `most_stages` rounds.
  Screen(const Cells& cells, double size, double most_stages);

  // Zero if a pilot can simply take all the tasks.
  double stages() const { return stages_; }
  // `stage` counts from zero.
  void ask(Round& round, double stage, const std::vector<double>& units, Stream& random) const;

 private:
  double stages_ = 0;
  double stage_size_ = 0;
  double first_tasks_ = 0;
  double last_tasks_ = 0;
  double panel_ = 0;
};

}  // namespace banditclust
