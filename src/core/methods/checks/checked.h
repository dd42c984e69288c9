// A check of the model on further queries. It spends no delta, and takes only a misfit's label.
#pragma once

#include "core/methods/method.h"

namespace banditclust {

// How many queries the check may spend.
struct CheckSize {
  // Of the queries that the labels have cost.
  double share = 0;
  // May it grow to what finding a further group would cost, judged by the groups found?
  bool by_search = false;
};

// `method`, and then a check. Experts who are added later call for another.
std::unique_ptr<Method> with_check(std::unique_ptr<Method> method, const Problem& problem,
                                   CheckSize size);

}  // namespace banditclust
