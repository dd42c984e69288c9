#include "core/methods/batched/centres.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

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

std::optional<Score> Centres::design(Label low, Label high, Index experts, double closed,
                                     const std::function<bool(Index)>& usable) const {
  std::vector<std::pair<double, Index>> ranked;
  for (Index task = 0; task < tasks(); ++task) {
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
    sum += term.weight * term.weight * noise().variance({}, term.mean_at(value));
  return sum;
}

double Centres::own_variance(const Score& score) const {
  double sum = 0;
  for (const Score::Term& term : score.terms)
    sum += term.weight * term.weight * lasting_variance(term.task);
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
  return std::sqrt(kOwnTails * std::log(experts * pair_count(groups())) * own_variance(score) +
                   std::pow(kCentreErrors * error(score), 2));
}

Estimate Centres::measure(const Score& score, const Row& row) const {
  Estimate found{0, 0};
  for (const Score::Term& term : score.terms) {
    const Entry* cell = find_cell(row, term.task);
    if (cell == nullptr) return {};
    found.value += term.weight * (cell->value - term.low);
    found.variance +=
        term.weight * term.weight * noise().variance({}, term.mean_at(0.5)) / cell->weight;
  }
  return std::isfinite(found.value) ? found : Estimate{};
}

}  // namespace banditclust
