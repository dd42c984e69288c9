#include "core/methods/batched/centres.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

constexpr double kLeastShare = 0.01;  // of an expert, below which a group does not count it
constexpr double kUsualDraws = 4;     // of a cell, at which noise and own deviations are weighed
constexpr std::size_t kMostTerms = 64;
// Standard errors: taken off a gap, since the best of many looks wider than it is; off each end of
// it, which must leave some; and allowed for a centre.
constexpr double kDoubt = 2;
constexpr double kInward = 1.1;
constexpr double kCentreErrors = 5;

constexpr double kOwnTails = 2.5;  // for Gaussian deviations it would be 2
constexpr double kCrowding = 2;    // in log cost, for a reach that is twice the room in a core

// One group's cells on one task.
struct Sums {
  Tally draws;
  double cells = 0;
};

// One task's analysis of variance, in which the noise is known.
struct Excess {
  double squares = 0;   // beyond the noise
  double variance = 0;  // of that sum, if experts do not vary
  double draws = 0;     // what the experts' own variance is multiplied by in it

  double own() const { return squares / draws; }
};

// The experts' own variance on each task: the usual one, unless the task's cells show more.
std::vector<double> own_variances(const std::vector<Excess>& tasks) {
  std::vector<double> known;
  for (const Excess& task : tasks) {
    if (task.draws > 0) known.push_back(task.own());
  }
  std::sort(known.begin(), known.end());
  // The best tasks were chosen for looking clean, so all tasks count, but none without limit.
  Tally usual;
  for (const Excess& task : tasks) {
    if (task.draws > 0) usual.add(task.draws, std::min(task.own(), known[known.size() * 19 / 20]));
  }
  std::vector<double> variances;
  variances.reserve(tasks.size());
  for (const auto& [squares, variance, draws] : tasks) {
    const double least = draws > 0 ? (squares - 2 * std::sqrt(variance)) / draws : 0;
    variances.push_back(std::max({0.0, usual.mean, least}));
  }
  return variances;
}

}  // namespace

Centres::Centres(const Context& context, const Table& table, const std::vector<Index>& panel,
                 const Memberships& memberships, const Table* part)
    : noise_(&context.noise),
      prices_(context.prices),
      groups_(memberships.classes()),
      means_(static_cast<std::size_t>(table.tasks()) * groups_),
      unexplained_(table.tasks()) {
  const Noise& noise = context.noise;
  const auto for_each_cell = [&](const Table& cells, const auto& use) {
    for (const Index expert : panel) {
      for (Label group = 0; group < groups_; ++group) {
        const double share = memberships.chance(expert, group);
        if (share < kLeastShare) continue;
        for (const Entry& cell : cells.rows()[expert])
          use(static_cast<std::size_t>(cell.task) * groups_ + group, cell, share);
      }
    }
  };
  std::vector<Sums> sums(means_.size());
  for_each_cell(table, [&sums](std::size_t place, const Entry& cell, double share) {
    sums[place].draws.add(share * cell.weight, cell.value);
    sums[place].cells += share;
  });
  const auto noise_in = [&](std::size_t place) {
    return std::pow(noise.deviation(sums[place].draws), 2);
  };

  // A coin's spread follows from its mean, so only repeats show that experts differ.
  const bool coin = noise.is_bounded();
  std::vector<Excess> excesses(table.tasks());
  for (std::size_t task = 0; task < excesses.size(); ++task) {
    Excess excess;
    for (std::size_t place = task * groups_; place < (task + 1) * groups_; ++place) {
      const auto& [draws, cells] = sums[place];
      const double freedom = cells - 1;
      if (freedom < 0.5) continue;
      // A coin's variance is estimated too, and takes in the experts' own.
      const double unbiased = noise.variance({}, draws.mean) / (coin ? 1 - 1 / draws.count : 1);
      excess.squares += draws.squares - freedom * unbiased;
      excess.variance += 2 * freedom * std::pow(noise_in(place), 2);
      excess.draws += freedom * (draws.count / cells - (coin ? 1 : 0));
    }
    if (excess.draws < 0.5 || !std::isfinite(excess.squares)) continue;
    unexplained_[task] = excess.squares / std::sqrt(excess.variance);
    excesses[task] = excess;
  }
  lasting_ = own_variances(excesses);

  std::vector<Tally> means(means_.size());
  std::vector<double> cells(means_.size());
  for_each_cell(
      part != nullptr ? *part : table, [&](std::size_t place, const Entry& cell, double share) {
        cells[place] += share;
        means[place].add(share / (lasting_[cell.task] + noise_in(place) / cell.weight), cell.value);
      });
  for (std::size_t place = 0; place < means.size(); ++place) {
    if (cells[place] > 0.5 && std::isfinite(means[place].mean))
      means_[place] = {means[place].mean, 1 / means[place].count};
  }
}

