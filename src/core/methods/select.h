// Keeping the best few, the same way under every standard library.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

namespace banditclust {

constexpr double kWorst = -std::numeric_limits<double>::infinity();

// Calls `visit(place, chosen)` for each score in order; `keep` of them are chosen, the highest,
// with ties going to the earlier place.
template <class Visit>
void choose_best(const std::vector<double>& scores, std::size_t keep, Visit visit) {
  double cut = std::numeric_limits<double>::infinity();
  std::size_t ties = 0;
  if (keep > 0) {
    std::vector<double> ranked = scores;
    const auto last_kept = ranked.begin() + static_cast<std::ptrdiff_t>(keep - 1);
    std::nth_element(ranked.begin(), last_kept, ranked.end(), std::greater<>());
    cut = *last_kept;
    ties = static_cast<std::size_t>(std::count(ranked.begin(), last_kept + 1, cut));
  }
  for (std::size_t place = 0; place < scores.size(); ++place) {
    const bool tie = scores[place] == cut && ties > 0;
    ties -= tie ? 1 : 0;
    visit(place, tie || scores[place] > cut);
  }
}

// Shrinks `items` to the `keep` with the highest scores, in their present order.
template <class Item>
void keep_best(std::vector<Item>& items, const std::vector<double>& scores, std::size_t keep) {
  std::size_t kept = 0;
  choose_best(scores, keep, [&](std::size_t place, bool chosen) {
    items[kept] = items[place];  // written either way, to spare an unpredictable branch
    kept += chosen ? 1 : 0;
  });
  items.resize(kept);
}

}  // namespace banditclust
