#include "core/search/ladder.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/search/select.h"

namespace banditclust {

std::vector<Index> promotions(const std::vector<Candidate>& candidates, double width, Quota quota) {
  constexpr int kRungs = 52;  // one more would pass kMaxCount
  std::array<double, kRungs + 1> standing{};
  std::vector<std::int8_t> rungs(candidates.size(), -1);  // of those who may climb
  for (std::size_t place = 0; place < candidates.size(); ++place) {
    if (candidates[place].draws < 1) continue;
    const int rung =
        candidates[place].draws < 2 ? 0 : std::min(std::ilogb(candidates[place].draws), kRungs);
    ++standing[rung];
    if (candidates[place].score > kWorst) rungs[place] = static_cast<std::int8_t>(rung);
  }
  std::vector<Index> promoted;
  std::vector<Index> places;
  std::vector<double> scores;
  double above = 0;
  for (int rung = kRungs - 1; rung >= 0; --rung) {
    above += standing[rung + 1];
    if (standing[rung] == 0) continue;
    const double room =
        std::floor(std::ldexp(width * quota.first / std::pow(rung + 1, quota.taper), -rung)) -
        above;
    if (room < 1) continue;
    places.clear();
    scores.clear();
    places.reserve(static_cast<std::size_t>(standing[rung]));
    scores.reserve(places.capacity());
    for (Index place = 0; place < size_of(candidates); ++place) {
      if (rungs[place] != rung) continue;
      places.push_back(place);
      scores.push_back(candidates[place].score);
    }
    const double keep = std::min(room, static_cast<double>(places.size()));
    keep_best(places, scores, static_cast<std::size_t>(keep));
    promoted.insert(promoted.end(), places.begin(), places.end());
  }
  return promoted;
}

}  // namespace banditclust
