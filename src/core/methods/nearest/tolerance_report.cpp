#include "core/methods/nearest/tolerance_report.h"

namespace banditclust {

void report_excesses(Outcome& outcome, const Exemplars& exemplars, Claims& claims,
                     const Standings& standings, const std::vector<Label>& claimed,
                     const std::function<double(Index)>& level) {
  const FirstAnswers& answers = claims.answers();
  const double tolerance = claims.rules().tolerance;
  const std::vector<Label> guesses = standings.guesses();
  std::map<Index, std::vector<Centre>> centres;
  for (const Index task : claims.centred_tasks())
    centres[task] = centres_on(task, exemplars, answers);
  outcome.tables["scales"] = answers.scales();
  Frame& limits = outcome.tables["excess_limits"];
  Frame& differences = outcome.tables["differences"];
  for (Index expert = 0; expert < size_of(guesses); ++expert) {
    const bool is_claimed = expert < size_of(claimed) && claimed[expert] != kNone;
    const Label group = is_claimed ? claimed[expert] : guesses[expert];
    if (group < 0 || group >= claims.groups()) continue;
    for (const auto& [task, draws, answer] : answers.rows()[expert]) {
      const auto found = centres.find(task);
      if (found == centres.end() || !found->second[group].excludes(answer)) continue;
      differences.add_row({{"expert", expert}, {"task", task}},
                          {{"answer", answers.unscaled(task, answer)},
                           {"expected", answers.unscaled(task, found->second[group].typical())}});
    }
    if (!claims.rules().is_relative) continue;
    const bool is_label = standings.is_labelled(expert) && group == guesses[expert];
    auto [estimate, low, high] = claims.excess(expert, group, level(expert), is_label);
    // A verdict is a limit too, which the search for the others may pass by a step.
    if (is_label) high = std::min(high, tolerance);
    if (standings.is_unlike_all(expert)) low = std::max(low, tolerance);
    limits.add_row(
        {{"expert", expert}, {"label", group}},
        {{"excess", std::min(std::max(estimate, low), high)}, {"low", low}, {"high", high}});
  }
}

}  // namespace banditclust
