// The fits that the same cells allow, each with a weight. Chances are averaged over them.
#pragma once

#include <vector>

#include "core/model/memberships.h"

namespace banditclust {

// The share of the experts whose likeliest classes differ, once the classes are matched.
double disagreement(const Memberships& one, const Memberships& other);

class Ensemble {
 public:
  struct Fit {
    Memberships memberships;
    double weight;
  };
  struct Tried {
    Index classes = 0;
    double evidence = 0;
  };

  // Knows nothing yet.
  Ensemble(Index experts, Index classes) : fits_{{{experts, classes}, 1}} {}
  // The best fit comes first, and the others' classes are matched to its own.
  Ensemble(std::vector<Fit> fits, std::vector<Tried> tried);

  const Memberships& leader() const { return fits_.front().memberships; }
  const std::vector<Fit>& fits() const { return fits_; }
  const std::vector<Tried>& tried() const { return tried_; }
  // Did one class have more evidence than these? They have at least two, to choose cells by.
  bool finds_one_group() const;

  void persist(const Archive& archive, Range classes);

 private:
  std::vector<Fit> fits_;
  std::vector<Tried> tried_;
};

// Their classes must be matched.
Memberships average(const std::vector<Ensemble::Fit>& fits);

}  // namespace banditclust
