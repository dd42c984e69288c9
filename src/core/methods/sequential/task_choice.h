// Which task to ask an expert next, and what that will cost. Nothing here bears on the guarantee.
#pragma once

#include <set>
#include <vector>

#include "core/methods/sequential/group_table.h"

namespace banditclust {

// The groups' believed means, laid out for weighing many experts.
class Likelihoods {
 public:
  explicit Likelihoods(const GroupTable& table);

  // Adds each group's log likelihood, up to a constant, given an expert's draws in one column.
  void add(Index place, const Tally& draws, double* sums) const;

 private:
  Index groups_;
  const Noise& noise_;
  std::vector<Tally> beliefs_;     // column by column
  std::vector<double> variances_;  // of their means, in those of a draw
};

// The draws that gain this much `evidence`, at a given mean gain a draw.
inline double draws_for(double evidence, double drift) { return std::max(1.0, evidence / drift); }

// The evidence that one draw of an expert of one group is expected to give against another.
class Drifts {
 public:
  struct Choice {
    Index place = kNone;       // a column, or kNone if some rival cannot be ruled out
    Label rival = kUndecided;  // the one that it is chiefly asked for, or the one that cannot
  };
  // `gap(own, rival, place)` is the gap that can be used.
  template <class Gap>
  Drifts(const GroupTable& table, Gap gap)
      : groups_(table.groups()),
        width_(table.width()),
        drifts_(static_cast<std::size_t>(groups_) * groups_ * width_),
        weights_(groups_),
        values_(width_) {
    for (Label own = 0; own < groups_; ++own) {
      for (Label rival = 0; rival < groups_; ++rival) {
        best_.push_back(0);
        starts_.push_back(useful_.size());
        for (Index place = 0; place < width_; ++place) {
          const double usable = rival == own ? 0 : std::max(0.0, gap(own, rival, place));
          drifts_[index(own, rival, place)] = 0.5 * usable * usable;
          best_.back() = std::max(best_.back(), 0.5 * usable * usable);
          if (usable > 0) useful_.push_back(place);
        }
      }
    }
    starts_.push_back(useful_.size());
  }

  double at(Label own, Label rival, Index place) const { return drifts_[index(own, rival, place)]; }
  // On the best task.
  double best(Label own, Label rival) const { return best_[own * groups_ + rival]; }

  // The open task that does most toward the evidence still `needed` against each rival. A rival
  // weighs by the draws that it would take alone, so the hardest comes first (Chernoff's rule),
  // unless one task serves many. `open` has a flag for each column, or is empty if all are.
  Choice choose(Label own, const std::vector<double>& needed, const std::vector<char>& open);

  // The open task with the most evidence against the rivals, each with its weight. With their
  // chances as the weights, it is the one that best shows whether the expert is in the group `own`.
  Choice best_for(Label own, const std::vector<double>& weights, const std::vector<char>& open);

  // One step of an expert's expected course: `draws` on a task, which settle a rival.
  struct Use {
    Label rival = 0;
    Index place = 0;
    double share = 0;  // of the cost of that task's draws, that is due to this rival
  };
  struct Course {
    double draws = 0;
    int tasks = 0;
    std::vector<Use> uses;
  };
  // For an expert who needs `evidence` against every rival but the one `spared`.
  Course course(Label own, double evidence, Label spared = kUndecided);

 private:
  std::size_t index(Label own, Label rival, Index place) const {
    return (static_cast<std::size_t>(own) * groups_ + rival) * width_ + place;
  }

  Index groups_;
  Index width_;
  std::vector<double> drifts_;
  std::vector<double> best_;
  // Pair by pair, the columns with any drift. They are few where each group has tasks of its own.
  std::vector<Index> useful_;
  std::vector<std::size_t> starts_;
  std::vector<double> weights_;  // scratch, by rival
  std::vector<double> values_;   // scratch, by column
};

// As they will be once the pools have grown. A task that has a large pool already is preferred.
Drifts planned_drifts(const GroupTable& table);

// What the table should gain.
struct Wanted {
  explicit Wanted(const GroupTable& table)
      : pools(static_cast<std::size_t>(table.groups()) * table.width()) {}

  std::vector<double> pools;                  // their sizes, group by group
  std::set<std::pair<Label, Index>> beliefs;  // the groups and columns whose draws should double
};

// For `experts` of each group who are still to be tried.
Wanted wanted_for(const GroupTable& table, const std::vector<double>& experts, double evidence);

// The mean queries for trying those experts, with their pools.
double projected_cost(const GroupTable& table, const std::vector<double>& experts, double evidence);

}  // namespace banditclust
