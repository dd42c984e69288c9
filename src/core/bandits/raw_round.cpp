#include "core/bandits/raw_round.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>

namespace banditclust {
namespace {

bool has_failed(double value) { return std::isnan(value); }

Answer summarise(double* values, Count asked) {
  const Count count = std::remove_if(values, values + asked, has_failed) - values;
  if (count == 0) return {};
  double shift = 0;
  for (Count place = 0; place < count; ++place) shift += values[place] - values[0];
  Answer answer{count, values[0] + shift / static_cast<double>(count)};
  for (Count place = 0; place < count; ++place) {
    answer.squares += (values[place] - answer.mean) * (values[place] - answer.mean);
  }
  return answer;
}

}  // namespace

RawRound::RawRound(const Batch& batch) {
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    if (batch[entry].count > 0) entries_.push_back(entry);
  }
  std::sort(entries_.begin(), entries_.end(), [&batch](std::size_t one, std::size_t other) {
    return std::tie(batch[one].expert, batch[one].task, one) <
           std::tie(batch[other].expert, batch[other].task, other);
  });
  for (const std::size_t entry : entries_) {
    const Request& request = batch[entry];
    if (!cells_.empty() && cells_.back().expert == request.expert &&
        cells_.back().task == request.task) {
      cells_.back().count += request.count;
    } else {
      cells_.push_back(request);
    }
  }
}

void RawRound::deal(std::vector<double> values, const Batch& batch, Answers& answers, Rest rest,
                    Stream& random) const {
  Count owed = 0;
  for (const Request& cell : cells_) owed += cell.count;
  if (owed != static_cast<Count>(values.size())) throw BadState("answers");

  double* next = values.data();
  auto entry = entries_.begin();
  for (const Request& cell : cells_) {
    double* const last = next + cell.count;
    double* const failed = std::partition(next, last, std::not_fn(has_failed));
    const bool lost = failed != last && rest != Rest::open;
    const bool used = !lost || rest == Rest::last;
    if (used) {
      std::sort(next, failed);
      if (batch[*entry].count < cell.count) random.shuffle(next, last);
    }
    for (; next != last; next += batch[*entry].count, ++entry) {
      answers[*entry] = used ? summarise(next, batch[*entry].count) : Answer{};
      answers[*entry].lost = lost;
    }
  }
}

}  // namespace banditclust
