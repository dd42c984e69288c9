#include "core/model/copies.h"

#include <algorithm>
#include <bitset>

namespace banditclust {
namespace {

// Columns are compared on so many rows.
constexpr int kComparedRows = 256;
// Among more columns than this, one pair decides nothing.
constexpr int kMostColumns = 256;
// A column needs so many of its rarer value before its agreeing with another shows anything.
constexpr double kFewestRarer = 10;
// A copy differs from its original on at most this share of those.
constexpr double kMostDifference = 0.2;
// So many columns that agree are the sign of real groups, and not of copying.
constexpr int kAgreeingGroup = 4;

}  // namespace

void mark_copies(Data& data) {
  struct Answers {
    Index column = 0;
    std::bitset<kComparedRows> read{};
    std::bitset<kComparedRows> high{};
  };
  std::vector<Answers> two_valued;
  for (Index place = 0; place < size_of(data.columns); ++place) {
    if (!data.columns[place].is_graded()) two_valued.push_back({place});
  }
  if (size_of(two_valued) > kMostColumns) return;
  std::vector<Index> places(data.columns.size(), kNone);
  for (Index place = 0; place < size_of(two_valued); ++place)
    places[two_valued[place].column] = place;
  std::size_t seat = 0;
  for (auto row = data.rows.begin(); row != data.rows.end() && seat < kComparedRows; ++row) {
    for (const auto& [column, draws, value] : *row) {
      if (places[column] == kNone || draws != 1) continue;
      two_valued[places[column]].read.set(seat);
      two_valued[places[column]].high.set(seat, value > 0.5);
    }
    seat += row->empty() ? 0 : 1;
  }
  const auto agree = [](const Answers& one, const Answers& other) {
    const auto both = one.read & other.read;
    const auto lesser = [&both](const std::bitset<kComparedRows>& some) {
      return static_cast<double>(std::min((some & both).count(), (~some & both).count()));
    };
    const double rarer = lesser(one.high);
    return rarer >= kFewestRarer && lesser(one.high ^ other.high) <= kMostDifference * rarer;
  };
  for (const Answers& one : two_valued) {
    std::vector<Index> alike;
    for (const Answers& other : two_valued) {
      if (agree(one, other)) alike.push_back(other.column);
    }
    if (size_of(alike) > 1 && size_of(alike) < kAgreeingGroup && alike.front() < one.column)
      data.columns[one.column].copy_of = alike.front();
  }
}

}  // namespace banditclust
