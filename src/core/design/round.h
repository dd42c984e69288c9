#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "core/model/table.h"

namespace banditclust {

// A table that has less than this share of its cells is walked by its lists, which is quicker.
constexpr double kSparseShare = 0.1;

struct Caps {
  std::vector<double> room;    // for further queries of each expert, in this round
  std::vector<double> singly;  // by task: is a cell asked at most once a round?
  double repeats = HUGE_VAL;   // answers of one cell
};

// A batch as it is filled, within the caps.
class Round {
 public:
  // What the batch has already counts toward the caps, but not toward size(). Choices heed the
  // prices to the power `thrift`.
  Round(const Table& table, Caps caps, const Context& context, Batch& batch, double thrift = 1)
      : table_(table),
        caps_(std::move(caps)),
        context_(context),
        thrift_(thrift),
        usual_price_(context.prices.usual(thrift)),
        batch_(batch),
        planned_(cells().experts(), cells().tasks()) {
    for (const auto& [expert, task, count] : batch) plan(expert, task, static_cast<double>(count));
  }

  // What the cell will have, once the batch is answered.
  double draws(Index expert, Index task) const {
    return table_.draws(expert, task) + planned_.draws(expert, task);
  }
  double room(Index expert) const { return caps_.room[expert]; }
  bool may_ask(Index expert, Index task) const {
    return room(expert) >= 1 && cells().open(expert, task) && draws(expert, task) < caps_.repeats &&
           (caps_.singly[task] == 0 || planned_.draws(expert, task) == 0);
  }
  // Asks a cell that may be asked at least once, and up to `wanted` times. Returns how often.
  double ask(Index expert, Index task, double wanted = 1) {
    const double had = draws(expert, task);
    const double most = caps_.singly[task] != 0 ? 1 : std::min(caps_.repeats - had, room(expert));
    const double count = std::max(1.0, std::floor(std::min(wanted, most)));
    // A first answer comes singly, which shows the task's values and its noise.
    const double first = had == 0 && count > 1 ? 1 : 0;
    if (first > 0) batch_.push_back({expert, task, 1});
    batch_.push_back({expert, task, whole_draws(count - first)});
    plan(expert, task, count);
    size_ += count * price(task);
    return count;
  }
  // Asks a cell once if it may, unless it has more than the `most` draws. Returns the cost.
  double top_up(Index expert, Index task, double most) {
    return draws(expert, task) <= most && may_ask(expert, task) ? ask(expert, task) * price(task)
                                                                : 0;
  }
  // The same as ask(), with more at a time once the cell has many draws, up to a cost of `most`.
  double deepen(Index expert, Index task, double most) {
    constexpr double kGrowth = 0.25;  // A cell's draws grow by this share at a time.
    return ask(expert, task, std::min(kGrowth * draws(expert, task), most / price(task)));
  }

  // What it will cost.
  double size() const { return size_; }
  double price(Index task) const { return context_.prices[task]; }
  // As in Prices.
  double weight(Index task) const { return context_.prices.weight(task, thrift_); }
  double usual_price() const { return usual_price_; }
  std::vector<Index> best_tasks_first(std::vector<double> gaps) const {
    return context_.prices.best_first(std::move(gaps), random(), thrift_);
  }

  double repeats() const { return caps_.repeats; }
  const Context& context() const { return context_; }
  const Batch& batch() const { return batch_; }
  const Table& table() const { return table_; }
  const Table& planned() const { return planned_; }
  const Examples& examples() const { return context_.examples; }
  const Cells& cells() const { return context_.cells; }
  Stream& random() const { return context_.random; }

 private:
  void plan(Index expert, Index task, double count) {
    planned_.add(expert, task, count, 0);
    caps_.room[expert] -= count;
  }

  const Table& table_;
  Caps caps_;
  const Context& context_;
  double thrift_;
  double usual_price_;
  Batch& batch_;
  Table planned_;
  double size_ = 0;
};

}  // namespace banditclust
