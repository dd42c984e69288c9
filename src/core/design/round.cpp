#include "core/design/round.h"

#include <algorithm>
#include <utility>

namespace banditclust {

Round::Round(const Table& table, const Caps& caps, std::vector<double> asked, double pace,
             double thrift, const Context& context, Batch& batch)
    : table_(table),
      caps_(caps),
      room_(std::move(asked)),
      cells_(context.cells),
      examples_(context.examples),
      prices_(context.prices),
      thrift_(thrift),
      usual_price_(prices_.usual(thrift)),
      batch_(batch),
      planned_(cells_.experts(), cells_.tasks()) {
  for (double& room : room_) room = std::ceil(pace * (caps.per_expert - room));
}

double Round::ask(Index expert, Index task, double most) {
  // The first answers come singly, which shows whether a task has only two values.
  const double had = draws(expert, task);
  most = caps_.singly[task] != 0 ? 1 : most / price(task);
  const double count =
      std::max(1.0, std::floor(std::min({had / 4, most, caps_.repeats - had, room_[expert]})));
  batch_.push_back({expert, task, whole_draws(count)});
  planned_.add(expert, task, count, 0);
  room_[expert] -= count;
  size_ += count * price(task);
  return count;
}

}  // namespace banditclust
