// The answers to categorical tasks. Nothing depends on a code but its being equal to another.
#pragma once

#include <functional>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "core/model/columns.h"

namespace banditclust {

class Options {
 public:
  explicit Options(Index experts) : picks_(experts, std::numeric_limits<Index>::max()) {}

  void add(Index expert, Index task, double code);
  // Appends the columns of each task's options, the commonest first.
  void add_columns(std::vector<Column>& columns) const;
  // Appends the cells on those columns, which may be another table's.
  void add_cells(Rows& rows, const std::vector<Column>& columns) const;
  // Each group's share of each option. `share(expert, label)` is how far an expert counts there.
  Frame group_shares(Index groups, const std::function<double(Index, Label)>& share) const;
  // Appends a row for each option that an expert gave on a task.
  void list(Frame& cells) const;
  void persist(const Archive& archive, Index tasks);

 private:
  struct Option {
    Index task = 0;
    double code = 0;
  };

  // Up to the last one that has an option.
  Index tasks() const;

  std::vector<Option> options_;  // in order of first appearance
  std::map<std::pair<Index, double>, Index> places_;
  Table picks_;  // how often each expert gave each option
};

}  // namespace banditclust
