#include "core/methods/mixture/mixture.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace banditclust {
namespace {

constexpr double kPriorCells = 5;       // of unit variance, added to each task
constexpr double kPriorMembers = 2;     // added to each class
constexpr double kCommonCells = 20;     // of the common variance, added to each class's own
constexpr double kLeastChance = 0.01;   // of either value of a two-valued task
constexpr int kMostSweeps = 8;          // of one fit; the next round's goes on from it
constexpr int kPriorSteps = 6;          // of learning the prior, before the first sweep
constexpr double kOccam = 0.7;          // of the log Occam factor; the score has paid the rest
constexpr double kStandsOut = 20;       // squared standard errors, below which offsets are dropped
constexpr double kLeastScatter = 0.05;  // of the gaps about the offsets
constexpr double kTiny = 1e-9;

// A sum of logarithms that takes few of them, since they would be most of a sweep's time.
class LogSum {
 public:
  void add(double term) { sum_ += term; }
  void add_log_of(double factor) {
    product_ *= factor;
    if (product_ > 1e-200 && product_ < 1e200) return;
    sum_ += std::log(std::exchange(product_, 1));
  }
  double value() const { return sum_ + std::log(product_); }

 private:
  double sum_ = 0;
  double product_ = 1;
};

double share_of_highs(const Scale& scale, double score) {
  const double share = (scale.centre - scale.low + scale.spread * score) / (scale.high - scale.low);
  return std::clamp(share, 0.0, 1.0);
}

// Adds twice the log density.
void add_density(LogSum& sum, const Entry& entry, const Scale& scale, const ClassFit& fitted) {
  if (!scale.two_valued) {
    const double variance = fitted.variance * (1 / entry.weight + fitted.doubt);
    sum.add(-(entry.value - fitted.mean) * (entry.value - fitted.mean) / variance);
    sum.add_log_of(1 / variance);
    return;
  }
  const double chance = chance_of_high(scale, fitted.mean);
  const double highs = share_of_highs(scale, entry.value);
  if (entry.weight == 1 && std::min(highs, 1 - highs) < kTiny) {
    const double seen = highs > 0.5 ? chance : 1 - chance;
    sum.add_log_of(seen * seen);
    return;
  }
  // Repeats cannot outweigh the doubt about the class's own chance.
  const double weight = entry.weight / (1 + (entry.weight - 1) * fitted.doubt / (1 + fitted.doubt));
  sum.add(2 * weight * (highs * std::log(chance) + (1 - highs) * std::log1p(-chance)));
}

}  // namespace

double chance_of_high(const Scale& scale, double mean) {
  return kLeastChance + (1 - 2 * kLeastChance) * share_of_highs(scale, mean);
}

double log_density(const Entry& entry, const Scale& scale, const ClassFit& fitted) {
  LogSum sum;
  add_density(sum, entry, scale, fitted);
  return sum.value() / 2;
}

Mixture::Mixture(const Standardised& scores, Memberships start)
    : scores_(&scores),
      memberships_(std::move(start)),
      classes_(memberships_.classes()),
      sums_(scores.scales.size() * classes_),
      members_(classes_),
      offsets_(classes_) {
  for (Index expert = 0; expert < size_of(scores.rows); ++expert) enter(expert, 1);
  Sums all{kTiny, kTiny};
  for (const Sums& sums : sums_) all = {all.cells + sums.cells, all.weight + sums.weight};
  unit_ = all.cells / all.weight;
  gap_variance_ = 2 * unit_;
  for (int step = 0; step < kPriorSteps; ++step) learn_prior();
}

void Mixture::converge(const Poll& poll) {
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    poll();
    if (this->sweep() < 2e-3) break;
  }
}

void Mixture::enter(Index expert, double sign) {
  const Row& row = scores_->rows[expert];
  for (Label label = 0; label < classes_ && !row.empty(); ++label) {
    const double share = sign * memberships_.chance(expert, label);
    if (std::abs(share) < kTiny) continue;
    members_[label] += share;
    for (const auto& [task, weight, value] : row) {
      Sums& sums = sums_[static_cast<std::size_t>(task) * classes_ + label];
      sums.cells += share;
      sums.weight += share * weight;
      sums.total += share * weight * value;
      sums.squares += share * weight * value * value;
    }
  }
}

