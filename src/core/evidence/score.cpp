#include "core/evidence/score.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace banditclust {

// The bet's size depends on how many draws were made, and never on their values.
double Score::evidence(const Bet& bet, const std::vector<Draws>& by_task,
                       const Noise& noise) const {
  const auto hides = [&by_task](const Term& term) { return by_task[term.task].hidden > 0; };
  if (!noise.is_bounded() && std::any_of(terms.begin(), terms.end(), hides)) return -HUGE_VAL;
  const auto draws = [&by_task](const Term& term) {
    return by_task[term.task].seen.count + by_task[term.task].hidden;
  };
  const auto variance_of = [&](const Term& term) {
    return noise.variance({}, term.mean_at(bet.edge));
  };
  double variance = 0;
  for (const Term& term : terms) {
    if (draws(term) == 0 || variance_of(term) == 0) return 0;
    variance += term.weight * term.weight * variance_of(term) / draws(term);
  }
  const double most = std::sqrt(2 * bet.lacking / variance);
  double size = std::clamp((bet.expected - bet.edge) / variance, -most, most);
  for (const Term& term : terms) {
    const double step = size * term.weight / draws(term) * variance_of(term);
    if (step != 0) size *= noise.safe_step(term.mean_at(bet.edge), step) / step;
  }
  double sum = 0;
  for (const Term& term : terms) {
    const double each = size * term.weight / draws(term);
    Tally all = by_task[term.task].seen;
    all.add(by_task[term.task].hidden, each > 0 ? 0 : 1);
    sum += all.count * noise.log_factor(term.mean_at(bet.edge), each, all.mean);
  }
  return std::isfinite(sum) ? sum : -HUGE_VAL;
}

void persist_scores(const Archive& archive, std::vector<Score>& scores, Index groups, Index tasks) {
  archive.length("low", scores);
  archive.require(scores.empty() || size_of(scores) >= pair_count(groups), "low");
  archive.field("low", scores, &Score::low, below(groups));
  archive.field("high", scores, &Score::high, below(groups));
  for (Index place = 0; place < size_of(scores); ++place) {
    auto& [low, high, terms] = scores[place];
    const Archive own = archive.scope(std::to_string(place + 1));
    own.length("task", terms);
    own.require(low < high && !terms.empty(), "task");
    own.require(place >= pair_count(groups) || place == pair_index(low, high), "task");
    own.field("task", terms, &Score::Term::task, below(tasks));
    own.field("weight", terms, &Score::Term::weight, kFinite);
    own.field("low", terms, &Score::Term::low, kFinite);
    own.field("high", terms, &Score::Term::high, kFinite);
  }
}

}  // namespace banditclust
