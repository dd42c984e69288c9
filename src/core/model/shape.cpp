#include "core/model/shape.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/model/candidates.h"
#include "core/threads.h"

namespace banditclust {
namespace {

// A split is plain if every expert has at least these log odds.
constexpr double kPlainOdds = 1;
// The rows are held out in so many parts.
constexpr Index kFolds = 5;
// A column with fewer cells is there because one of them differs, which would give that one away.
constexpr double kFewestTestedCells = 8;

Fit fitted(const Sample& sample, const Memberships& groups, Index factors, const Poll& poll,
           double enough = HUGE_VAL) {
  Fit fit(sample.data, groups.among(sample.experts), factors, poll);
  fit.converge(kRoughGain, poll, enough);
  return fit;
}

// The columns' shares enter the prior, so they must not know the rows that are held out.
void recount_shares(Data& data) {
  std::vector<Tally> cells(data.columns.size());
  for (const Row& row : data.rows) {
    for (const Entry& cell : row) cells[cell.task].add(1, cell.value);
  }
  for (std::size_t place = 0; place < cells.size(); ++place) {
    Column& column = data.columns[place];
    column.cells = cells[place].count;
    column.share = (cells[place].count * cells[place].mean + 0.5) / (cells[place].count + 1);
  }
}

// How much better the groups predict rows that their coefficients have not seen, than one group.
double held_out_gain(const Data& data, const Selection& fit, const Poll& poll) {
  const Sample sample(data, {});
  const Index groups = fit.chances.groups();
  if (size_of(sample.experts) < kFolds * groups) return 0;
  std::vector<double> gains(kFolds);
  const auto judge = [&](Index fold, const Poll& own) {
    Sample rest = sample;
    Rows held;
    for (Index place = fold; place < size_of(rest.experts); place += kFolds) {
      held.push_back(std::exchange(rest.data.rows[place], {}));
      erase_where(held.back(), [&data](const Entry& cell) {
        return data.columns[cell.task].cells < kFewestTestedCells;
      });
    }
    recount_shares(rest.data);
    // The fit's own groups have seen the held-out rows, so these are found afresh.
    Starts starts(rest.data, groups, {}, own);
    const auto log_density = [&](Index count) {
      Candidates found(rest.data, count, false, own);
      found.enter(starts.are_named(count) ? std::vector<Labels>{starts.named(count)}
                                          : starts.fresh(count, false),
                  0);
      found.best().converge(kFineGain, own);
      return found.best().mixture().log_density(held, own);
    };
    gains[fold] = log_density(groups) - log_density(1);
  };
  share_work(kFolds, kFolds * fit.chances.groups() * count_cells(sample.data.rows), judge, poll);
  return std::accumulate(gains.begin(), gains.end(), 0.0);
}

}  // namespace

bool beats_one_group(const Data& data, const Selection& fit, double by, const Poll& poll) {
  const Sample sample(data, {});
  const double enough = fitted(sample, {size_of(data.rows), 1}, 0, poll).score() + by;
  return fitted(sample, fit.chances, 0, poll, enough).score() > enough;
}

// The score is a lower bound, which is far too low where each expert's group is in doubt.
bool predicts_better(const Data& data, const Selection& fit, double by, const Poll& poll) {
  return beats_one_group(data, fit, by, poll) || held_out_gain(data, fit, poll) > kClearOdds;
}

Shape shape_of(const Data& data, const Selection& fit, const Poll& poll) {
  if (fit.finds_one_group()) return Shape::groups;
  // A few experts with a plain split cannot pay for a second group.
  const double by = fit.chances.any_short_of(kPlainOdds) ? kClearOdds : -kClearOdds;
  bool is_split = false;
  bool is_apart = false;
  const auto test = [&](Index number, const Poll& own) {
    if (number == 0) is_split = predicts_better(data, fit, by, own);
    if (number == 1) is_apart = thins_out(data, fit, false, own);
  };
  share_work(2, fit.chances.groups() * count_cells(data.rows), test, poll);
  if (!is_split) return Shape::one_group;
  return is_apart ? Shape::groups : Shape::continuum;
}

bool thins_out(const Data& data, const Selection& fit, bool all, const Poll& poll) {
  const Mixture mixture =
      fit.mixture.factors > 0 ? fit.mixture : fitted({data, {}}, fit.chances, 1, poll).mixture();
  Row row;
  for (const Column& column : mixture.columns)
    row.push_back({size_of(row), static_cast<float>(column.cells / size_of(data.rows))});
  // The variance that a group's factors give to its members' places, on a line from its centre at
  // 0 to another's at 1, is what they add to the inverse square of Mahalanobis' distance.
  const auto laws = mixture.laws();
  const auto spread = [&](Label own, Label other) {
    return 1 / squared_distance(row, laws[own], laws[other], mixture.factors) -
           1 / squared_distance(row, laws[own], laws[other], 0);
  };
  for (const auto& [low, high] : pairs_of(mixture.groups())) {
    if ((spread(low, high) + spread(high, low) < 2 * kWidestSpread * kWidestSpread) != all)
      return !all;
  }
  return all;
}

}  // namespace banditclust
