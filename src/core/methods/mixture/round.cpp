#include "core/methods/mixture/round.h"

#include <algorithm>
#include <utility>

namespace banditclust {

Round::Round(const Table& table, const Caps& caps, std::vector<double> asked, const Cells& cells,
             Batch& batch)
    : table_(table),
      caps_(caps),
      asked_(std::move(asked)),
      cells_(cells),
      batch_(batch),
      planned_(cells.experts(), cells.tasks()) {}

double Round::ask(Index expert, Index task, double most) {
  // The first answers come singly, which shows whether a task has only two values.
  const double had = draws(expert, task);
  const double count = std::max(1.0, std::floor(std::min({had / 4, most, caps_.repeats - had,
                                                          caps_.per_expert - asked_[expert]})));
  batch_.push_back({expert, task, whole_draws(count)});
  planned_.add(expert, task, count, 0);
  asked_[expert] += count;
  size_ += count;
  return count;
}

}  // namespace banditclust
