// Which task to ask an expert next, and what that will cost. Nothing here bears on the guarantee.
#pragma once

#include <set>
#include <vector>

#include "core/methods/sequential/group_table.h"

namespace banditclust {

// The groups' means as seen, laid out for weighing many experts.
class Likelihoods {
 public:
  explicit Likelihoods(const GroupTable& table);

  // Adds each group's log likelihood, up to a constant, given an expert's draws in one column.
  void add(Index column, const Tally& draws, double* sums) const;

 private:
  Index groups_;
  const Noise& noise_;
  std::vector<Tally> seen_;        // column by column
  std::vector<double> variances_;  // of their means, in those of a draw
};

// The draws that gain this much `evidence`, at a given mean gain a draw.
inline double draws_for(double evidence, double drift) { return std::max(1.0, evidence / drift); }

// The evidence that one draw of an expert of one group is expected to give against another (its
// drift), and that for each unit of cost (its yield).
class Drifts {
 public:
  struct Choice {
    Index column = kNone;      // a column, or kNone if some rival cannot be ruled out
    Label rival = kUndecided;  // the one that it is chiefly asked for, or the one that cannot
  };
  // `gap(own, rival, column)` is the gap that can be used.
  template <class Gap>
  Drifts(const GroupTable& table, Gap gap)
      : groups_(table.groups()),
        width_(table.width()),
        drifts_(static_cast<std::size_t>(groups_) * groups_ * width_),
        yields_(drifts_.size()),
        weights_(groups_),
        values_(width_) {
    for (Index column = 0; column < width_; ++column) prices_.push_back(table.price(column));
    for (Label own = 0; own < groups_; ++own) {
      for (Label rival = 0; rival < groups_; ++rival) {
        best_.push_back(kNone);
        starts_.push_back(useful_.size());
        for (Index column = 0; column < width_; ++column) {
          const double usable = rival == own ? 0 : std::max(0.0, gap(own, rival, column));
          const double drift = drifts_[index(own, rival, column)] = 0.5 * usable * usable;
          // A dear draw cannot make up for its price by giving more than a whole trial needs.
          const double surplus = prices_[column] > 1 ? std::max(1.0, drift / table.evidence()) : 1;
          yields_[index(own, rival, column)] = drift / (1 + (prices_[column] - 1) * surplus);
          if (yield(own, rival, column) > best(own, rival)) best_.back() = column;
          if (usable > 0) useful_.push_back(column);
        }
      }
    }
    starts_.push_back(useful_.size());
  }

  double at(Label own, Label rival, Index column) const {
    return drifts_[index(own, rival, column)];
  }
  double yield(Label own, Label rival, Index column) const {
    return yields_[index(own, rival, column)];
  }
  // The best task, or kNone, and the yield on it.
  Index best_column(Label own, Label rival) const { return best_[own * groups_ + rival]; }
  double best(Label own, Label rival) const {
    return best_column(own, rival) == kNone ? 0 : yield(own, rival, best_column(own, rival));
  }

  // The open task that does most toward the evidence still `needed` against each rival. A rival
  // weighs by what it would cost alone, so the hardest comes first (Chernoff's rule),
  // unless one task serves many. `open` has a flag for each column, or is empty if all are.
  Choice choose(Label own, const std::vector<double>& needed, const std::vector<char>& open);

  // The open task with the most evidence against the rivals, each with its weight. With their
  // chances as the weights, it is the one that best shows whether the expert is in the group `own`.
  Choice best_for(Label own, const std::vector<double>& weights, const std::vector<char>& open);

  // One step of an expert's expected course: `draws` on a task, which settle a rival.
  struct Use {
    Label rival = 0;
    Index column = 0;
    double share = 0;  // of the cost of that task's draws, that is due to this rival
  };
  struct Course {
    double cost = 0;
    int tasks = 0;
    std::vector<Use> uses;
  };
  // For an expert who needs `evidence` against every rival but the one `spared`.
  Course course(Label own, double evidence, Label spared = kUndecided);

 private:
  std::size_t index(Label own, Label rival, Index column) const {
    return (static_cast<std::size_t>(own) * groups_ + rival) * width_ + column;
  }

  Index groups_;
  Index width_;
  std::vector<double> prices_;
  std::vector<double> drifts_;
  std::vector<double> yields_;
  std::vector<Index> best_;
  // Pair by pair, the columns with any drift. They are few where each group has tasks of its own.
  std::vector<Index> useful_;
  std::vector<std::size_t> starts_;
  std::vector<double> weights_;  // scratch, by rival
  std::vector<double> values_;   // scratch, by column
};

// As they will be once the samples have grown. A task that has a large sample already is preferred.
Drifts planned_drifts(const GroupTable& table);

// What the table should gain.
struct Wanted {
  explicit Wanted(const GroupTable& table)
      : inference(static_cast<std::size_t>(table.groups()) * table.width()) {}

  std::vector<double> inference;               // the samples' sizes, group by group
  std::set<std::pair<Label, Index>> planning;  // the groups and columns whose draws should double
};

// For `experts` of each group who are still to be tried.
Wanted wanted_for(const GroupTable& table, const std::vector<double>& experts);

// The mean cost of trying those experts, with their samples.
double projected_cost(const GroupTable& table, const std::vector<double>& experts);

}  // namespace banditclust
