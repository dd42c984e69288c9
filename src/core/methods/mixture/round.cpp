#include "core/methods/mixture/round.h"

#include <algorithm>
#include <utility>

namespace banditclust {

Round::Round(const Table& table, const Caps& caps, std::vector<double> asked, double pace,
             const Cells& cells, Batch& batch)
    : table_(table),
      caps_(caps),
      room_(std::move(asked)),
      cells_(cells),
      batch_(batch),
      planned_(cells.experts(), cells.tasks()) {
  for (double& room : room_) room = std::ceil(pace * (caps.per_expert - room));
}

double Round::ask(Index expert, Index task, double most) {
  // The first answers come singly, which shows whether a task has only two values.
  const double had = draws(expert, task);
  if (caps_.singly[task] != 0) most = 1;
  const double count =
      std::max(1.0, std::floor(std::min({had / 4, most, caps_.repeats - had, room_[expert]})));
  batch_.push_back({expert, task, whole_draws(count)});
  planned_.add(expert, task, count, 0);
  room_[expert] -= count;
  size_ += count;
  return count;
}

}  // namespace banditclust
