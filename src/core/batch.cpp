#include "core/batch.h"

#include <algorithm>

namespace banditclust {
namespace {

// What a batch costs if no request gets more than `cap`, or something above `most`.
Count capped_cost(const Batch& batch, Count cap, Count most) {
  Count cost = 0;
  for (const Request& request : batch) {
    cost += std::min(request.count, cap);
    if (cost > most) break;
  }
  return cost;
}

}  // namespace

Count size_in_queries(const Batch& batch) { return capped_cost(batch, kMaxCount, kMaxCount); }

bool costs_at_most(const Batch& batch, Count total) {
  return capped_cost(batch, kMaxCount, total) <= total;
}

void cut_to(Batch& batch, Count total) {
  if (costs_at_most(batch, total)) return;
  Count cap = 0;
  for (Count too_high = total + 1; too_high - cap > 1;) {
    const Count middle = cap + (too_high - cap) / 2;
    (capped_cost(batch, middle, total) <= total ? cap : too_high) = middle;
  }
  Count spare = total - capped_cost(batch, cap, total);
  for (Request& request : batch) {
    if (request.count <= cap) continue;
    request.count = spare > 0 ? cap + 1 : cap;
    --spare;
  }
}

}  // namespace banditclust
