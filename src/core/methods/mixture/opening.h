// The mixture method's first rounds, which need no fit. The scout screens the tasks if they are far
// more than a block can take, and otherwise asks one block, the pilot.
#pragma once

#include "core/design/cell_chooser.h"
#include "core/design/scout.h"

namespace banditclust {

// On a whole table, the pilot takes this share of the plan, which is what the run is likely to
// spend.
constexpr double kPilotShare = 0.3;

// A sparse table needs more cells before its structure shows.
double pilot_share(const Cells& cells);

// The run has `planned` to spend so much in all, and has answers from before that are worth
// `remembered`. A screen needs the `units` of the tasks' answers, so with none there is a pilot.
// Once the opening is over, this asks nothing.
void ask_opening(Scout& scout, CellChooser& chooser, Round& round, double planned,
                 double remembered, const std::vector<double>& units);

}  // namespace banditclust