// A task is idle, or its classes' means scatter normally about a common level plus their offsets.
Mixture::Gaps Mixture::gaps(Index task, std::vector<ClassFit>& classes) const {
  // In a table of few experts, a full prior would drown the data.
  const double prior_cells = std::min(kPriorCells, 0.05 * size_of(scores_->rows));
  const double scatter = gap_variance_ / 2;
  const Sums* sums = &sums_[static_cast<std::size_t>(task) * classes_];
  Sums all;
  Sums trusted;  // each class's mean, weighted by its precision as a sight of the common level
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
    const double shifted = mean - offsets_[label];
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
  const double spread = std::max(0.0, all.squares - all.total * centre) + prior_cells;
  const double within = std::max(0.3 * prior_cells, spread - explained);
  const double freedom = std::max(0.0, all.cells) + prior_cells;
  log_volume.add_log_of(all.weight / trusted.weight);

  Gaps gaps;
  gaps.log_volume = log_volume.value() / 2;
  const double log_factor = gaps.log_volume + freedom * std::log(spread / within) / 2;
  gaps.useful = useful_share_ / (useful_share_ + (1 - useful_share_) * std::exp(-log_factor));
  gaps.variance = (spread + gaps.useful * (within - spread)) / freedom;
  Tally effects;
  const double level_doubt = 1 / trusted.weight;
  const double average_doubt = 1 / all.weight;
  const double centre_doubt = 1 / (1 + all.weight);
  for (Label label = 0; label < classes_; ++label) {
    ClassFit& fitted = classes[label];
    const Sums& own = sums[label];
    const double loose = fitted.doubt;
    const double effect = fitted.mean + loose * (level + offsets_[label] - fitted.mean) - average;
    effects.mean += effect / classes_;
    effects.squares += effect * effect;
    fitted.mean = centre + gaps.useful * effect;
    fitted.doubt =
        centre_doubt +
        gaps.useful * std::max(0.0, loose * (scatter + loose * level_doubt) - average_doubt);
    // On a useful task each class has a variance of its own, pulled toward the common one.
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

// Empirical Bayes for how many tasks are useful, and what their gaps are like.
void Mixture::learn_prior() {
  double tasks = 2;
  double useful = 1;
  double squares = 0.5 * unit_;
  double precision = 0;
  std::vector<double> offsets(classes_);
  std::vector<ClassFit> classes(classes_);
  price_ = (classes_ - 1) * 0.5 * std::log(size_of(scores_->rows));
  for (Index task = 0; task < size_of(scores_->scales); ++task) {
    const Scale& scale = scores_->scales[task];
    if (scale.cells < 2 || scale.spread == 0) continue;
    const Gaps found = gaps(task, classes);
    tasks += 1;
    useful += found.useful;
    squares += found.useful * (found.squares + found.doubt);
    precision += found.useful / found.variance;
    double level = 0;
    for (const ClassFit& fitted : classes) level += fitted.mean / classes_;
    for (Label label = 0; label < classes_; ++label)
      offsets[label] += (classes[label].mean - level) / found.variance;
    const double surprise =
        found.useful * std::log((found.useful + kTiny) / useful_share_) +
        (1 - found.useful) * std::log((1 - found.useful + kTiny) / (1 - useful_share_));
    price_ += surprise - kOccam * found.useful * found.log_volume;
  }
  useful_share_ = useful / tasks;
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

std::vector<double> Mixture::shares() const {
  std::vector<double> shares;
  for (const double members : members_) shares.push_back(std::max(0.0, members) + kPriorMembers);
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share /= total;
  return shares;
}

// Updates each expert in turn. Returns the mean change of membership.
double Mixture::sweep() {
  learn_prior();
  score_ = 0;
  double moved = 0;
  double experts = 0;
  std::vector<ClassFit> classes(classes_);
  std::vector<LogSum> evidence;
  for (Index expert = 0; expert < size_of(scores_->rows); ++expert) {
    if (scores_->rows[expert].empty()) continue;
    enter(expert, -1);
    evidence.assign(classes_, {});
    for (const Entry& entry : scores_->rows[expert]) {
      gaps(entry.task, classes);
      for (Label label = 0; label < classes_; ++label)
        add_density(evidence[label], entry, scores_->scales[entry.task], classes[label]);
    }
    std::vector<double> joint = shares();
    for (Label label = 0; label < classes_; ++label) {
      evidence[label].add_log_of(joint[label] * joint[label]);
      joint[label] = evidence[label].value() / 2;
    }
    const Label label = memberships_.likeliest(expert);
    const double before = memberships_.chance(expert, label);
    score_ += memberships_.set(expert, joint);
    moved += std::abs(memberships_.chance(expert, label) - before);
    experts += 1;
    enter(expert, 1);
  }
  return moved / std::max(1.0, experts);
}

TaskFit Mixture::fit(Index task, std::vector<ClassFit>& classes) const {
  classes.resize(classes_);
  const Gaps found = gaps(task, classes);
  const Scale& scale = scores_->scales[task];
  const double doubt = std::sqrt(found.useful * found.doubt);
  if (scale.spread > 0) return {found.variance, found.useful * std::sqrt(found.squares), doubt};
  // The offsets alone are no reason to think that such a task tells the classes apart.
  for (ClassFit& fitted : classes) fitted.mean = 0;
  return {found.variance, 0, scale.cells > 3 ? 0 : doubt};
}

}  // namespace banditclust
