// Experts whose groups the user has named. A name may be false, so it is never evidence.
#pragma once

#include <algorithm>
#include <vector>

#include "core/batch.h"

namespace banditclust {

struct Example {
  Index expert = 0;
  Index name = 0;  // from zero, with no gaps
};
using Examples = std::vector<Example>;

inline Index count_names(const Examples& examples) {
  Index names = 0;
  for (const Example& example : examples) names = std::max(names, example.name + 1);
  return names;
}

// Those who are asked more than other experts. A second of each name covers for a false one.
inline Examples few_of(const Examples& examples) {
  constexpr Index kEach = 2;
  std::vector<Index> taken(count_names(examples));
  Examples few;
  for (const Example& example : examples) {
    if (++taken[example.name] <= kEach) few.push_back(example);
  }
  return few;
}

inline bool is_among(Index expert, const Examples& few) {
  return std::any_of(few.begin(), few.end(),
                     [expert](const Example& example) { return example.expert == expert; });
}

inline std::vector<Index> examples_first(std::vector<Index> experts, const Examples& few) {
  if (few.empty()) return experts;
  std::stable_partition(experts.begin(), experts.end(),
                        [&few](Index expert) { return is_among(expert, few); });
  return experts;
}

}  // namespace banditclust
