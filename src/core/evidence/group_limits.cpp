#include "core/evidence/group_limits.h"

#include <algorithm>
#include <utility>

namespace banditclust {
namespace {

constexpr double kWeight = 0.3;  // a row's s-th sample has eta <= kWeight / (s + 1)

}  // namespace

GroupLimits::GroupLimits(const Problem& problem) : error_budget_(problem), noise_(problem.noise) {
  if (!problem.known) return;
  for (const Index expert : problem.known->representatives)
    rows_.push_back({expert, true, 0, 0, {}});
  for (const TaskLimits& known : problem.known->limits) {
    if (find(known.task) == kNone) add_column(known.task);
    MeanLimits& limits = rows_[known.label].on[find(known.task)].limits;
    limits.lower = std::max(limits.lower, known.lower);
    limits.upper = std::min(limits.upper, known.upper);
    limits.most_variance = std::min(limits.most_variance, known.scale * known.scale);
  }
}

Index GroupLimits::find(Index task) const {
  const auto found = std::find(tasks_.begin(), tasks_.end(), task);
  return found == tasks_.end() ? kNone : static_cast<Index>(found - tasks_.begin());
}

bool GroupLimits::are_disjoint(Label one, Label other) const {
  for (Index column = 0; column < width(); ++column) {
    const MeanLimits& first = at(one, column);
    const MeanLimits& second = at(other, column);
    if (first.lower > second.upper || second.lower > first.upper) return true;
  }
  return false;
}

void GroupLimits::add_column(Index task) {
  tasks_.push_back(task);
  for (Row& row : rows_) row.on.emplace_back();
}

void GroupLimits::drop_last_column() {
  tasks_.pop_back();
  for (Row& row : rows_) row.on.pop_back();
}

void GroupLimits::add_candidate(Index expert) {
  rows_.push_back({expert, false, 0, 0, std::vector<Cell>(width())});
}

void GroupLimits::drop_candidate() {
  dropped_penalty_ += rows_.back().penalty;
  rows_.pop_back();
}

void GroupLimits::accept_candidate(Label replaced) {
  for (Label group = 0; group < groups(); ++group) {
    if (group != replaced && !are_disjoint(group, groups())) throw BadState("candidate");
  }
  rows_.back().accepted = true;
  if (replaced == kUndecided) return;
  std::swap(rows_[replaced], rows_.back());
  drop_candidate();
}

// Its limits stay, since they held at all times.
void GroupLimits::Cell::close() {
  weight = 0;
  awaits_wave = false;
  limits.inference = limits.prior = {};
}

void GroupLimits::open(Label row, Index column, double rho, const Tally& prior) {
  Row& own = rows_[row];
  Cell& cell = own.on[column];
  cell.limits.prior = prior;
  cell.rho = rho;
  cell.threshold = error_budget_.limits_threshold(++samples_);
  // Every trial pays for a candidate who is dropped, so their weights shrink as that adds up.
  const double scale = own.accepted ? 1 : std::exp(-2 * dropped_penalty_);
  cell.weight = scale * kWeight / (++own.samples + 1);
  own.penalty -= std::log1p(-cell.weight);
}

void GroupLimits::add(Label row, Index column, const Tally& draws, bool lost) {
  Cell& cell = rows_[row].on[column];
  if (lost) cell.close();
  if (cell.weight == 0) return;
  noise_->add(cell.limits, draws);
  if (!cell.awaits_wave) noise_->tighten(cell.limits, cell.rho, cell.threshold);
}

double GroupLimits::trial_threshold(Index expert, int number) const {
  if (!lenient_)
    return error_budget_.expert_threshold(expert) + ErrorBudget::repeat_threshold(number);
  if (number > 1 || !error_budget_.tolerates(expert)) throw BadState("lenient");
  return error_budget_.lenient_threshold();
}

void GroupLimits::end_wave(const std::vector<Tally>& draws, const std::vector<char>& spoilt) {
  auto next = draws.begin();
  for (Label row = 0; row < rows(); ++row) {
    for (Index column = 0; column < width(); ++column, ++next) {
      if (std::exchange(rows_[row].on[column].awaits_wave, false))
        add(row, column, *next, spoilt[column] != 0);
    }
  }
}

void GroupLimits::begin_anew() {
  dropped_penalty_ = 0;
  for (Row& row : rows_) {
    row.samples = row.penalty = 0;
    for (Cell& cell : row.on) cell.close();
  }
}

Regions GroupLimits::regions(const std::vector<double>& origins) const {
  Regions regions{groups(), {}, {}};
  // Trials that share the samples' martingales are not independent.
  const bool limits_alone = lenient_ && error_budget_.needs_independence();
  for (const Row& row : rows_)
    regions.penalties.push_back(limits_alone ? 0 : row.penalty + dropped_penalty_);
  for (Index column = 0; column < width(); ++column) {
    for (Label group = 0; group < groups(); ++group) {
      const Cell& cell = rows_[group].on[column];
      regions.all.emplace_back(cell.limits, *noise_, origins[column], cell.rho,
                               limits_alone ? 0 : cell.weight);
    }
  }
  return regions;
}

void GroupLimits::persist(const Archive& archive, Index experts, Index tasks) {
  archive.list("task", tasks_, below(tasks));
  archive.length("representative", rows_);
  archive.field("representative", rows_, &Row::representative, below(experts));
  archive.field("accepted", rows_, &Row::accepted);
  archive.field("samples", rows_, &Row::samples, kCounts);
  archive.field("penalty", rows_, &Row::penalty, kCounts);
  if (error_budget_.is_tolerant()) archive.value("lenient", lenient_);
  archive.value("numbered", samples_, kCounts);
  archive.value("dropped_penalty", dropped_penalty_, kCounts);
  std::vector<std::reference_wrapper<Cell>> cells;
  std::vector<std::reference_wrapper<MeanLimits>> limits;
  for (Row& row : rows_) {
    archive.require(row.accepted || &row == &rows_.back(), "accepted");
    row.on.resize(width());
    cells.insert(cells.end(), row.on.begin(), row.on.end());
    for (Cell& cell : row.on) limits.emplace_back(cell.limits);
  }
  archive.field("weight", cells, &Cell::weight, {0, kWeight});
  archive.field("rho", cells, &Cell::rho, kPositive);
  archive.field("threshold", cells, &Cell::threshold, {0});
  archive.field("awaits_wave", cells, &Cell::awaits_wave);
  archive.tallies(limits, &MeanLimits::inference);
  archive.field("lower", limits, &MeanLimits::lower);
  archive.field("upper", limits, &MeanLimits::upper);
  const auto finite = [](const MeanLimits& one) { return std::isfinite(one.inference.mean); };
  archive.require(std::all_of(limits.begin(), limits.end(), finite), "mean");
  if (!archive.has_squares()) return;
  archive.scope("prior").tallies(limits, &MeanLimits::prior);
  archive.field("most_variance", limits, &MeanLimits::most_variance, {0});
}

}  // namespace banditclust
