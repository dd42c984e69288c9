#include "core/model/copies.h"

#include <algorithm>
#include <bitset>

#include "core/design/tuning.h"

namespace banditclust {

void mark_copies(Data& data) {
  struct Answers {
    Index column = 0;
    std::bitset<kSample> read{};
    std::bitset<kSample> high{};
  };
  std::vector<Answers> two_valued;
  for (Index place = 0; place < size_of(data.columns); ++place) {
    if (!data.columns[place].is_graded()) two_valued.push_back({place});
  }
  // Among very many columns, one pair decides nothing.
  if (size_of(two_valued) > kSample) return;
  std::vector<Index> places(data.columns.size(), kNone);
  for (Index place = 0; place < size_of(two_valued); ++place)
    places[two_valued[place].column] = place;
  std::size_t seat = 0;
  for (auto row = data.rows.begin(); row != data.rows.end() && seat < kSample; ++row) {
    for (const auto& [column, draws, value] : *row) {
      if (places[column] == kNone || draws != 1) continue;
      two_valued[places[column]].read.set(seat);
      two_valued[places[column]].high.set(seat, value > 0.5);
    }
    seat += row->empty() ? 0 : 1;
  }
  const auto agree = [](const Answers& one, const Answers& other) {
    const auto both = one.read & other.read;
    const auto lesser = [&both](const std::bitset<kSample>& some) {
      return static_cast<double>(std::min((some & both).count(), (~some & both).count()));
    };
    const double rarer = lesser(one.high);
    return rarer >= kPanel / 3 && lesser(one.high ^ other.high) <= kCopy * rarer;
  };
  for (const Answers& one : two_valued) {
    std::vector<Index> alike;
    for (const Answers& other : two_valued) {
      if (agree(one, other)) alike.push_back(other.column);
    }
    if (size_of(alike) > 1 && size_of(alike) < 4 && alike.front() < one.column)
      data.columns[one.column].copy_of = alike.front();
  }
}

}  // namespace banditclust
