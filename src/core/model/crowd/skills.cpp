#include "core/model/crowd/skills.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace banditclust {
namespace {

// Skills from -1 to 1 are taken in so many steps.
constexpr Index kSteps = 80;
// This share of a worker's chances lies beyond each of its limits.
constexpr double kTailShare = 0.1;
// A worker's shares of the options are drawn toward even ones by so many answers, so that a short
// run of one answer does not look exact.
constexpr double kEvenWorth = 2;
// A worker whose items' labels are less sure than this, on a scale from 0 to 1, is not measured.
constexpr double kLeastReliability = 0.01;

// How common each skill is gets so many steps of EM, on at most so many workers.
constexpr int kLearningSteps = 30;
constexpr Index kMostJudged = 5000;
// Each step blurs it by this standard deviation. Sharp peaks would make the limits too narrow.
constexpr double kSmoothing = 0.04;
// It counts so many further workers, whose skills are spread evenly from 0 to 1, and are that much
// rarer below 0.
constexpr double kPriorWorkers = 1;
constexpr double kReversedOdds = 0.1;

double skill_at(Index step) { return (2 * step + 1.0) / kSteps - 1; }

std::vector<double> prior_counts() {
  std::vector<double> shares(kSteps);
  for (Index step = 0; step < kSteps; ++step)
    shares[step] =
        kPriorWorkers * (skill_at(step) > 0 ? 1 : kReversedOdds) * 2 / (1 + kReversedOdds) / kSteps;
  return shares;
}

double dot(const std::vector<double>& one, const std::vector<double>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

std::vector<double> smoothed(const std::vector<double>& counts) {
  std::vector<double> found(kSteps);
  for (Index step = 0; step < kSteps; ++step) {
    std::vector<double> kernel(kSteps);
    for (Index other = 0; other < kSteps; ++other)
      kernel[other] = std::exp(-std::pow((skill_at(other) - skill_at(step)) / kSmoothing, 2) / 2);
    const double total = std::accumulate(kernel.begin(), kernel.end(), 0.0);
    for (Index other = 0; other < kSteps; ++other)
      found[other] += counts[step] * kernel[other] / total;
  }
  return found;
}

std::vector<double> posterior(std::vector<double> likelihoods, const std::vector<double>& shares) {
  const double total = dot(likelihoods, shares);
  for (Index step = 0; step < kSteps; ++step) likelihoods[step] *= shares[step] / total;
  return likelihoods;
}

}  // namespace

// Over a worker's answers, with each item's chances of the truths as the others give them.
struct Skills::Sums {
  explicit Sums(Index options) : given(options), truths(options), squares(options) {}

  // The agreement beyond chance is divided by the share of it that such unsure labels can show.
  Measured measured() const {
    if (answers == 0) return {};
    const double options = size_of(given);
    double by_chance = 0;
    double most_by_chance = 0;
    double spread = 0;  // of the truths' chances from item to item
    double variance = 0;
    double sameness = 0;
    for (Index option = 0; option < size_of(given); ++option) {
      const double truth = truths[option] / answers;
      const double share = (given[option] + kEvenWorth / options) / (answers + kEvenWorth);
      const double own_spread = std::max(0.0, squares[option] / answers - truth * truth);
      by_chance += truth * given[option] / answers;
      most_by_chance += truth * share;
      sameness += truth * truth;
      spread += own_spread;
      variance += share * (1 - share) * own_spread * options / (options - 1);
    }
    const double reliability = spread / (1 - sameness);
    if (!(reliability > kLeastReliability)) return {};
    const double kappa = (agreement / answers - by_chance) / reliability / (1 - by_chance);
    return {kappa, variance / answers / std::pow(reliability * (1 - most_by_chance), 2),
            answers * reliability, most_by_chance};
  }

