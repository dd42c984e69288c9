// The random generator: xoshiro256++ seeded by SplitMix64 (algorithms by Blackman and Vigna).
// Nothing here goes through <random>'s distributions, which differ between standard libraries.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <utility>
#include <vector>

#include "core/archive.h"
#include "core/batch.h"

namespace banditclust {

// Folds words into one well-mixed word, for deriving seeds and for checksums.
inline std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  std::uint64_t bits = (state ^ word) + 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// Each user of a seed gets a stream of its own.
enum class Role : std::uint64_t { method = 1, noise, dealing, prices };

class Stream {
 public:
  using result_type = std::uint64_t;

  Stream(std::uint64_t seed, Role role) {
    std::uint64_t state = mix(mix(0, seed), static_cast<std::uint64_t>(role));
    for (auto& word : words_) word = state = mix(state, 0);
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    const std::uint64_t output = rotate(words_[0] + words_[3], 23) + words_[0];
    const std::uint64_t shifted = words_[1] << 17U;
    words_[2] ^= words_[0];
    words_[3] ^= words_[1];
    words_[1] ^= words_[2];
    words_[0] ^= words_[3];
    words_[2] ^= shifted;
    words_[3] = rotate(words_[3], 45);
    return output;
  }

  // Uniform on [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }

  // Uniform on 0, ..., size - 1, up to a relative error of size / 2^53.
  template <class Integer>
  Integer below(Integer size) {
    return static_cast<Integer>(uniform() * static_cast<double>(size));
  }

  template <class Iterator>
  void shuffle(Iterator first, Iterator last) {
    for (auto left = last - first; left > 1; --left) std::swap(first[left - 1], first[below(left)]);
  }

  // 0, ..., size - 1 in random order.
  std::vector<Index> permutation(Index size) {
    std::vector<Index> order(size);
    for (Index place = 0; place < size; ++place) order[place] = place;
    shuffle(order.begin(), order.end());
    return order;
  }

  // Stored as 32-bit halves, which doubles hold exactly.
  void persist(const Archive& archive) {
    std::array<std::uint32_t, 8> halves{};
    for (std::size_t word = 0; word < words_.size(); ++word) {
      halves[2 * word] = static_cast<std::uint32_t>(words_[word] >> 32U);
      halves[2 * word + 1] = static_cast<std::uint32_t>(words_[word]);
    }
    archive.fixed("random", halves);
    for (std::size_t word = 0; word < words_.size(); ++word) {
      words_[word] = std::uint64_t{halves[2 * word]} << 32U | halves[2 * word + 1];
    }
    archive.require(words_ != decltype(words_){}, "random");
  }

 private:
  static std::uint64_t rotate(std::uint64_t bits, unsigned by) {
    return bits << by | bits >> (64U - by);
  }

  std::array<std::uint64_t, 4> words_{};
};

}  // namespace banditclust
