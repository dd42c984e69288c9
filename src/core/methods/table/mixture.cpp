#include "core/methods/table/mixture.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/methods/table/k_means.h"

namespace banditclust {
namespace {

constexpr double kPriorCells = 5;      // of unit variance, added to each task
constexpr double kPriorMembers = 2;    // added to each class
constexpr double kCommonCells = 20;    // of the common variance, added to each class's own
constexpr double kLeastChance = 0.01;  // of either value of a two-valued task
constexpr double kFarthest = 2.5;      // standard deviations from a task's mean
constexpr double kStartOdds = 3;       // log odds of a fresh start's labels
constexpr double kGuessOdds = 0.2;
constexpr int kMostSweeps = 8;  // of one fit; the next round's goes on from it

double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

// A task's standardised values, split between the classes by the experts' memberships.
struct Sums {
  Eigen::Array2d weight = Eigen::Array2d::Zero();
  Eigen::Array2d total = Eigen::Array2d::Zero();
  Eigen::Array2d squares = Eigen::Array2d::Zero();

  void add(double value, double membership, double sign) {
    const Eigen::Array2d share(sign * (1 - membership), sign * membership);
    weight += share;
    total += share * value;
    squares += share * value * value;
  }
};

// The two classes on one task, given its sums.
struct Classes {
  Eigen::Array2d mean;
  Eigen::Array2d weight;
  double variance = 1;
  double doubt = 0;   // variance of the gap, in units of `variance`
  double useful = 0;  // the chance that the task has a gap at all
};

class Mixture {
 public:
  Mixture(const Rows& rows, const std::vector<Profile>& profiles, std::vector<double> log_odds)
      : rows_(rows), profiles_(profiles), log_odds_(std::move(log_odds)), sums_(profiles.size()) {
    for (std::size_t expert = 0; expert < rows_.size(); ++expert) enter(expert, 1);
  }

  void converge(const Poll& poll) {
    for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
      poll();
      if (this->sweep() < 2e-3) break;
    }
  }

  // The log chance of each expert's cells given all the others', up to a constant.
  double score() const { return score_; }
  MixtureFit fit() const;

 private:
  void enter(std::size_t expert, double sign) {
    if (rows_[expert].empty()) return;
    const double membership = logistic(log_odds_[expert]);
    members_ += sign * Eigen::Array2d(1 - membership, membership);
    for (const auto& [task, value] : rows_[expert]) sums_[task].add(value, membership, sign);
  }
  Classes classes(const Sums& sums) const;
  Eigen::Array2d log_chance(const Entry& entry) const;
  void learn_prior();
  double sweep();

