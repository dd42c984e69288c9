#include "core/methods/sequential/ladder.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/methods/select.h"

namespace banditclust {

std::vector<Index> promotions(const std::vector<Climber>& climbers, double width, Quota quota) {
  constexpr int kRungs = 52;  // one more would pass kMaxCount
  std::array<std::vector<Index>, kRungs> hopeful;
  std::array<double, kRungs + 1> standing{};
  for (Index place = 0; place < size_of(climbers); ++place) {
    if (climbers[place].draws < 1) continue;
    const int rung = std::min(std::ilogb(climbers[place].draws), kRungs);
    ++standing[rung];
    if (rung < kRungs && climbers[place].score > kWorst) hopeful[rung].push_back(place);
  }
  std::vector<Index> promoted;
  std::vector<double> scores;
  double above = 0;
  for (int rung = kRungs - 1; rung >= 0; --rung) {
    above += standing[rung + 1];
    std::vector<Index>& places = hopeful[rung];
    if (places.empty()) continue;
    const double room =
        std::floor(std::ldexp(width * quota.first / std::pow(rung + 1, quota.taper), -rung)) -
        above;
    if (room < 1) continue;
    scores.clear();
    for (const Index place : places) scores.push_back(climbers[place].score);
    const double keep = std::min(room, static_cast<double>(places.size()));
    keep_best(places, scores, static_cast<std::size_t>(keep));
    promoted.insert(promoted.end(), places.begin(), places.end());
  }
  return promoted;
}

}  // namespace banditclust