  double answers = 0;
  double agreement = 0;
  std::vector<double> given;  // by option
  std::vector<double> truths;
  std::vector<double> squares;
};

Skills::Skills(const Crowd& crowd, const Poll& poll, const std::vector<Index>& workers)
    : counts_(prior_counts()) {
  const CrowdAnswers& answers = crowd.answers();
  std::vector<Sums> sums(answers.workers(), Sums(answers.options()));
  std::vector<char> is_measured(answers.workers(), workers.empty() ? 1 : 0);
  for (const Index worker : workers) is_measured.at(worker) = 1;
  std::vector<char> is_needed(answers.items());
  for (Index item = 0; item < answers.items(); ++item) {
    for (const CrowdAnswers::Vote& vote : answers.of(item))
      is_needed[item] = std::max(is_needed[item], is_measured[vote.worker]);
  }
  crowd.read_items(
      [&](Index item, ItemBelief& belief) {
        for (const CrowdAnswers::Vote& vote : answers.of(item)) {
          if (is_measured[vote.worker] == 0) continue;
          const std::vector<double> truths = belief.truths_without(vote);
          Sums& own = sums[vote.worker];
          own.answers += vote.weight;
          own.agreement += vote.weight * truths[vote.option];
          own.given[vote.option] += vote.weight;
          for (Index option = 0; option < answers.options(); ++option) {
            own.truths[option] += vote.weight * truths[option];
            own.squares[option] += vote.weight * truths[option] * truths[option];
          }
        }
      },
      poll, is_needed);
  for (const Sums& own : sums) measured_.push_back(own.measured());
}

std::vector<double> Skills::likelihoods(Index worker) const {
  const auto [kappa, variance, evidence, by_chance] = measured_[worker];
  std::vector<double> found(kSteps, 1);
  for (Index step = 0; step < kSteps && evidence > 0; ++step) {
    // Among many options, a worker who is right half of the time varies more than a guesser does.
    const double right = by_chance + skill_at(step) * (1 - by_chance);
    const double widening = std::max(1.0, right * (1 - right) / by_chance / (1 - by_chance));
    // A step's own width keeps a very sure worker from falling between two steps.
    const double spread = variance * widening + 1.0 / kSteps / kSteps;
    found[step] =
        std::exp(-std::pow(skill_at(step) - std::clamp(kappa, -1.0, 1.0), 2) / spread / 2) /
        std::sqrt(spread);
  }
  return found;
}

void Skills::learn() {
  const Index stride = size_of(measured_) / kMostJudged + 1;
  std::vector<std::vector<double>> all;
  for (Index worker = 0; worker < size_of(measured_); worker += stride) {
    if (measured_[worker].evidence > 0) all.push_back(likelihoods(worker));
  }
  for (int steps = 0; steps < kLearningSteps; ++steps) {
    std::vector<double> counts = prior_counts();
    for (const std::vector<double>& own : all) {
      const std::vector<double> chances = posterior(own, counts_);
      std::transform(counts.begin(), counts.end(), chances.begin(), counts.begin(), std::plus<>());
    }
    counts_ = smoothed(counts);
  }
}

Skill Skills::of(Index worker) const {
  // The worker is first taken out of the counts, lest one bad run make bad skills seem common.
  const std::vector<double> own = likelihoods(worker);
  std::vector<double> others = posterior(own, counts_);
  const std::vector<double> least = prior_counts();
  for (Index step = 0; step < kSteps; ++step)
    others[step] = std::max(least[step], counts_[step] - others[step]);
  const std::vector<double> chances = posterior(own, others);
  Skill skill{0, -1, 1, measured_[worker].evidence};
  double below = 0;
  for (Index step = 0; step < kSteps; ++step) {
    // The skill below which this `share` of the chances lies, if that is within the step.
    const auto note = [&](double share, double& limit) {
      if (below <= share && share < below + chances[step])
        limit = skill_at(step) + (2 * (share - below) / chances[step] - 1) / kSteps;
    };
    note(kTailShare, skill.low);
    note(1 - kTailShare, skill.high);
    note(0.5, skill.median);
    below += chances[step];
  }
  return skill;
}

void Skills::persist(const Archive& archive) { archive.fixed("count", counts_, kPositive); }

}  // namespace banditclust
