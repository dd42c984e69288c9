#include "core/search/split_search.h"

#include <algorithm>
#include <cmath>

#include "core/search/select.h"

namespace banditclust {
namespace {

constexpr int kRevision = 1;
// Past this many cells the search starts afresh, so its memory is bounded.
constexpr Index kMaxCells = 1 << 18;
constexpr double kFirstWidth = 3;
constexpr double kMaxWidth = 1e20;  // enough to fill every rung

Index task_count(const Context& context, const std::vector<Index>* only) {
  return only != nullptr ? size_of(*only) : context.cells.tasks();
}
Index task_at(Index place, const std::vector<Index>* only) {
  return only != nullptr ? (*only)[place] : place;
}
// Tasks that were listed by price are taken as they are listed.
void begin_tasks(RandomOrder& order, const Context& context, const std::vector<Index>* only) {
  if (order.taken == 0 && !context.prices.vary())
    order.begin(task_count(context, only), context.random);
}

}  // namespace

// Fills `z` with each cell's distance from the rest of its column, or NaN where there is none.
// `unanswered` gets the cells whose queries have all failed.
std::vector<SplitSearch::Summary> SplitSearch::score(const Context& context, const ExpertSets* sets,
                                                     std::vector<double>& z,
                                                     std::vector<Index>& unanswered) {
  std::vector<Summary> summaries(columns_.size());
  for (Cell& cell : cells_) {
    const Column& column = columns_[cell.column];
    const bool moved = sets != nullptr && sets->set_of(cell.expert) != column.set;
    if (moved || !context.cells.open(cell.expert, column.task)) {
      cell.draws = {};
    } else if (cell.draws.count == 0) {
      unanswered.push_back(static_cast<Index>(&cell - cells_.data()));
    }
    summaries[cell.column].total.add(cell.draws);
  }
  z.assign(cells_.size(), std::nan(""));
  for (Index place = 0; place < size_of(cells_); ++place) {
    const Tally& draws = cells_[place].draws;
    Summary& column = summaries[cells_[place].column];
    const double rest = column.total.count - draws.count;
    if (draws.count <= 0 || rest <= 0) continue;
    z[place] = context.noise.z_score(draws, column.total);
    if (column.highest == kNone) column.highest = column.lowest = place;
    // Selections rather than branches, which noise would make unpredictable.
    column.highest += (place - column.highest) * static_cast<Index>(z[place] > z[column.highest]);
    column.lowest += (place - column.lowest) * static_cast<Index>(z[place] <= z[column.lowest]);
  }
  return summaries;
}

std::optional<Lead> SplitSearch::propose(Batch& batch, const Context& context, const Tuning& tuning,
                                         const ExpertSets* sets, const std::vector<Index>* only) {
  asked_.clear();
  if (context.cells.experts_present() < 2) return std::nullopt;
  std::vector<double> z;
  std::vector<Index> unanswered;
  const std::vector<Summary> summaries = score(context, sets, z, unanswered);
  std::vector<Candidate> candidates(cells_.size());
  std::vector<Index> promising;
  Index best = kNone;
  // About the largest squared z-score that noise alone would give.
  const double noise = 2 * std::log(std::max<double>(kFirstWidth, size_of(cells_)));
  const double follow_up = std::max(tuning.least_follow_up, noise + tuning.search_follow_up);
  for (Index place = 0; place < size_of(cells_); ++place) {
    const Summary& column = summaries[cells_[place].column];
    if (std::isnan(z[place]) || column.lowest == column.highest) continue;
    candidates[place] = {std::max(1.0, cells_[place].draws.count / unit_), z[place] * z[place]};
    if (candidates[place].score > follow_up) promising.push_back(place);
    if (best == kNone || candidates[place].score > candidates[best].score) best = place;
  }
  if (best != kNone && candidates[best].score > noise + tuning.search_lead) {
    return lead_from(best, summaries[cells_[best].column], z[best]);
  }
  ask_again(batch, promising, summaries, z, tuning);
  while (batch.empty() && width_ < kMaxWidth) {
    const bool full = size_of(cells_) >= kMaxCells;
    if (!full) width_ = std::max({tuning.first_width, width_ + 1, width_ * tuning.search_growth});
    ask_again(batch, promotions(candidates, width_, tuning.search_quota), summaries, z, tuning);
    if (full && batch.empty()) {
      next_epoch(context.cells);
      candidates.clear();
      unanswered.clear();
    }
    widen(batch, context, tuning, sets, only);
    const bool exhausted = size_of(cells_) + 1 <= std::min<double>(width_, kMaxCells);
    if (best == kNone && batch.empty() && exhausted) break;
  }
  for (const Index cell : unanswered) ask(batch, cell, unit_);
  return std::nullopt;
}

Lead SplitSearch::lead_from(Index cell, const Summary& column, double z) {
  const Index partner = column.highest == cell ? column.lowest : column.highest;
  lead_cells_ = {cell, partner};
  const Tally& draws = cells_[cell].draws;
  const double seen =
      std::abs(z) * std::sqrt(1 / draws.count + 1 / (column.total.count - draws.count));
  // The best of many overstates its gap.
  const double gap = seen * (1 - 0.7 / std::abs(z));
  return {columns_[cells_[cell].column].task, gap, {cells_[cell].expert, cells_[partner].expert}};
}

void SplitSearch::ask(Batch& batch, Index cell, double draws) {
  batch.push_back({cells_[cell].expert, columns_[cells_[cell].column].task, whole_draws(draws)});
  asked_.push_back(cell);
}

// Doubles the draws of the promoted cells. A column's rest must keep up with them, and the draws
// for that go to the cell that differs most in the other direction.
void SplitSearch::ask_again(Batch& batch, const std::vector<Index>& promoted,
                            const std::vector<Summary>& summaries, const std::vector<double>& z,
                            const Tuning& tuning) {
  if (promoted.empty()) return;
  std::vector<double> planned(columns_.size());
  const auto plan = [&](Index place, double draws) {
    ask(batch, place, draws);
    planned[cells_[place].column] += draws;
  };
  for (const Index place : promoted) plan(place, cells_[place].draws.count);
  for (const Index place : promoted) {
    const Cell& cell = cells_[place];
    const Summary& column = summaries[cell.column];
    const double lacking =
        2 * (1 + tuning.backing) * cell.draws.count - column.total.count - planned[cell.column];
    const Index partner = z[place] > 0 || place == column.highest ? column.lowest : column.highest;
    if (lacking >= 1) plan(partner, lacking);
  }
}

// Adds cells until there are `width_` of them: in new columns while tasks last, then in old ones.
void SplitSearch::widen(Batch& batch, const Context& context, const Tuning& tuning,
                        const ExpertSets* sets, const std::vector<Index>* only) {
  const auto target = static_cast<Index>(std::min<double>(width_, kMaxCells));
  const auto length =
      static_cast<Index>(std::max(kFirstWidth, std::pow(target, tuning.column_exponent)));
  while (size_of(cells_) < target &&
         (sets != nullptr ? add_column(context, *sets, only) : add_column(context, only))) {
    add_cells(batch, size_of(columns_) - 1, length, context, sets);
  }
  for (Index barren = 0; size_of(cells_) < target && barren < size_of(columns_);) {
    revisit_ = (revisit_ + 1) % size_of(columns_);
    barren = add_cells(batch, revisit_, 1, context, sets) ? 0 : barren + 1;
  }
}

bool SplitSearch::add_column(const Context& context, const std::vector<Index>* only) {
  const Index tasks = task_count(context, only);
  begin_tasks(tasks_, context, only);
  while (!tasks_.done(tasks)) {
    const Index task = task_at(tasks_.next(tasks), only);
    if (context.cells.listed_on(task) < 2) continue;
    columns_.push_back({task, {}});
    return true;
  }
  return false;
}

// A large set is the likelier to hide a group, and has more experts to see, so sets get columns in
// proportion to a power of their sizes.
bool SplitSearch::add_column(const Context& context, const ExpertSets& sets,
                             const std::vector<Index>* only) {
  const Index tasks = task_count(context, only);
  tasks_by_set_.resize(sets.count());
  Label chosen = kUndecided;
  double fewest = HUGE_VAL;
  for (Label set = 0; set < sets.count(); ++set) {
    const double columns_each = (tasks_by_set_[set].taken + 1.0) / std::pow(sets.size(set), 2.5);
    const bool has_more =
        sets.size(set) >= 2 && !sets.entered(set).empty() && !tasks_by_set_[set].done(tasks);
    if (!has_more || columns_each >= fewest) continue;
    fewest = columns_each;
    chosen = set;
  }
  if (chosen == kUndecided) return false;
  RandomOrder& order = tasks_by_set_[chosen];
  begin_tasks(order, context, only);
  columns_.push_back({task_at(order.next(tasks), only), {}, chosen});
  return true;
}

bool SplitSearch::add_cells(Batch& batch, Index column, Index wanted, const Context& context,
                            const ExpertSets* sets) {
  const Cells& cells = context.cells;
  auto& [task, order, set, shuffled] = columns_[column];
  const Index listed = sets != nullptr ? size_of(sets->entered(set)) : cells.listed_on(task);
  // A list that has grown much is shuffled anew, at the risk of meeting some of its cells twice.
  if (listed > 1.3 * shuffled) order.begin(shuffled = listed, context.random);
  const std::size_t before = cells_.size();
  while (wanted > 0 && !order.done(listed)) {
    const Index place = order.done(shuffled) ? order.taken++ : order.next(shuffled) % listed;
    const Index expert =
        sets != nullptr ? sets->entered(set)[place] : cells.listed_expert(task, place);
    if (sets != nullptr && sets->set_of(expert) != set) continue;
    if (!cells.open(expert, task)) continue;
    cells_.push_back({column, expert, {}});
    ask(batch, size_of(cells_) - 1, unit_);
    --wanted;
  }
  return cells_.size() > before;
}

// Epoch e starts from 2^(trailing zeros of e) draws a cell, which shares the queries evenly among
// depths. The shallowest depth doubles each time the epochs could have covered the matrix.
void SplitSearch::next_epoch(const Cells& cells) {
  ++epoch_;
  const double covering =
      std::ceil(static_cast<double>(cells.experts()) * cells.tasks() / kMaxCells);
  const double sweeps = std::floor(static_cast<double>(epoch_) / covering);
  unit_ =
      static_cast<double>(whole_draws(static_cast<double>(epoch_ & -epoch_) * std::exp2(sweeps)));
  columns_.clear();
  cells_.clear();
  tasks_ = {};
  tasks_by_set_.clear();
  lead_cells_ = {kNone, kNone};
}

double SplitSearch::effort() const { return width_ + static_cast<double>(epoch_) * kMaxCells; }

void SplitSearch::absorb(const Answers& answers) {
  if (asked_.size() != answers.size())
    return;  // asked by another release, whose cells were dropped
  for (std::size_t entry = 0; entry < answers.size(); ++entry) {
    cells_[asked_[entry]].draws.add(answers[entry]);
  }
  asked_.clear();
}

void SplitSearch::take_back(const std::array<Tally, 2>& draws) {
  for (const int side : {0, 1}) {
    if (lead_cells_[side] != kNone) cells_[lead_cells_[side]].draws.add(draws[side]);
  }
  lead_cells_ = {kNone, kNone};
}

void SplitSearch::persist(const Archive& archive, Index experts, Index tasks, Index sets) {
  if (archive.lacks("revision") || !archive.same_revision(kRevision)) return;
  const Archive columns = archive.scope("columns");
  columns.length("task", columns_);
  columns.field("task", columns_, &Column::task, below(tasks));
  RandomOrder::persist(columns, columns_, &Column::experts);
  if (!columns.lacks("shuffled")) columns.field("shuffled", columns_, &Column::shuffled, kCounts);
  if (sets > 0) {
    columns.field("set", columns_, &Column::set, below(sets));
    tasks_by_set_.resize(sets);
    for (Label set = 0; set < sets; ++set)
      tasks_by_set_[set].persist(archive.scope("tasks." + std::to_string(set)));
  }
  const Archive cells = archive.scope("cells");
  cells.length("column", cells_);
  cells.field("column", cells_, &Cell::column, below(size_of(columns_)));
  cells.field("expert", cells_, &Cell::expert, below(experts));
  cells.tallies(cells_, &Cell::draws);
  archive.list("asked", asked_, below(size_of(cells_)));
  archive.fixed("lead", lead_cells_, none_or_below(size_of(cells_)));
  tasks_.persist(archive.scope("tasks"));
  archive.value("revisit", revisit_, kCounts);
  archive.value("width", width_, {0});
  archive.value("epoch", epoch_, kCounts);
  archive.value("unit", unit_, {1, kCounts.high});
}

}  // namespace banditclust
