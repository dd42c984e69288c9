// Keeping the best few, the same way under every standard library.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

namespace banditclust {

constexpr double kWorst = -std::numeric_limits<double>::infinity();

// Narrows `values` to a few among which is the one at `rank`, counted from the highest and from
// zero, and adjusts `rank` to match. std::nth_element() alone would branch on every comparison,
// which noisy scores make unpredictable.
inline void narrow(std::vector<double>& values, std::size_t& rank) {
  constexpr std::size_t kFew = 64;
  constexpr std::size_t kSample = 15;
  for (std::size_t size = values.size(); size > kFew; size = values.size()) {
    std::array<double, kSample> sample{};
    for (std::size_t place = 0; place < kSample; ++place)
      sample[place] = values[place * size / kSample];
    const auto near = sample.begin() + static_cast<std::ptrdiff_t>(rank * kSample / size);
    std::nth_element(sample.begin(), near, sample.end(), std::greater<>());
    const double pivot = *near;
    std::size_t above = 0;
    for (const double value : values) above += value > pivot ? 1 : 0;
    const bool high = rank < above;
    std::size_t kept = 0;
    for (const double value : values) {
      values[kept] = value;
      kept += (value > pivot) == high ? 1 : 0;
    }
    values.resize(kept);
    rank -= high ? 0 : above;
    if (kept > size - size / 16) return;  // ties, or a poor pivot
  }
}

// Calls `visit(place, chosen)` for each score in order; `keep` of them are chosen, the highest,
// with ties going to the earlier place.
template <class Visit>
void choose_best(const std::vector<double>& scores, std::size_t keep, Visit visit) {
  double cut = std::numeric_limits<double>::infinity();
  std::size_t ties = 0;
  if (keep > 0) {
    std::vector<double> ranked = scores;
    std::size_t rank = keep - 1;
    narrow(ranked, rank);
    const auto last_kept = ranked.begin() + static_cast<std::ptrdiff_t>(rank);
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
