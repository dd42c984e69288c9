// All that the choice of cells and the report need of one fit.
#pragma once

#include <vector>

#include "core/methods/mixture/mixture.h"

namespace banditclust {

class MixtureFit {
 public:
  MixtureFit(const Standardised& scores, const Mixture& mixture);

  const ClassFit& of(Index column, Label label) const {
    return classes[static_cast<std::size_t>(column) * shares.size() + label];
  }
  // The log odds that one answer to each task is expected to add between two classes, for an expert
  // who is in doubt between them. A gap that its ability can explain away tells little.
  std::vector<double> divergences(Label one, Label other) const;

  std::vector<Scale> scales;     // by column
  std::vector<ColumnFit> tasks;  // a categorical task's sums up its columns
  std::vector<double> shares;
  std::vector<ClassFit> classes;  // by column, then class

 private:
  // By class, then rival: the abilities there of the experts who are in doubt between the two.
  std::vector<Tally> border_abilities_;
};

}  // namespace banditclust
