// Successive halving without brackets. A candidate on rung r holds about 2^r draws; each rung
// admits a share of the ladder's width, so a wider ladder looks both further and deeper, and no
// draw is thrown away.
#pragma once

#include <vector>

#include "core/batch.h"
#include "core/search/tuning.h"

namespace banditclust {

struct Candidate {
  double draws = 0;  // zero keeps it off the ladder
  double score = 0;  // kWorst holds its place but never climbs
};

// The candidates whose draws should double now: the best of each rung, as far as the next has room.
std::vector<Index> promotions(const std::vector<Candidate>& candidates, double width, Quota quota);

}  // namespace banditclust
