#include "core/methods/batched/batched_report.h"

#include <cmath>

namespace banditclust {
namespace {

// Each as sum(weight * mean) >= sum(weight * edge).
Frame faces_of(const Cores& cores) {
  Frame frame{{{"weight", {}}, {"edge", {}}}, {{"label", {}}, {"score", {}}, {"task", {}}}};
  for (Index place = 0; place < cores.certified(); ++place) {
    const Score& score = cores.scores()[place];
    for (const Label group : {score.low, score.high}) {
      for (const Score::Term& term : score.terms) {
        frame.places["label"].push_back(group);
        frame.places["score"].push_back(place);
        frame.places["task"].push_back(term.task);
        frame.numbers["weight"].push_back(group == score.high ? term.weight : -term.weight);
        frame.numbers["edge"].push_back(term.mean_at(score.face(group)));
      }
    }
  }
  return frame;
}

// Against each other group than its own.
Frame scores_of(const std::vector<Label>& guesses, const Positions& positions, Index groups) {
  Frame frame{{{"score", {}}, {"error", {}}}, {{"expert", {}}, {"low", {}}, {"high", {}}}};
  for (Index expert = 0; expert < size_of(guesses); ++expert) {
    const Label own = guesses[expert];
    for (Label rival = 0; own != kUndecided && rival < groups; ++rival) {
      if (rival == own) continue;
      const auto [value, variance] = positions.measured(expert, pair_index(own, rival));
      if (!std::isfinite(variance)) continue;
      frame.places["expert"].push_back(expert);
      frame.places["low"].push_back(std::min(own, rival));
      frame.places["high"].push_back(std::max(own, rival));
      frame.numbers["score"].push_back(value);
      frame.numbers["error"].push_back(std::sqrt(variance));
    }
  }
  return frame;
}

}  // namespace

Outcome batched_report(const Certifier& certifier, const Explorer& explorer, const Table& table) {
  const Cores& cores = certifier.cores();
  const Positions positions(certifier.centres(), cores.scores(), table);
  Outcome outcome;
  std::vector<Label> guesses;
  std::vector<Index>& between = outcome.tables["between"].places["expert"];
  for (Index expert = 0; expert < size_of(table.rows()); ++expert) {
    const Label label = certifier.label(expert);
    outcome.labels.push_back(label);
    if (label != kUndecided || !certifier.has_cores()) {
      guesses.push_back(label != kUndecided ? label : explorer.guess(expert));
      continue;
    }
    const Label guess = guesses.emplace_back(positions.guess(expert));
    if (guess != kUndecided && positions.is_outside(expert, guess)) between.push_back(expert);
  }
  outcome.representatives = cores.representatives();
  if (certifier.has_cores()) outcome.task = cores.scores().front().terms.front().task;
  outcome.tables["faces"] = faces_of(cores);
  outcome.tables["scores"] = scores_of(guesses, positions, cores.groups());
  outcome.tables["experts"].places["guess"] = guesses;
  return outcome;
}

}  // namespace banditclust
