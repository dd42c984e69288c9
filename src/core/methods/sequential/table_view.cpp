#include "core/methods/sequential/table_view.h"

#include <algorithm>

namespace banditclust {

TableView::TableView(const GroupTable& table)
    : revision(table.revision()), regions(table.regions()), likelihoods(table) {
  for (Index column = 0; column < table.width(); ++column) {
    for (Label group = 0; group < table.groups(); ++group) {
      const Region& region = regions.at(group, column);
      const Tally& seen = table.seen(group, column);
      bets.emplace_back(region, table.noise(), seen.mean, table.rho(column));
      expected.push_back(seen.count > 0 ? table.noise().expected(seen) : region.origin());
      draws.push_back(table.effective_draws(group, column));
    }
  }
}

void TableView::rank_columns(const GroupTable& table, const Roster& roster, const Cells& cells) {
  // A trial waits for its rival's sample while the margin takes more than this share of the gap.
  constexpr double kMostMargin = 0.55;
  outlooks.assign(bets.size() * table.groups(), {});
  // A task whose sample is still too small is a last resort, and only if that sample can grow.
  drifts.emplace(table, [&](Label own, Label rival, Index column) {
    const double sure = table.gap(own, rival, column, 2);
    if (sure <= 0) return 0.0;
    const double gap = table.gap(own, rival, column);
    const double mean = expected[cell(own, column)];
    const Bets& against = bets[cell(rival, column)];
    const double drift = against.drift(mean);
    const double usable = std::sqrt(2 * drift);
    const double ideal = std::sqrt(2 * table.noise().divergence(mean, table.seen(rival, column)));
    const bool can_grow = table.can_ask(rival, column, &roster, cells);
    const bool waits = can_grow && usable < (1 - kMostMargin) * ideal;
    const bool capped = can_grow && drift > 0 && !against.pays_anyway(mean);
    Outlook& found = outlook(own, rival, column);
    found = {against.size(mean),
             drift,
             0.5 * gap * gap,
             std::min(1.0, drift / table.evidence()),
             capped ? against.most(mean) : HUGE_VAL,
             0,
             waits};
    if (!waits && drift > 0) {
      found.routine_draws =
          std::min({2 / found.share_of_trial + 2, found.most_bets / std::abs(found.bet),
                    draws[cell(rival, column)]});
    }
    if (waits) return 0.9 * (1 - kMostMargin) * ideal * sure / gap;
    return usable > 0.1 * ideal ? usable * 0.5 * (1 + sure / gap) : 0;
  });
}

}  // namespace banditclust
