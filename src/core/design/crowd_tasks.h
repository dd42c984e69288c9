// Which items to hand to a worker who walks in.
#pragma once

#include <vector>

#include "core/model/crowd/skills.h"

namespace banditclust {

struct Handout {
  Index size = 1;          // the most items
  double confidence = 1;   // at which an item is sure, and is asked no more
  double least_skill = 0;  // below which a worker is poor
};

// The best first. A worker gets only items that are `open`, and that it has not answered. It gets
// none if it is poor, or if all of those are sure.
std::vector<Index> items_for(Index worker, const Crowd& crowd, const Skill& skill,
                             const std::vector<char>& open, const Handout& handout,
                             const Poll& poll);

}  // namespace banditclust
