#include "core/model/observations.h"

#include <algorithm>

#include "core/model/copies.h"
#include "core/model/own_variance.h"
#include "core/threads.h"

namespace banditclust {
namespace {

// Outliers are pulled in to so many standard scores, or further out if there may be many groups.
constexpr double kFarthest = 2.5;
// A task's rounding is read off so many of its values.
constexpr int kRoundingSample = 256;
// Repeats have at least this correlation, so that no number of them makes one cell decisive.
constexpr double kLeastCorrelation = 0.03;
// The usual correlation has as much say as so many repeated cells.
constexpr double kUsualCorrelationWorth = 6;
// If so many repeated cells never differed, the answers are fixed.
constexpr double kFixedRepeats = 15;
// A row is whole if it has single answers to more than this share of the tasks.
constexpr double kWholeRowShare = 0.7;
// So many whole rows are enough to choose a short form by.
constexpr int kMostWholeRows = 2500;

// The least difference between two of the values, up to four times their `spread`.
double least_step(std::vector<double>& values, double spread) {
  std::sort(values.begin(), values.end());
  double least = values.empty() ? 0 : HUGE_VAL;
  for (std::size_t place = 1; place < values.size(); ++place) {
    if (values[place] > values[place - 1])
      least = std::min(least, values[place] - values[place - 1]);
  }
  return std::min(least, 4 * spread);
}

void weigh(Rows& rows, const std::vector<Column>& columns) {
  for (Row& row : rows) {
    for (Entry& cell : row) {
      const Column& column = columns[cell.task];
      const bool is_copy = column.copy_of != kNone && find_cell(row, column.copy_of) != nullptr;
      cell.weight = static_cast<float>((is_copy ? kCopyWeight : 1) *
                                       effective_draws(cell.weight, column.correlation));
    }
  }
}

}  // namespace

double effective_draws(double draws, double correlation) {
  return draws > 0 ? draws / (1 + (draws - 1) * std::max(kLeastCorrelation, correlation)) : 0;
}

void Observations::Seen::note(double answer) {
  if (low < high && answer != low && answer != high) graded = true;
  low = std::min(low, answer);
  high = std::max(high, answer);
}

void Observations::add(Index expert, Index task, double count, double mean) {
  if (categorical_[task] != 0) {
    options_.add(expert, task, mean);
    table_.add(expert, task, count, 0);
    return;
  }
  Seen& seen = tasks_[task];
  // A mean does not show its answers, but one of them lies at least as far out.
  if (count == 1 || mean < seen.low || mean > seen.high) seen.note(mean);
  if (const auto squares = table_.add(expert, task, count, mean)) {
    seen.squares += *squares;
    seen.freedom += 1;
  }
}

Observations Observations::bundled() const {
  std::vector<Tally> draws(tasks_.size());
  for (const Row& row : table_.rows()) {
    for (const Entry& cell : row) draws[cell.task].add(1, cell.weight);
  }
  const auto bundle = [&](Index task) {
    return tasks_[task].graded ? std::max(1.0, draws[task].mean * kLeastCorrelation) : 1;
  };
  Observations found = *this;
  std::vector<double> bundles(tasks_.size());
  for (Index task = 0; task < table_.tasks(); ++task)
    found.tasks_[task].squares /= bundles[task] = bundle(task);
  found.table_.count_in(bundles);
  return found;
}

std::vector<Column> Observations::columns(Index most_groups,
                                          const std::vector<char>& wanted) const {
  const std::vector<Tally> means = table_.columns();
  std::vector<double> averaged(means.size());  // how much of the noise the cells' means have lost
  std::vector<std::vector<double>> values(means.size());
  for (const Row& row : table_.rows()) {
    for (const auto& [task, draws, value] : row) {
      averaged[task] += 1 - 1 / draws;
      if (tasks_[task].graded && size_of(values[task]) < kRoundingSample)
        values[task].push_back(value);
    }
  }
  // Among fewer, an expert's own cell would decide the scale of the others'.
  const double fewest_cells = std::min(3.0, size_of(table_.rows()) / 3.0);
  const double farthest = kFarthest * std::sqrt(std::max(1.0, most_groups / 2.0));
  std::vector<Column> columns;
  for (Index task = 0; task < table_.tasks(); ++task) {
    const Seen& seen = tasks_[task];
    const auto [cells, mean, squares] = means[task];
    const double noise = seen.squares / std::max(1.0, seen.freedom);
    const double spread = std::sqrt((squares + noise * averaged[task]) / cells);
    if (!(spread > 0 && std::isfinite(spread)) || cells < fewest_cells) continue;
    if (!wanted.empty() && wanted[task] == 0) continue;
    Column column{task,
                  Column::Kind::graded,
                  cells,
                  mean,
                  spread,
                  mean - farthest * spread,
                  mean + farthest * spread};
    if (seen.graded || seen.low >= seen.high) {
      column.rounding = std::pow(least_step(values[task], spread) / spread, 2) / 12;
    } else {
      const double range = seen.high - seen.low;
      column = {task, Column::Kind::two_valued, cells, seen.low, range, seen.low, seen.high};
      column.share = (mean - seen.low) / range;
    }
    column.noise = noise / column.unit / column.unit;
    if (column.spread() > 0) columns.push_back(column);
  }
  options_.add_columns(columns);
  return columns;
}

Rows Observations::rows_on(const std::vector<Column>& columns) const {
  std::vector<Index> places(table_.tasks(), kNone);
  for (Index place = 0; place < size_of(columns); ++place) {
    if (columns[place].kind != Column::Kind::option) places[columns[place].task] = place;
  }
  Rows rows(table_.rows().size());
  const auto fill = [&](Index first, Index end, const Poll&) {
    for (Index expert = first; expert < end; ++expert) {
      rows[expert].reserve(table_.rows()[expert].size());
      for (const auto& [task, draws, value] : table_.rows()[expert]) {
        if (places[task] == kNone) continue;
        const Column& column = columns[places[task]];
        const double kept = std::clamp(value, column.low, column.high);
        rows[expert].push_back({places[task], draws, (kept - column.origin) / column.unit});
      }
    }
  };
  share_range(size_of(rows), count_cells(table_.rows()), fill, [] {});
  options_.add_cells(rows, columns);
  return rows;
}

void Observations::learn_correlations(Data& data, const Memberships& groups) const {
  double repeats = 0;
  bool is_fixed = true;  // has no repeat differed?
  for (const Row& row : data.rows) {
    for (const auto& [place, draws, value] : row) {
      if (draws == 1) continue;
      ++repeats;
      const Column& column = data.columns[place];
      is_fixed = is_fixed && (column.is_graded() ? column.noise == 0 : value == std::round(value));
    }
  }
  for (Column& column : data.columns) column.correlation = kUsualCorrelation;
  if (repeats == 0) return;

  Rows scores = data.rows;
  for (Row& row : scores) {
    for (Entry& cell : row) cell.value /= data.columns[cell.task].spread();
  }
  const auto noise = [&](Index place, const Tally& draws) -> TaskNoise {
    const Column& column = data.columns[place];
    if (column.is_graded()) return {column.noise, column.noise, false, tasks_[column.task].freedom};
    const double variance = draws.mean * (1 / column.spread() - draws.mean);
    return {variance, std::max(variance, 1.0), true};
  };
  const OwnVariances found = own_variances(scores, size_of(data.columns), groups, noise);
  const double trust =
      is_fixed && repeats >= kFixedRepeats ? 1 : repeats / (repeats + kUsualCorrelationWorth);
  for (std::size_t place = 0; place < data.columns.size(); ++place) {
    const double own = found.variances[place];
    const double share = is_fixed ? 1 : own / std::max(own + found.usual_noise, kPositive.low);
    data.columns[place].correlation += trust * (share - kUsualCorrelation);
  }
}

Data Observations::data(const Memberships& groups, Index most_groups,
                        const std::vector<char>& wanted) const {
  Data data{{}, columns(most_groups, wanted)};
  data.rows = rows_on(data.columns);
  learn_correlations(data, groups);
  mark_copies(data);
  weigh(data.rows, data.columns);
  return data;
}

Rows Observations::weighted_rows(const std::vector<Column>& columns) const {
  Rows rows = rows_on(columns);
  weigh(rows, columns);
  return rows;
}

std::vector<Index> Observations::whole_rows() const {
  std::vector<Index> whole;
  for (const Index expert : Stream(0, Role::method).permutation(size_of(table_.rows()))) {
    const Row& row = table_.rows()[expert];
    const auto is_single = [](const Entry& cell) { return cell.weight == 1; };
    if (std::count_if(row.begin(), row.end(), is_single) > kWholeRowShare * table_.tasks() &&
        size_of(whole) < kMostWholeRows)
      whole.push_back(expert);
  }
  return whole;
}

void Observations::describe(Outcome& outcome, std::function<double(Index, Label)> share) const {
  if (!share)
    share = [&](Index expert, Label label) { return outcome.labels[expert] == label ? 1.0 : 0.0; };
  outcome.tables["profiles"] = table_.group_means(size_of(outcome.representatives), share);
  outcome.tables["options"] = options_.group_shares(size_of(outcome.representatives), share);
}

Frame Observations::listed() const {
  Frame cells;
  for (Index expert = 0; expert < size_of(table_.rows()); ++expert) {
    for (const auto& [task, draws, value] : table_.rows()[expert]) {
      if (categorical_[task] == 0)
        cells.add_row({{"expert", expert}, {"task", task}}, {{"draws", draws}, {"value", value}});
    }
  }
  options_.list(cells);
  return cells;
}

void Observations::persist(const Archive& archive) {
  table_.persist(archive.scope("table"));
  options_.persist(archive.scope("options"), table_.tasks());
  const Archive seen = archive.scope("seen");
  seen.field("low", tasks_, &Seen::low);
  seen.field("high", tasks_, &Seen::high);
  seen.field("graded", tasks_, &Seen::graded);
  seen.field("squares", tasks_, &Seen::squares, {0});
  seen.field("freedom", tasks_, &Seen::freedom, kCounts);
  if (!archive.reading()) return;
  // An upgraded state has only its cells.
  for (const Row& row : table_.rows()) {
    for (const auto& [task, draws, value] : row) {
      if (draws == 1) tasks_[task].note(value);
    }
  }
}

}  // namespace banditclust
