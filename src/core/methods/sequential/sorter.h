// Sorts a growing sample of experts by their likeliest group, cheaply and with no guarantee, so
// that the search for a further group can compare experts who would otherwise be alike.
#pragma once

#include <vector>

#include "core/methods/sequential/task_choice.h"
#include "core/random/random_order.h"
#include "core/search/expert_sets.h"

namespace banditclust {

class Sorter {
 public:
  explicit Sorter(const Problem& problem)
      : experts_(problem.experts), examples_(few_of(problem.examples)), sets_(experts_, 1) {}

  const ExpertSets& sets() const { return sets_; }
  void move(Index expert, Label set) { sets_.move(expert, set); }
  // At random, and so without the examples.
  Index sampled() const { return std::max(0, size_of(sample_) - size_of(examples_)); }
  bool has_all() const { return sampled() >= experts_; }

  // Makes room for the tasks that have joined the table.
  void widen(const GroupTable& table);
  // Sorts the sample again, after the groups have changed. Its draws are kept.
  void sort_again(const GroupTable& table);
  void enlarge(Index size, Stream& random);

  // Fills `batch` unless the whole sample is sorted.
  void propose(Batch& batch, const GroupTable& table, const Cells& cells, const Tuning& tuning);
  void absorb(const Answers& answers);

  bool awaits(const Batch& pending) const { return pending.size() == asked_.size(); }
  void persist(const Archive& archive, const GroupTable& table);

 private:
  struct Asked {
    Index index = 0;
    Index column = 0;
  };
  Tally* draws_of(Index index) { return &draws_[static_cast<std::size_t>(index) * width_]; }

  Index experts_;
  Examples examples_;  // they head the sample
  ExpertSets sets_;
  RandomOrder order_;
  Index shuffled_ = 0;  // the experts in that order; those who were added later follow them
  std::vector<Index> sample_;
  std::vector<Index> unsorted_;  // indices in the sample
  Index width_ = 0;
  std::vector<Tally> draws_;  // by index and column
  std::vector<Asked> asked_;
};

}  // namespace banditclust
