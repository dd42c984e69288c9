#include "core/bandits/replay.h"

#include "core/random/binomial.h"

namespace banditclust {
namespace {

void add_copies(Answer& answer, double value, Count copies) {
  if (copies == 0) return;
  const double step = value - answer.mean;
  answer.count += copies;
  answer.mean += step * (static_cast<double>(copies) / static_cast<double>(answer.count));
  answer.squares += static_cast<double>(copies) * step * (value - answer.mean);
}

}  // namespace

void Replay::draw(const Batch& batch, Answers& answers, Stream& noise) const {
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    if (count == 0) continue;
    const Index cell = pattern_.find(expert, task);
    const double* recorded = values_ + value_start_[cell];
    const Index size = value_start_[cell + 1] - value_start_[cell];
    Answer& answer = answers[entry];
    if (count <= size) {
      while (answer.count < count) add_copies(answer, recorded[noise.below(size)], 1);
      continue;
    }
    // A multinomial draw: the time follows the values recorded, not the count.
    for (Index place = 0; place < size; ++place) {
      const Count copies = binomial(count - answer.count, 1.0 / (size - place), noise);
      add_copies(answer, recorded[place], copies);
    }
  }
}

}  // namespace banditclust
