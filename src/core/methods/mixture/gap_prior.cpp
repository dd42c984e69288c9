#include "core/methods/mixture/gap_prior.h"

#include <algorithm>
#include <cmath>

#include "core/methods/mixture/log_sum.h"

namespace banditclust {
namespace {

constexpr double kCommonCells = 20;     // of the common variance, added to each class's own
constexpr double kStandsOut = 20;       // squared standard errors, below which offsets are dropped
constexpr double kLeastScatter = 0.05;  // of the gaps about the offsets
constexpr double kTiny = 1e-9;

}  // namespace

// In a table of few experts, a full prior would drown the data.
GapPrior::GapPrior(const Standardised& scores, Index classes)
    : classes_(classes),
      prior_cells_(std::min(5.0, 0.05 * size_of(scores.rows))),
      offsets_(classes) {
  double cells = kTiny;
  double weight = kTiny;
  for (const Row& row : scores.rows) {
    cells += size_of(row);
    for (const Entry& cell : row) weight += cell.weight;
  }
  unit_ = cells / weight;
  gap_variance_ = 2 * unit_;
}

Gaps GapPrior::gaps(const ClassSums* sums, bool ordered, std::vector<ClassFit>& classes) const {
  const double scatter = gap_variance_ / 2;
  const auto offset = [&](Label label) { return ordered ? offsets_[label] : 0; };
  ClassSums all;
  ClassSums trusted;  // each class's mean, weighted by its precision as a sight of the common level
  double trust_squares = 0;
  double between = 0;
  LogSum log_volume;
  for (Label label = 0; label < classes_; ++label) {
    const double weight = std::max(kTiny, sums[label].weight);
    const double mean = weight > kTiny ? sums[label].total / weight : 0;
    const double loose = 1 / (1 + scatter * weight);
    const double trust = weight * loose;
    all.cells += sums[label].cells;
    all.weight += weight;
    all.total += weight * mean;
    all.squares += sums[label].squares;
    between += weight * mean * mean;
    trusted.weight += trust;
    const double shifted = mean - offset(label);
    trusted.total += trust * shifted;
    trusted.squares += trust * shifted * shifted;
    trust_squares += trust * trust;
    log_volume.add_log_of(loose);
    classes[label] = {mean, 0, loose};
  }
  const double level = trusted.total / trusted.weight;
  const double average = all.total / all.weight;
  const double centre = all.total / (all.weight + 1);
  const double explained =
      between - all.total * average - (trusted.squares - trusted.total * level);
  const double spread = std::max(0.0, all.squares - all.total * centre) + prior_cells_;
  const double within = std::max(0.3 * prior_cells_, spread - explained);
  const double freedom = std::max(0.0, all.cells) + prior_cells_;
  log_volume.add_log_of(all.weight / trusted.weight);

  Gaps gaps;
  const double log_factor = (log_volume.value() + freedom * std::log(spread / within)) / 2;
  if (classes_ > 1)
    gaps.useful = useful_share_ / (useful_share_ + (1 - useful_share_) * std::exp(-log_factor));
  gaps.variance = (spread + gaps.useful * (within - spread)) / freedom;
  Tally effects;
  const double level_doubt = 1 / trusted.weight;
  const double average_doubt = 1 / all.weight;
  const double centre_doubt = 1 / (1 + all.weight);
  for (Label label = 0; label < classes_; ++label) {
    ClassFit& fitted = classes[label];
    const ClassSums& own = sums[label];
    const double loose = fitted.doubt;
    const double effect = fitted.mean + loose * (level + offset(label) - fitted.mean) - average;
    effects.mean += effect / classes_;
    effects.squares += effect * effect;
    fitted.mean = centre + gaps.useful * effect;
    fitted.doubt =
        centre_doubt +
        gaps.useful * std::max(0.0, loose * (scatter + loose * level_doubt) - average_doubt);
    // On a useful column each class has a variance of its own, pulled toward the common one.
    const double squares = own.squares - fitted.mean * (2 * own.total - own.weight * fitted.mean);
    const double excess = std::max(0.0, squares) - own.cells * gaps.variance;
    fitted.variance = gaps.variance + gaps.useful * excess / (own.cells + kCommonCells);
  }
  const double pairs = std::max(1, classes_ - 1) / 2.0;
  const double learnt = scatter * scatter * (trusted.weight - trust_squares * level_doubt);
  gaps.squares = std::max(0.0, effects.squares - classes_ * effects.mean * effects.mean) / pairs /
                 gaps.variance;
  gaps.doubt = std::max(0.0, gap_variance_ - learnt / pairs);
  return gaps;
}

void GapPrior::Lesson::add(const Gaps& gaps, bool ordered, const std::vector<ClassFit>& classes) {
  columns += 1;
  useful += gaps.useful;
  squares += gaps.useful * (gaps.squares + gaps.doubt);
  if (!ordered) return;
  precision += gaps.useful / gaps.variance;
  double level = 0;
  for (const ClassFit& fitted : classes) level += fitted.mean / size_of(classes);
  for (Label label = 0; label < size_of(classes); ++label)
    offsets[label] += (classes[label].mean - level) / gaps.variance;
}

void GapPrior::learn(const Lesson& lesson) {
  auto [columns, useful, squares, precision, offsets] = lesson;
  squares += 0.5 * unit_;
  useful_share_ = useful / columns;
  // The offsets are kept as far as they stand out from what gaps of random sign would give.
  const double pairs = std::max(1, classes_ - 1) / 2.0;
  double common = 0;
  for (double& offset : offsets) {
    offset /= precision + kTiny;
    common += offset * offset * precision / useful / pairs;
  }
  const double scattered = std::max(0.0, squares / useful - common);
  const double kept = std::max(0.0, 1 - kStandsOut * scattered / useful / (common + kTiny));
  for (Label label = 0; label < classes_; ++label) offsets_[label] = kept * offsets[label];
  common *= kept * (2 - kept);
  gap_variance_ = std::max({kLeastScatter * unit_, unit_ - common * 2, squares / useful - common});
}

}  // namespace banditclust
