// What a wave reads from the table, worked out once for all its trials. It borrows from the table,
// and serves while that keeps its revision.
#pragma once

#include <optional>
#include <vector>

#include "core/methods/sequential/task_choice.h"
#include "core/search/bets.h"

namespace banditclust {

// What one column can do for an expert of one group against another.
struct Outlook {
  double bet = 0;             // against the rival, on the own group's mean
  double drift = 0;           // the evidence that a draw then gives
  double separation = 0;      // the same, if both means were known
  double share_of_trial = 0;  // that one draw makes
  double most_bets = 0;       // before the rival's sample must grow
  double routine_draws = 0;   // up to which that bet serves as it is
  bool waits = false;         // for the rival's sample to grow
};

struct TableView {
  explicit TableView(const GroupTable& table);
  // Fills the outlooks and the drifts, which also depend on who can still be asked.
  void rank_columns(const GroupTable& table, const Roster& roster, const Cells& cells);

  std::size_t cell(Label group, Index column) const {
    return static_cast<std::size_t>(column) * regions.groups + group;
  }
  Outlook& outlook(Label own, Label rival, Index column) {
    return outlooks[cell(own, column) * regions.groups + rival];
  }

  Count revision;
  Regions regions;
  Likelihoods likelihoods;
  // By cell.
  std::vector<Bets> bets;
  std::vector<double> expected;  // the group's mean
  std::vector<double> draws;     // behind its region
  std::vector<Outlook> outlooks;
  std::optional<Drifts> drifts;
};

}  // namespace banditclust