double Centres::answer_variance(Index task, Label one, Label other) const {
  constexpr double kLeast = 1e-12;
  const double middle = at(task, one).value / 2 + at(task, other).value / 2;
  return std::max(kLeast, noise_->variance({}, middle)) + kUsualDraws * lasting_[task];
}

double Centres::separation(Index task, Label one, Label other, double errors) const {
  const double error = std::sqrt(at(task, one).variance + at(task, other).variance);
  if (!std::isfinite(error)) return -HUGE_VAL;
  return (std::abs(at(task, one).value - at(task, other).value) - errors * error) /
         std::sqrt(answer_variance(task, one, other));
}

double Centres::log_likelihood(const Entry& cell, Label group) const {
  // A cell of an expert's own may lie far from every centre.
  constexpr double kFreedom = 12;
  constexpr double kLeastVariance = 0.04;
  const auto [mean, doubt] = at(cell.task, group);
  if (!std::isfinite(doubt)) return -kFreedom;
  const double noise = std::max(kLeastVariance, noise_->variance({}, mean / 2 + cell.value / 2));
  const double variance = noise / cell.weight + lasting_[cell.task] + doubt;
  return -(kFreedom + 1) / 2 * std::log1p(std::pow(cell.value - mean, 2) / variance / kFreedom);
}

std::optional<Score> Centres::design(Label low, Label high, Index experts, double closed,
                                     const std::function<bool(Index)>& usable) const {
  std::vector<std::pair<double, Index>> ranked;
  for (Index task = 0; task < size_of(lasting_); ++task) {
    const double separation = this->separation(task, low, high, kDoubt);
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
  for (const auto& [unused, task] : ranked) {
    const double separation = this->separation(task, low, high, kDoubt);
    price += prices_[task];
    const auto [from, from_variance] = at(task, low);
    const auto [to, to_variance] = at(task, high);
    const double sign = to > from ? 1 : -1;
    const double deviation = std::sqrt(answer_variance(task, low, high));
    const Score::Term& term = score.terms.emplace_back(Score::Term{
        task, sign * separation / deviation, from + sign * kInward * std::sqrt(from_variance),
        to - sign * kInward * std::sqrt(to_variance)});
    length += term.weight * (term.high - term.low);
    likely_length += separation * separation;

    const double terms = size_of(score.terms);
    const double distance = (1 - kFace) * likely_length;
    const double passes = 2 * kUsualEvidence * noise_variance(score, 0.5) / distance / distance;
    const double cost = std::log(price * (std::max(1.0, passes) + 0.5)) + 2 * terms * closed +
                        kCrowding * std::max(0.0, reach(score, experts) / length / kFace - 1);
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

double Centres::doubt(const Score& score) const {
  return std::sqrt(std::max(centre_variance(score, score.low), centre_variance(score, score.high)));
}

double Centres::reach(const Score& score, Index experts) const {
  return std::sqrt(kOwnTails * std::log(experts * pair_count(groups_)) * own_variance(score) +
                   std::pow(kCentreErrors * doubt(score), 2));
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
