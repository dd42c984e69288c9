// Model selection: the start, the number of groups and the number of factors with the best score.
#pragma once

#include <vector>

#include "core/model/mixture.h"
#include "core/model/observations.h"

namespace banditclust {

// Enough of the experts who have cells to tell good fits from poor ones, and all the examples.
struct Sample {
  Sample(const Data& all, const Examples& few);

  Data data;
  std::vector<Index> experts;
  Examples examples;  // by their places among those
};

// Only the running fit goes on; fresh starts compete with it; or more of them do.
enum class Effort { refine, restart, thorough };

struct Selection {
  struct Tried {
    Index groups = 0;
    Index factors = 0;
    double score = 0;
  };

  // Takes these labels as they are, to learn who fits none of them.
  Selection(const Observations& observations, const std::vector<Label>& labels, Index groups,
            const Poll& poll);
  // Knows nothing yet.
  Selection(Index experts, Index groups) : chances(experts, groups) {}

  // For each number of groups from `fewest` to `most`, until more stop paying.
  void update(const Data& data, Index fewest, Index most, Effort effort, const Examples& examples,
              const Poll& poll);
  // The same, but an odd expert or two are no group if the others make as many without them.
  void update_without_fringe(Data data, Index fewest, Index most, Effort effort,
                             const Examples& examples, const Poll& poll);
  // Takes the model from this fit, and judges each expert by the others.
  void adopt(const Data& data, const Mixture& fitted, const Memberships& memberships,
             const Poll& poll);
  // Takes these chances as they are, with the coefficients that suit them.
  void assume(const Data& data, Memberships groups, const Poll& poll);
  // Has one group the best score? The model then still has two, to choose cells by.
  bool finds_one_group() const;
  // A state that lacks the model is read with none.
  void persist(const Archive& archive, Range groups, Index tasks);

  Mixture mixture;
  Memberships chances;
  std::vector<Index> misfits;       // who are unlike every group
  std::vector<double> misfit_odds;  // by expert, from the last fit in this process
  std::vector<Tried> tried;
};

}  // namespace banditclust
