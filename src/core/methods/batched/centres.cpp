#include "core/methods/batched/centres.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/model/own_variance.h"

namespace banditclust {
namespace {

// A group has a centre on a task only if its members' cells there add up to more than this.
constexpr double kFewestCells = 0.5;
// A task that all pass, or all fail, is taken to have this variance when tasks are ranked.
constexpr double kLeastRankingVariance = 1e-6;
// Noise and an expert's own deviation are weighed against each other at so many draws of a cell.
constexpr double kUsualDraws = 4;
// When an expert's group is guessed, a cell has Student's tails with so many degrees of freedom,
// and noise of at least this variance. So no one cell decides.
constexpr double kTailFreedom = 12;
constexpr double kLeastGuessingVariance = 0.04;
// A cell counts so much against a group that has no centre on its task.
constexpr double kUnknownCentrePenalty = 12;
// Each group is counted as if it had so many members more, so that none has no chance.
constexpr double kPriorMembers = 0.5;

// A score has at most so many tasks.
constexpr std::size_t kMostTerms = 64;
// Its cost is judged for a trial that needs this much evidence.
constexpr double kUsualEvidence = 10;
// Its log cost rises by this for each closed cell that an expert is expected to have on it.
constexpr double kClosedPenalty = 2;
// It rises by this if the farthest member would lie twice as far from the centre as the face does.
constexpr double kOverreachPenalty = 2;
// A core has room for so many standard errors of its centre.
constexpr double kCentreErrors = 5;
// The farthest of n members lies so many times log(n) variances out. Gaussian deviations give 2.
constexpr double kOwnTails = 2.5;

}  // namespace

Centres::Centres(const Context& context, const Table& table, const std::vector<Index>& panel,
                 const Memberships& memberships)
    : noise_(&context.noise),
      prices_(context.prices),
      groups_(memberships.groups()),
      means_(static_cast<std::size_t>(table.tasks()) * groups_) {
  const Noise& noise = context.noise;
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

double Centres::answer_variance(Index task, Label one, Label other) const {
  const double middle = at(task, one).value / 2 + at(task, other).value / 2;
  return std::max(kLeastRankingVariance, noise_->variance({}, middle)) +
         kUsualDraws * lasting_[task];
}

double Centres::separation(Index task, Label one, Label other, double errors) const {
  const double error = std::sqrt(at(task, one).variance + at(task, other).variance);
  if (!std::isfinite(error)) return -HUGE_VAL;
  return (std::abs(at(task, one).value - at(task, other).value) - errors * error) /
         std::sqrt(answer_variance(task, one, other));
}

double Centres::log_likelihood(const Entry& cell, Label group) const {
  // A cell of an expert's own may lie far from every centre.
  const auto [mean, unknown] = at(cell.task, group);
  if (!std::isfinite(unknown)) return -kUnknownCentrePenalty;
  const double noise =
      std::max(kLeastGuessingVariance, noise_->variance({}, mean / 2 + cell.value / 2));
  const double variance = noise / cell.weight + lasting_[cell.task] + unknown;
  return -(kTailFreedom + 1) / 2 *
         std::log1p(std::pow(cell.value - mean, 2) / variance / kTailFreedom);
}

void Centres::sort(const Table& table, const std::vector<Index>& panel,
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

std::optional<Score> Centres::design(Label low, Label high, Index experts, double closed,
                                     const std::function<bool(Index)>& usable) const {
  std::vector<std::pair<double, Index>> ranked;
  for (Index task = 0; task < size_of(lasting_); ++task) {
    const double separation = this->separation(task, low, high, kLuckErrors);
    if (separation > 0 && std::isfinite(separation) && usable(task))
      ranked.emplace_back(-prices_.worth(separation, task), task);
  }
  std::sort(ranked.begin(), ranked.end());
  ranked.resize(std::min(ranked.size(), kMostTerms));

  std::optional<Score> best;
  double least = HUGE_VAL;
  Score score{low, high, {}};
  double length = 0;
  double likely_length = 0;
  double price = 0;
  // The best of many tasks look better than they are.
  const double luck = std::min(kLuckErrors, std::log(tasks())) / 2;
  std::array<double, 2> heaviest{};  // of the terms' parts of the length
  for (const auto& [unused, task] : ranked) {
    const double separation = this->separation(task, low, high, kLuckErrors);
    price += prices_[task];
    const auto [from, from_variance] = at(task, low);
    const auto [to, to_variance] = at(task, high);
    const double sign = to > from ? 1 : -1;
    const double deviation = std::sqrt(answer_variance(task, low, high));
    const Score::Term& term = score.terms.emplace_back(Score::Term{
        task, sign * separation / deviation, from + sign * luck * std::sqrt(from_variance),
        to - sign * luck * std::sqrt(to_variance)});
    length += term.weight * (term.high - term.low);
    likely_length += separation * separation;

    const double terms = size_of(score.terms);
    const double distance = (1 - kFace) * likely_length;
    const double passes = 2 * kUsualEvidence * noise_variance(score, 0.5) / distance / distance;
    // An expert who departs from its group on the two heaviest tasks should stay in its core.
    heaviest[0] = std::max(heaviest[0], term.weight * (term.high - term.low));
    if (heaviest[0] > heaviest[1]) std::swap(heaviest[0], heaviest[1]);
    const double narrowness = std::max(0.0, (heaviest[0] + heaviest[1]) / length - kFace);
    const double cost =
        std::log(price * (std::max(1.0, passes) + 0.5)) + kClosedPenalty * terms * closed +
        narrowness + kOverreachPenalty * std::max(0.0, reach(score, experts) / length / kFace - 1);
    if (!(cost < least)) continue;
    least = cost;
    best = score;
    for (Score::Term& each : best->terms) each.weight /= length;
  }
  return best;
}

double Centres::noise_variance(const Score& score, double value) const {
  double sum = 0;
  for (const Score::Term& term : score.terms)
    sum += term.weight * term.weight * noise_->variance({}, term.mean_at(value));
  return sum;
}

double Centres::own_variance(const Score& score) const {
  double sum = 0;
  for (const Score::Term& term : score.terms)
    sum += term.weight * term.weight * lasting_[term.task];
  return sum;
}

double Centres::centre_variance(const Score& score, Label group) const {
  double sum = 0;
  for (const Score::Term& term : score.terms)
    sum += term.weight * term.weight * at(term.task, group).variance;
  return sum;
}

double Centres::error(const Score& score) const {
  return std::sqrt(std::max(centre_variance(score, score.low), centre_variance(score, score.high)));
}

double Centres::reach(const Score& score, Index experts) const {
  return std::sqrt(kOwnTails * std::log(experts * pair_count(groups_)) * own_variance(score) +
                   std::pow(kCentreErrors * error(score), 2));
}

Estimate Centres::measure(const Score& score, const Row& row) const {
  Estimate found{0, 0};
  for (const Score::Term& term : score.terms) {
    const Entry* cell = find_cell(row, term.task);
    if (cell == nullptr) return {};
    found.value += term.weight * (cell->value - term.low);
    found.variance +=
        term.weight * term.weight * noise_->variance({}, term.mean_at(0.5)) / cell->weight;
  }
  return std::isfinite(found.value) ? found : Estimate{};
}

void Centres::persist(const Archive& archive, Index most_groups, Index tasks) {
  archive.value("groups", groups_, below(most_groups + 1));
  archive.require(groups_ != 1, "groups");
  means_.resize(static_cast<std::size_t>(tasks) * groups_);
  lasting_.resize(groups_ > 0 ? tasks : 0);
  archive.field("mean", means_, &Estimate::value, kFinite);
  archive.field("variance", means_, &Estimate::variance, {0});
  archive.fixed("lasting", lasting_, {0});
}

}  // namespace banditclust
