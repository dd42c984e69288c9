// Each worker's skill: Cohen's kappa against the truth. It is estimated from what the others say of
// the worker's items, and drawn toward the skills that are common in the crowd. So it needs no
// groups.
#pragma once

#include <vector>

#include "core/model/crowd/crowd.h"

namespace banditclust {

struct Skill {
  double median = 0;
  double low = 0;
  double high = 0;
  double evidence =
      0;  // the answers that it rests on, each counted by how sure its item's label is

  // A worker near the line is not worth the answers that would settle it. So it is enough that it
  // is more likely poor than not, and surely under twice the `least` skill.
  bool is_poor(double least) const { return evidence > 0 && median < least && high < 2 * least; }
};

class Skills {
 public:
  // Measures these `workers`, or all.
  Skills(const Crowd& crowd, const Poll& poll, const std::vector<Index>& workers = {});

  // Learns how common each skill is.
  void learn();
  Skill of(Index worker) const;
  void persist(const Archive& archive);

 private:
  struct Measured {
    double kappa = 0;
    double variance = HUGE_VAL;  // that a guesser would have
    double evidence = 0;
    double by_chance = 1;  // the share of answers that would be right
  };
  struct Sums;

  std::vector<double> likelihoods(Index worker) const;

  std::vector<Measured> measured_;
  std::vector<double> counts_;  // of the workers, at each step of skill
};

}  // namespace banditclust
