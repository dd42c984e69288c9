// Finds the fits that the cells allow: which of several starts do best, with abilities or without,
// and with how many classes.
#pragma once

#include <vector>

#include "core/methods/mixture/ensemble.h"
#include "core/model/columns.h"

namespace banditclust {

// Fresh starts compete with the `running` fits, for each number of classes from `fewest` to `most`
// until more stop paying. A `thorough` contest has more starts. An interrupted one leaves the
// context's stream where it was.
Ensemble hold_contest(const Standardised& scores, const Ensemble& running, Index fewest, Index most,
                      bool thorough, const Context& context);

// Do two classes have a member, by more than a fit that is dying away would leave?
bool splits(const Memberships& memberships);

// How much more evidence these classes have than one has, if cells are independent in a class.
struct Gain {
  double seeming = 0;
  double net = 0;  // of what doubtful labels overstate
};
Gain gain_over_one_group(const Standardised& scores, const Memberships& memberships,
                         const Poll& poll);

}  // namespace banditclust
