// The caps on a run's rounds and on each expert's queries, and the rounds that it has used. Only
// the driver counts, and methods plan by what it shows.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/archive.h"

namespace banditclust {

class Allowance {
 public:
  Allowance() = default;
  Allowance(double rounds, double per_expert) : rounds_(rounds), per_expert_(per_expert) {}

  // The caps are infinite if there are none.
  double rounds() const { return rounds_; }
  double per_expert() const { return per_expert_; }

  // A run has its rounds afresh when newcomers join, or when it has stopped and gets more budget.
  // These count from the latest such renewal.
  double rounds_used() const { return rounds_in_all_ - rounds_before_; }
  double rounds_left() const { return std::max(0.0, rounds_ - rounds_used()); }
  double rounds_in_all() const { return rounds_in_all_; }
  bool is_renewed() const { return rounds_before_ > 0; }
  // What the run had cost by then.
  double spent_before() const { return spent_before_; }

  void use_round() { ++rounds_in_all_; }
  void renew(double spent) {
    rounds_before_ = rounds_in_all_;
    spent_before_ = spent;
  }

  void persist(const Archive& archive) {
    archive.value("rounds", rounds_in_all_, kCounts);
    archive.value("rounds_before", rounds_before_, {0, rounds_in_all_});
    archive.value("spent_before", spent_before_, kCounts);
  }

 private:
  double rounds_ = HUGE_VAL;
  double per_expert_ = HUGE_VAL;
  double rounds_in_all_ = 0;
  double rounds_before_ = 0;
  double spent_before_ = 0;
};

}  // namespace banditclust
