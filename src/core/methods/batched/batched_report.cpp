#include "core/methods/batched/batched_report.h"

#include <array>
#include <cmath>

#include "core/model/shape.h"

namespace banditclust {
namespace {

// Each as sum(weight * mean) >= sum(weight * edge).
Frame faces_of(const Cores& cores) {
  Frame frame{{{"weight", {}}, {"edge", {}}}, {{"label", {}}, {"score", {}}, {"task", {}}}};
  for (Index place = 0; place < cores.certified(); ++place) {
    const Score& score = cores.scores()[place];
    for (const Label group : {score.low, score.high}) {
      for (const Score::Term& term : score.terms) {
        frame.add_row({{"label", group}, {"score", place}, {"task", term.task}},
                      {{"weight", group == score.high ? term.weight : -term.weight},
                       {"edge", term.mean_at(score.face(group))}});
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
      frame.add_row(
          {{"expert", expert}, {"low", std::min(own, rival)}, {"high", std::max(own, rival)}},
          {{"score", value}, {"error", std::sqrt(variance)}});
    }
  }
  return frame;
}

// Do some two groups' members spread as widely on their score as halves of one group would?
bool is_continuum(const std::vector<Label>& guesses, const Positions& positions,
                  const Cores& cores) {
  for (Index score = 0; score < std::min(cores.certified(), pair_count(cores.groups())); ++score) {
    const Score& own = cores.scores()[score];
    std::array<Tally, 2> sides;
    Tally noise;
    for (Index expert = 0; expert < size_of(guesses); ++expert) {
      if (!own.concerns(guesses[expert])) continue;
      const auto [value, variance] = positions.measured(expert, score);
      if (!std::isfinite(variance)) continue;
      sides[guesses[expert] == own.low ? 0 : 1].add(1, value);
      noise.add(1, variance);
    }
    const double spread = (sides[0].squares + sides[1].squares) / noise.count -
                          noise.mean * (1 + kLuckErrors * std::sqrt(2 / noise.count));
    if (noise.count >= kFewestForShape &&
        spread > std::pow(kWidestSpread * (sides[1].mean - sides[0].mean), 2))
      return true;
  }
  return false;
}

}  // namespace

Outcome batched_report(const Certifier& certifier, const Scout& scout, const Table& table,
                       const std::vector<Index>& misfits) {
  const Cores& cores = certifier.cores();
  const Positions positions(certifier.centres(), cores.scores(), table);
  Outcome outcome;
  std::vector<Label> guesses = certifier.guesses(table);
  std::vector<Index>& between = outcome.tables["between"].places["expert"];
  for (Index expert = 0; expert < size_of(table.rows()); ++expert) {
    outcome.labels.push_back(certifier.label(expert));
    if (!certifier.has_cores()) {
      guesses[expert] = scout.guess(expert);
    } else if (outcome.labels.back() == kUndecided && guesses[expert] != kUndecided &&
               !std::binary_search(misfits.begin(), misfits.end(), expert) &&
               positions.is_outside(expert, guesses[expert])) {
      between.push_back(expert);
    }
  }
  outcome.add_misfits(misfits);
  outcome.representatives = cores.representatives();
  if (certifier.has_cores()) outcome.task = cores.scores().front().terms.front().task;
  std::vector<Label> members = guesses;
  for (const Index expert : misfits) members[expert] = kUndecided;
  if (is_continuum(members, positions, cores))
    outcome.findings.push_back({Finding::Kind::continuum});
  outcome.tables["faces"] = faces_of(cores);
  outcome.tables["scores"] = scores_of(guesses, positions, cores.groups());
  outcome.tables["experts"].places["guess"] = guesses;
  return outcome;
}

}  // namespace banditclust