  const Rows& rows_;
  const std::vector<Profile>& profiles_;
  std::vector<double> log_odds_;
  std::vector<Sums> sums_;
  Eigen::Array2d members_ = Eigen::Array2d::Zero();
  double useful_share_ = 0.5;  // of tasks
  double gap_variance_ = 2;    // of a useful task's gap, in within-class variances
  double score_ = 0;
};

Classes Mixture::classes(const Sums& sums) const {
  // In a table of few experts, a full prior would drown the data.
  const double prior_cells = std::min(kPriorCells, 0.05 * size_of(rows_));
  Classes classes;
  classes.weight = sums.weight.max(1e-9);
  const double cells = classes.weight.sum();
  const double centre = sums.total.sum() / (cells + 1);
  const Eigen::Array2d mean = sums.total / classes.weight;
  const double gap = mean[1] - mean[0];
  const double precision = classes.weight.prod() / cells;
  const double kept = gap_variance_ * precision / (1 + gap_variance_ * precision);
  const double spread = std::max(0.0, sums.squares.sum() - sums.total.sum() * centre) + prior_cells;
  const double within = std::max(0.3 * prior_cells, spread - kept * precision * gap * gap);
  const double log_factor =
      0.5 * (std::log1p(-kept) + (cells + prior_cells) * std::log(spread / within));
  classes.useful = useful_share_ / (useful_share_ + (1 - useful_share_) * std::exp(-log_factor));
  const double shrunk = classes.useful * kept * gap;
  classes.mean = centre + shrunk / cells * Eigen::Array2d(-classes.weight[1], classes.weight[0]);
  classes.variance = (spread + classes.useful * (within - spread)) / (cells + prior_cells);
  classes.doubt = gap_variance_ * (1 - kept);
  return classes;
}

Eigen::Array2d Mixture::log_chance(const Entry& entry) const {
  const Profile& profile = profiles_[entry.task];
  const Sums& sums = sums_[entry.task];
  const Classes fitted = classes(sums);
  if (profile.two_valued) {
    const Eigen::Array2d chance =
        ((profile.values.mean - profile.low + profile.spread() * fitted.mean) /
         (profile.high - profile.low))
            .max(0)
            .min(1);
    const Eigen::Array2d seen = entry.value > 0 ? chance : 1 - chance;
    return (kLeastChance + (1 - 2 * kLeastChance) * seen).log();
  }
  const Eigen::Array2d other_share = fitted.weight.reverse() / fitted.weight.sum();
  // Each class has a variance of its own, pulled toward the common one.
  const Eigen::Array2d own =
      (sums.squares - fitted.mean * (2 * sums.total - fitted.weight * fitted.mean)).max(0);
  const Eigen::Array2d variance =
      (own + kCommonCells * fitted.variance) / (fitted.weight + kCommonCells) *
      (1 + 1 / (1 + fitted.weight.sum()) + fitted.useful * fitted.doubt * other_share.square());
  return -0.5 * ((entry.value - fitted.mean).square() / variance + variance.log());
}

// Empirical Bayes for how many tasks are useful, and how wide their gaps are.
void Mixture::learn_prior() {
  double tasks = 2;
  double useful = 1;
  double squares = 2;
  for (const Sums& sums : sums_) {
    if (sums.weight.sum() < 1.5) continue;
    const Classes fitted = classes(sums);
    const double gap = (fitted.mean[1] - fitted.mean[0]) / std::max(fitted.useful, 1e-9);
    tasks += 1;
    useful += fitted.useful;
    squares += fitted.useful * (gap * gap / fitted.variance + fitted.doubt);
  }
  useful_share_ = useful / tasks;
  gap_variance_ = std::max(1.0, squares / useful);
}

// Updates each expert in turn. Returns the mean change of membership.
double Mixture::sweep() {
  learn_prior();
  score_ = 0;
  double moved = 0;
  for (std::size_t expert = 0; expert < rows_.size(); ++expert) {
    if (rows_[expert].empty()) continue;
    enter(expert, -1);
    const Eigen::Array2d prior = members_.max(0) + kPriorMembers;
    Eigen::Array2d evidence = Eigen::Array2d::Zero();
    for (const Entry& entry : rows_[expert]) evidence += log_chance(entry);
    const Eigen::Array2d joint = (prior / prior.sum()).log() + evidence;
    const double log_odds = joint[1] - joint[0];
    score_ += joint.maxCoeff() + std::log1p(std::exp(-std::abs(log_odds)));
    moved += std::abs(logistic(log_odds) - logistic(log_odds_[expert]));
    log_odds_[expert] = log_odds;
    enter(expert, 1);
  }
  return moved / std::max(1.0, members_.sum());
}

MixtureFit Mixture::fit() const {
  MixtureFit fit{log_odds_, {}};
  for (std::size_t task = 0; task < sums_.size(); ++task) {
    const Classes fitted = classes(sums_[task]);
    const double gap = fitted.mean[1] - fitted.mean[0];
    const bool constant = profiles_[task].values.count > 3 && profiles_[task].squares == 0;
    fit.tasks.push_back({profiles_[task].values.count, gap * profiles_[task].spread(),
                         std::abs(gap) / std::sqrt(fitted.variance),
                         constant ? 0 : std::sqrt(fitted.useful * fitted.doubt)});
  }
  return fit;
}

// Values in standard deviations from their task's mean, without the constant tasks. Outliers
// are pulled in, or a skewed task's tail would pass for a class.
Rows standardised(const Table& table, const std::vector<Profile>& profiles) {
  Rows rows(table.rows().size());
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    rows[expert].reserve(table.rows()[expert].size());
    for (const auto& [task, value] : table.rows()[expert]) {
      const Profile& profile = profiles[task];
      if (!(profile.squares > 0) || !std::isfinite(profile.squares)) continue;
      const double z = (value - profile.values.mean) / profile.spread();
      rows[expert].push_back({task, profile.two_valued ? z : std::clamp(z, -kFarthest, kFarthest)});
    }
  }
  return rows;
}

std::vector<double> leaning_to(const std::vector<Label>& labels, double odds) {
  std::vector<double> log_odds(labels.size());
  std::transform(labels.begin(), labels.end(), log_odds.begin(),
                 [odds](Label label) { return label == kUndecided ? 0 : (2 * label - 1) * odds; });
  return log_odds;
}

// Does each class have a member, by more than a fit that is dying away would leave?
bool splits(const std::vector<double>& log_odds) {
  const auto [least, most] = std::minmax_element(log_odds.begin(), log_odds.end());
  return *least<-kGuessOdds&& * most> kGuessOdds;
}

}  // namespace

MixtureFit fit_mixture(const Table& table, const std::vector<double>& log_odds, bool restart,
                       Stream& random, const Poll& poll) {
  const std::vector<Profile> profiles = table.profiles();
  const Rows rows = standardised(table, profiles);
  const auto fit_from = [&](std::vector<double> start) {
    Mixture mixture(rows, profiles, std::move(start));
    mixture.converge(poll);
    return std::make_pair(mixture.score(), mixture.fit());
  };
  auto best = fit_from(log_odds);
  if (!restart && splits(best.second.log_odds)) return best.second;
  const auto compete = [&](const std::vector<Label>& labels) {
    auto fresh = fit_from(leaning_to(labels, kStartOdds));
    const bool has_split = splits(fresh.second.log_odds);
    if (has_split == splits(best.second.log_odds) ? fresh.first > best.first : has_split) {
      best = std::move(fresh);
    }
  };
  const std::vector<Label> labels = two_means(rows, table.tasks(), random, poll);
  compete(labels);
  if (const auto plain = plainest_split(rows, table.tasks())) compete(*plain);
  if (splits(best.second.log_odds)) return best.second;
  // Too few cells to support a split. The best guess is k-means', with next to no confidence.
  return Mixture(rows, profiles, leaning_to(labels, kGuessOdds)).fit();
}

}  // namespace banditclust
