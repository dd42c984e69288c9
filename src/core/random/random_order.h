// Sampling without replacement in constant memory: a walk from a random start with a random
// stride that is coprime to the size, so that every place comes up once.
#pragma once

#include <cstdint>
#include <numeric>

#include "core/batch.h"
#include "core/random/stream.h"

namespace banditclust {

struct RandomOrder {
  Index start = 0;
  Index stride = 1;
  Index taken = 0;

  void begin(Index size, Stream& random) {
    taken = 0;
    start = random.below(size);
    stride = 1;
    if (size <= 2) return;
    do {
      stride = 1 + random.below(size - 1);
    } while (std::gcd(stride, size) != 1);
  }

  bool done(Index size) const { return taken >= size; }

  Index next(Index size) {
    return static_cast<Index>((start + static_cast<std::int64_t>(stride) * taken++) % size);
  }

  void persist(const Archive& archive) {
    archive.value("start", start, kCounts);
    archive.value("stride", stride, kCounts);
    archive.value("taken", taken, kCounts);
  }

  // The order that each record holds.
  template <class Record>
  static void persist(const Archive& archive, std::vector<Record>& records,
                      RandomOrder Record::*order) {
    for (const auto& [name, part] :
         {std::pair{"start", &RandomOrder::start}, std::pair{"stride", &RandomOrder::stride},
          std::pair{"taken", &RandomOrder::taken}}) {
      const auto member = [order, part = part](Record& record) -> Index& {
        return record.*order.*part;
      };
      archive.field(name, records, member, kCounts);
    }
  }
};

}  // namespace banditclust
