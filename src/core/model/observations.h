// What has been read: the cells' means, and what single answers and repeats have shown of each
// task.
#pragma once

#include <cmath>
#include <vector>

#include "core/model/memberships.h"
#include "core/model/options.h"

namespace banditclust {

// How many independent answers a cell's `draws` amount to, at this intraclass correlation.
double effective_draws(double draws, double correlation);

class Observations {
 public:
  // `categorical` is by task.
  Observations(Index experts, const std::vector<double>& categorical)
      : table_(experts, size_of(categorical)),
        tasks_(categorical.size()),
        options_(experts),
        categorical_(categorical) {}

  // A categorical cell has only its draws here.
  const Table& table() const { return table_; }
  const std::vector<double>& categorical() const { return categorical_; }
  // The least and the greatest answer to a task of amounts. They are infinite if it has none.
  std::pair<double, double> extremes(Index task) const {
    return {tasks_[task].low, tasks_[task].high};
  }

  // A categorical task's answers must come singly.
  void add(Index expert, Index task, double count, double mean);

  // The same answers, but on a task of amounts whose cells have very many draws, the mean of
  // several counts as one. The priors are in standard scores, in which a gap that takes so many
  // draws to see would pass for none.
  Observations bundled() const;

  // With each cell weighted by its effective draws, which depend on the `groups` as they now seem.
  // `wanted` is by task, or empty for all.
  Data data(const Memberships& groups, Index most_groups,
            const std::vector<char>& wanted = {}) const;
  // The same on columns that may be another table's.
  Rows weighted_rows(const std::vector<Column>& columns) const;

  // A sample of the experts who have one answer to most tasks, in random order.
  std::vector<Index> whole_rows() const;

  // Adds the tables of each group's means and options. `share(expert, label)` is how far an expert
  // counts toward a group. By default that goes by the outcome's labels.
  void describe(Outcome& outcome, std::function<double(Index, Label)> share = {}) const;

  // As for Method::cells_read().
  Frame listed() const;

  void persist(const Archive& archive);

 private:
  struct Seen {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    bool graded = false;  // has it shown more than two values?
    double squares = 0;   // within cells
    double freedom = 0;
    void note(double answer);
  };

  std::vector<Column> columns(Index most_groups, const std::vector<char>& wanted) const;
  Rows rows_on(const std::vector<Column>& columns) const;
  void learn_correlations(Data& data, const Memberships& groups) const;

  Table table_;
  std::vector<Seen> tasks_;
  Options options_;
  std::vector<double> categorical_;
};

}  // namespace banditclust
