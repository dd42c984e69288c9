#include "core/methods/mixture/opening.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

// On a sparse table, the pilot takes up to this share of the plan.
constexpr double kMostPilotShare = 0.85;
// It takes at most one in so many of the queries that an expert's cap allows.
constexpr double kPilotCapParts = 3;
// If its block fills less than this share of it, the table is small, and repeats take the rest.
constexpr double kFullPilot = 0.8;
// Otherwise so many repeats show how much of the variance is noise. They take at most this share
// of the pilot or, after a screen, that share of the plan.
constexpr double kNoiseRepeats = 30;
constexpr double kPilotRepeatsShare = 0.04;
constexpr double kScreenRepeatsShare = 0.01;
// A history that is worth this share of the pilot stands in for it.
constexpr double kStandingIn = 0.5;
// A screen takes this share of the plan.
constexpr double kScreenShare = 0.4;

void pilot(Scout& scout, CellChooser& chooser, Round& round, double planned) {
  const Allowance& allowance = round.context().allowance;
  // It leaves a cell for each of the other experts, if the budget has one.
  const bool only = allowance.rounds() == 1;
  const double size =
      only ? planned
           : std::max(1.0, std::min(pilot_share(round.cells()) * planned,
                                    planned - round.cells().experts() * round.usual_price()));
  scout.block().begin(round, size, std::max(1.0, allowance.per_expert() / kPilotCapParts), only);
  const bool few_cells = round.size() < kFullPilot * size;
  chooser.deepen(few_cells || only
                     ? size - round.size()
                     : std::min(kNoiseRepeats * round.usual_price(), kPilotRepeatsShare * size));
}

void screen(Scout& scout, CellChooser& chooser, Round& round, double planned,
            const std::vector<double>& units) {
  const double price = round.usual_price();
  const double queries =
      std::min(kScreenShare * planned / price, planned / price - round.cells().experts());
  const double stages_left = scout.screen().narrow_by_variance(round, queries, units);
  if (round.size() > 0 && stages_left == 0)
    chooser.deepen(std::min(kNoiseRepeats * price, kScreenRepeatsShare * planned));
}

}  // namespace

double pilot_share(const Cells& cells) {
  return std::min(kMostPilotShare, kPilotShare / std::sqrt(cells.density()));
}

void ask_opening(Scout& scout, CellChooser& chooser, Round& round, double planned,
                 double remembered, const std::vector<double>& units) {
  const Context& context = round.context();
  if (remembered >= kStandingIn * pilot_share(context.cells) * planned) return;
  if (!units.empty() && !std::isfinite(context.allowance.per_expert()))
    screen(scout, chooser, round, planned, units);
  if (context.allowance.rounds_in_all() == 0 && round.size() == 0)
    pilot(scout, chooser, round, planned - remembered - context.spent());
}

}  // namespace banditclust
