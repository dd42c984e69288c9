#pragma once

#include <cmath>
#include <vector>

#include "core/model/table.h"

namespace banditclust {

struct Caps {
  double rounds = HUGE_VAL;
  double per_expert = HUGE_VAL;  // queries, answered or not
  double repeats = HUGE_VAL;     // answers of one cell
  std::vector<double> singly;    // by task: is a cell asked at most once a round?
};

// A batch as it is filled, within the caps.
class Round {
 public:
  // An expert may be given the share `pace` of what its cap has left. Choices heed the prices to
  // the power `thrift`.
  Round(const Table& table, const Caps& caps, std::vector<double> asked, double pace, double thrift,
        const Context& context, Batch& batch);

  // What the cell will have, once the batch is answered.
  double draws(Index expert, Index task) const {
    return table_.draws(expert, task) + planned_.draws(expert, task);
  }
  bool has_room(Index expert) const { return room_[expert] > 0 && !cells_.dropped(expert); }
  bool may_ask(Index expert, Index task) const {
    return has_room(expert) && cells_.open(expert, task) && draws(expert, task) < caps_.repeats &&
           (caps_.singly[task] == 0 || planned_.draws(expert, task) == 0);
  }
  // Asks a cell again, and more at a time once it has many draws, up to a cost of `most`. Returns
  // how many.
  double ask(Index expert, Index task, double most = HUGE_VAL);

  // What it will cost.
  double size() const { return size_; }
  double price(Index task) const { return prices_[task]; }
  // As in Prices.
  double weight(Index task) const { return prices_.weight(task, thrift_); }
  double usual_price() const { return usual_price_; }
  std::vector<Index> best_tasks_first(std::vector<double> gaps, Stream& random) const {
    return prices_.best_first(std::move(gaps), random, thrift_);
  }

  const Caps& caps() const { return caps_; }
  const Table& table() const { return table_; }
  const Table& planned() const { return planned_; }
  const Examples& examples() const { return examples_; }
  const Cells& cells() const { return cells_; }

 private:
  const Table& table_;
  const Caps& caps_;
  std::vector<double> room_;  // for more queries of each expert, in this round
  const Cells& cells_;
  const Examples& examples_;
  const Prices& prices_;
  double thrift_;
  double usual_price_;
  Batch& batch_;
  Table planned_;
  double size_ = 0;
};

}  // namespace banditclust
