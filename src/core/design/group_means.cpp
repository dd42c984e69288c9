#include "core/design/group_means.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/model/own_variance.h"

namespace banditclust {
namespace {

// A group has a mean on a task only if its members' cells there add up to more than this.
constexpr double kFewestCells = 0.5;
// A task that all pass, or all fail, is taken to have this variance when tasks are ranked.
constexpr double kLeastRankingVariance = 1e-6;
// Noise and an expert's own deviation are weighed against each other at so many draws of a cell.
constexpr double kUsualDraws = 4;
// When an expert's group is guessed, a cell has Student's tails with so many degrees of freedom,
// and noise of at least this variance. So no one cell decides.
constexpr double kTailFreedom = 12;
constexpr double kLeastGuessingVariance = 0.04;
// A cell counts so much against a group that has no mean on its task.
constexpr double kUnknownMeanPenalty = 12;
// Each group is counted as if it had so many members more, so that none has no chance.
constexpr double kPriorMembers = 0.5;

}  // namespace

GroupMeans::GroupMeans(const Noise& noise, const Table& table, const std::vector<Index>& panel,
                       const Memberships& memberships)
    : noise_(&noise),
      groups_(memberships.groups()),
      means_(static_cast<std::size_t>(table.tasks()) * groups_) {
  Rows rows(table.rows().size());
  for (const Index expert : panel) rows[expert] = table.rows()[expert];
  OwnVariances own =
      own_variances(rows, table.tasks(), memberships, [&](Index, const Tally& draws) {
        return TaskNoise{noise.variance({}, draws.mean), std::pow(noise.deviation(draws), 2),
                         noise.is_bounded()};
      });
  lasting_ = std::move(own.variances);
  unexplained_ = std::move(own.unexplained);

  const auto all = cells_by_group(rows, table.tasks(), memberships);
  // A cell counts by its precision, which its expert's own deviation bounds.
  for (Label group = 0; group < groups_; ++group) {
    std::vector<Tally> means(table.tasks());
    for (const Index expert : panel) {
      const double share = memberships.chance(expert, group);
      for (const auto& [task, draws, value] : rows[expert]) {
        const double variance = std::pow(noise.deviation(all[group][task].draws), 2) / draws;
        if (share > kLeastMembership) means[task].add(share / (lasting_[task] + variance), value);
      }
    }
    for (Index task = 0; task < table.tasks(); ++task) {
      const Tally& mean = means[task];
      if (all[group][task].cells > kFewestCells && mean.count > 0 && std::isfinite(mean.mean))
        means_[static_cast<std::size_t>(task) * groups_ + group] = {mean.mean, 1 / mean.count};
    }
  }
}

double GroupMeans::answer_variance(Index task, Label one, Label other) const {
  const double middle = at(task, one).value / 2 + at(task, other).value / 2;
  return std::max(kLeastRankingVariance, noise_->variance({}, middle)) +
         kUsualDraws * lasting_[task];
}

double GroupMeans::separation(Index task, Label one, Label other, double errors) const {
  const double error = std::sqrt(at(task, one).variance + at(task, other).variance);
  if (!std::isfinite(error)) return -HUGE_VAL;
  return (std::abs(at(task, one).value - at(task, other).value) - errors * error) /
         std::sqrt(answer_variance(task, one, other));
}

double GroupMeans::log_likelihood(const Entry& cell, Label group) const {
  // A cell of an expert's own may lie far from every mean.
  const auto [mean, unknown] = at(cell.task, group);
  if (!std::isfinite(unknown)) return -kUnknownMeanPenalty;
  const double noise =
      std::max(kLeastGuessingVariance, noise_->variance({}, mean / 2 + cell.value / 2));
  const double variance = noise / cell.weight + lasting_[cell.task] + unknown;
  return -(kTailFreedom + 1) / 2 *
         std::log(1 + std::pow(cell.value - mean, 2) / (variance * kTailFreedom));
}

void GroupMeans::sort(const Table& table, const std::vector<Index>& panel,
                      Memberships& memberships) const {
  std::vector<double> sizes(groups_, kPriorMembers);
  for (const Index expert : panel) {
    for (Label group = 0; group < groups_; ++group)
      sizes[group] += memberships.chance(expert, group);
  }
  for (const Index expert : panel) {
    std::vector<double> logs;
    for (Label group = 0; group < groups_; ++group) {
      logs.push_back(std::log(sizes[group]));
      for (const Entry& cell : table.rows()[expert]) logs.back() += log_likelihood(cell, group);
    }
    memberships.set(expert, logs);
  }
}

void GroupMeans::persist(const Archive& archive, Index most_groups, Index tasks) {
  archive.value("groups", groups_, below(most_groups + 1));
  archive.require(groups_ != 1, "groups");
  means_.resize(static_cast<std::size_t>(tasks) * groups_);
  lasting_.resize(groups_ > 0 ? tasks : 0);
  archive.field("mean", means_, &Estimate::value, kFinite);
  archive.field("variance", means_, &Estimate::variance, {0});
  archive.fixed("lasting", lasting_, {0});
}

}  // namespace banditclust
