// A weighted sum of an expert's true means, which is 0 at one group's centre and 1 at another's. It
// gives each of the two a face. vignette("proof") has the formulas: change the two together.
#pragma once

#include <vector>

#include "core/archive.h"
#include "core/noise/noise.h"

namespace banditclust {

// A face lies this far from its group's centre.
constexpr double kFace = 0.25;

// That an expert's score lies beyond `edge`, on the side of `expected`.
struct Bet {
  Index score = 0;
  double edge = 0;
  double expected = 0;
  double lacking = 0;  // the evidence that is wanted; more is not worth a risk
};

// One cell's draws of a round. The `hidden` ones were lost, perhaps for their values.
struct Draws {
  Tally seen;
  double hidden = 0;
};

struct Score {
  struct Term {
    Index task = 0;
    double weight = 0;
    double low = 0;  // the centres
    double high = 0;

    // On the line between the centres, where the score is `value`.
    double mean_at(double value) const { return low + value * (high - low); }
  };

  Label low = 0;
  Label high = 0;
  std::vector<Term> terms;

  bool concerns(Label group) const { return group == low || group == high; }
  double centre(Label group) const { return group == low ? 0 : 1; }
  double face(Label group) const { return group == low ? kFace : 1 - kFace; }
  // How far a `value` lies inside the group's face.
  double depth(Label group, double value) const {
    return group == low ? kFace - value : value - (1 - kFace);
  }

  // The log of a factor whose mean is at most 1 if the bet is false, from one expert's draws by
  // task. Hidden draws count as the worst that they can be, which may be -Inf.
  double evidence(const Bet& bet, const std::vector<Draws>& by_task, const Noise& noise) const;
};

// The first scores must be those of all pairs of groups, in the order of pair_index().
void persist_scores(const Archive& archive, std::vector<Score>& scores, Index groups, Index tasks);

inline Index pair_count(Index groups) { return groups * (groups - 1) / 2; }
inline Index pair_index(Label one, Label other) {
  return pair_count(std::max(one, other)) + std::min(one, other);
}

}  // namespace banditclust
