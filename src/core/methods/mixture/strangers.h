// Who is unlike every class: an expert whose cells are far likelier under the law of a stranger.
#pragma once

#include <vector>

#include "core/methods/mixture/mixture.h"

namespace banditclust {

class Strangers {
 public:
  Strangers(Index columns, Index classes);

  // `classes` has an element for each class.
  void learn(Index column, const Scale& scale, const ClassFit* classes);
  // The log Bayes factor for its being a stranger.
  double strangeness(const Row& row) const;

 private:
  std::vector<RowLaw> members_;  // by class
  // For each class, one that is as far from it as the other classes are.
  std::vector<RowLaw> unlike_;
  // To lie between the classes is not strange, but to stray where they agree is.
  RowLaw between_;
  RowLaw astray_;
};

struct Misfits {
  std::vector<Index> experts;
  double threshold = 0;  // of the strangeness
};

// Among a fit's own experts, each judged by the others.
Misfits misfits_of(Mixture mixture, const Standardised& scores);

}  // namespace banditclust
