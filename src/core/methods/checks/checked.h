// A check of the model on further queries. It changes no label and spends no delta.
#pragma once

#include "core/methods/method.h"

namespace banditclust {

// `method`, and then a check on up to this `share` of its queries and `earlier` ones, stored under
// `scope`.
std::unique_ptr<Method> with_check(std::unique_ptr<Method> method, const Problem& problem,
                                   double share, const std::string& scope, double earlier = 0);

}  // namespace banditclust
