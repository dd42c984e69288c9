#include "core/design/shortlist.h"

#include <algorithm>

namespace banditclust {
namespace {

// Tasks are ranked by their gaps less so many standard errors.
constexpr double kRankingErrors = 1.5;
// The usual variance of a task has as much say as so many of its own cells.
constexpr double kUsualWorth = 3;

}  // namespace

Ranking ranking(const std::vector<double>& gaps, const Context& context) {
  const std::vector<Index> order = context.prices.best_first(gaps, context.random);
  return {order.begin(), order.end()};
}

Ranking pair_ranking(const GroupMeans& means, Label one, Label other, const Context& context) {
  std::vector<double> separations(means.tasks());
  for (Index task = 0; task < means.tasks(); ++task)
    separations[task] = means.separation(task, one, other, kRankingErrors);
  return ranking(separations, context);
}

void Shortlist::add_next(Ranking& ranking) {
  while (!ranking.empty() && taken.count(ranking.front()) > 0) ranking.pop_front();
  if (!ranking.empty()) add(ranking.front());
}

std::vector<double> relative_variances(const Table& table, const std::vector<double>& units) {
  const std::vector<Tally> columns = table.columns();
  std::vector<double> variances(columns.size());
  Tally usual;
  for (std::size_t task = 0; task < columns.size(); ++task) {
    variances[task] = columns[task].squares / units[task] / units[task];
    if (columns[task].count > 1) usual.add(1, variances[task] / (columns[task].count - 1));
  }
  for (std::size_t task = 0; task < columns.size(); ++task) {
    variances[task] = (variances[task] + kUsualWorth * usual.mean) /
                      (std::max(0.0, columns[task].count - 1) + kUsualWorth);
  }
  return variances;
}

}  // namespace banditclust
