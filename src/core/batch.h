// What passes between a method and a bandit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace banditclust {

using Index = std::int32_t;  // an expert or a task, from zero
using Count = std::int64_t;  // a number of observations

constexpr Index kNone = -1;
using Label = Index;  // a group, from zero
constexpr Label kUndecided = kNone;
// Counts reach R as doubles, which hold whole numbers exactly up to 2^53.
constexpr Count kMaxCount = Count{1} << 53;

// `count` fresh observations of one cell. A batch may name a cell many times.
struct Request {
  Index expert = 0;
  Index task = 0;
  Count count = 0;
};

// The observations of one request. A lost cell is closed, and gives no more.
struct Answer {
  Count count = 0;
  double mean = 0;
  double squares = 0;  // sum of squared deviations from `mean`
  bool lost = false;
};

using Batch = std::vector<Request>;
using Answers = std::vector<Answer>;

inline bool any_answer(const Answers& answers) {
  return std::any_of(answers.begin(), answers.end(),
                     [](const Answer& one) { return one.count > 0; });
}
inline bool any_loss(const Batch& batch, const Answers& answers) {
  const auto is_kept = [](const Request& request, const Answer& answer) {
    return request.count == 0 || !answer.lost;
  };
  return !std::equal(batch.begin(), batch.end(), answers.begin(), is_kept);
}

// A running mean and spread. They are updated by differences, so large baselines keep their
// precision. `squares` is right, and is stored, only where the noise needs it.
struct Tally {
  double count = 0;
  double mean = 0;
  double squares = 0;  // sum of squared deviations from `mean`

  void add(double more, double more_mean, double more_squares = 0) {
    if (more <= 0) return;
    const double step = more_mean - mean;
    const double moved = step * (more / (count + more));
    squares += more_squares + count * moved * step;
    count += more;
    mean += moved;
  }
  void add(const Tally& other) { add(other.count, other.mean, other.squares); }
  void add(const Answer& answer) {
    add(static_cast<double>(answer.count), answer.mean, answer.squares);
  }
};

// A wished-for number of draws as a valid request size.
inline Count whole_draws(double wish) {
  if (!(wish > 1)) return 1;
  return wish < static_cast<double>(kMaxCount) ? static_cast<Count>(wish) : kMaxCount;
}

template <class Container>
Index size_of(const Container& container) {
  return static_cast<Index>(container.size());
}

template <class Item, class Test>
void erase_where(std::vector<Item>& items, Test test) {
  items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

// Each two of so many groups, the lower first. Those of fewer groups come before the others.
inline std::vector<std::pair<Label, Label>> pairs_of(Index groups) {
  std::vector<std::pair<Label, Label>> pairs;
  for (Label high = 1; high < groups; ++high) {
    for (Label low = 0; low < high; ++low) pairs.emplace_back(low, high);
  }
  return pairs;
}

}  // namespace banditclust
