#include "core/methods/sequential/group_table.h"

#include <algorithm>

namespace banditclust {

GroupTable::GroupTable(const Problem& problem, const Tuning& tuning)
    : tuning_(tuning),
      prices_(problem.prices),
      limits_(problem),
      cells_(limits_.rows(), std::vector<Cell>(width())) {
  if (!problem.known) return;
  for (const TaskLimits& known : problem.known->limits)
    see(known.label, limits_.find(known.task), known.draws);
  for (Index column = 0; column < width(); ++column) {
    // Whatever a group has is taken to be enough for a first look.
    double widest = 0;
    double fewest = HUGE_VAL;
    for (Label one = 0; one < groups(); ++one) {
      if (seen(one, column).count > 0) fewest = std::min(fewest, seen(one, column).count);
      for (Label other = 0; other < one; ++other)
        widest = std::max(widest, gap(one, other, column));
    }
    widest = std::max(widest, std::sqrt(tuning.pilot / fewest));
    columns_.push_back(column_for(widest > 0 ? std::min(widest, kFinite.high) : 1));
  }
}

GroupTable::Column GroupTable::column_for(double gap) const {
  return {gap, 0, static_cast<double>(pilot_draws(gap, noise(), tuning_))};
}

double GroupTable::rho(Index column) const {
  return std::clamp(tuning_.precision / scale(column) / scale(column), 0.1, 1e15);
}

double GroupTable::gap(Label one, Label other, Index column, double doubt) const {
  const Tally& first = seen(one, column);
  const Tally& second = seen(other, column);
  if (first.count <= 0 || second.count <= 0) return 0;
  // An estimated noise gives no limits to answers that never vary, however wide their gap.
  const auto is_constant = [](const Tally& draws) {
    return draws.count >= 8 && draws.squares == 0;
  };
  if (noise().needs_squares() && (is_constant(first) || is_constant(second))) return 0;
  const double gap = noise().gap(first, second);
  return doubt == 0 ? gap
                    : std::max(0.0, gap - doubt * std::sqrt(1 / first.count + 1 / second.count));
}

double GroupTable::widest_gap(Label one, Label other) const {
  double widest = 0;
  for (Index column = 0; column < width(); ++column)
    widest = std::max(widest, gap(one, other, column));
  return widest;
}

double GroupTable::best_worth(Label one, Label other, double doubt) const {
  double best = 0;
  for (Index column = 0; column < width(); ++column)
    best = std::max(best, worth(one, other, column, doubt));
  return best;
}

double GroupTable::effective_draws(Label row, Index column) const {
  const MeanLimits& limits = limits_.at(row, column);
  const double margins = 2 * margin() * noise().deviation(seen(row, column));
  const double ratio = limits.upper > limits.lower ? margins / (limits.upper - limits.lower) : 0;
  return std::max(limits.inference.count, std::min(ratio * ratio, seen(row, column).count));
}

Regions GroupTable::regions() const {
  std::vector<double> origins(columns_.size());
  std::transform(columns_.begin(), columns_.end(), origins.begin(),
                 [](const Column& column) { return column.origin; });
  return limits_.regions(origins);
}

void GroupTable::add_column(Index task, double gap) {
  limits_.add_column(task);
  columns_.push_back(column_for(gap));
  for (auto& row : cells_) row.emplace_back();
}

void GroupTable::drop_last_column() {
  limits_.drop_last_column();
  columns_.pop_back();
  for (auto& row : cells_) row.pop_back();
}

void GroupTable::add_candidate(Index expert, Index column, const Tally& draws) {
  limits_.add_candidate(expert);
  cells_.emplace_back(width())[column].seen = draws;
}

void GroupTable::drop_candidate() {
  limits_.drop_candidate();
  cells_.pop_back();
}

void GroupTable::accept_candidate(Label replaced) {
  limits_.accept_candidate(replaced);
  if (replaced != kUndecided) cells_[replaced] = cells_.back();
  cells_.resize(limits_.rows());
}

void GroupTable::begin_wave(bool feeds, bool lenient) {
  constexpr double kMostInflation = 2;
  ++revision_;
  limits_.begin_wave(lenient);
  for (Index column = 0; column < width(); ++column) {
    Tally all;
    for (Label group = 0; group < groups(); ++group) {
      const Tally& draws = seen(group, column);
      all.add(draws);
      // A sample is not read while it awaits a wave, so its variance's limit must be tight already.
      const double deviation = noise().deviation(draws);
      if (feeds && noise().variance(limits_.at(group, column), noise().expected(draws)) <=
                       kMostInflation * deviation * deviation)
        limits_.await_wave(group, column);
    }
    columns_[column].origin = all.mean;
  }
}

void GroupTable::end_wave(const std::vector<Tally>& draws, const std::vector<char>& spoilt) {
  limits_.end_wave(draws, spoilt);
  // Sorted by labels that are often wrong, the draws would push the groups' means apart.
  if (limits_.is_lenient()) return;
  auto next = draws.begin();
  for (auto& row : cells_) {
    for (Cell& cell : row) cell.seen.add(*next++);
  }
}

bool GroupTable::can_ask(Label row, Index column, const Roster* members, const Cells& cells) const {
  return members != nullptr ? members->first_open(row, task(column), cells) != kNone
                            : cells.open(limits_.representative(row), task(column));
}

void GroupTable::ask_for_planning(Batch& batch, Label row, Index column, double draws,
                                  const Roster* members, const Context& context) {
  ask(batch, {row, column, false}, draws, members, context);
}

void GroupTable::ask_for_inference(Batch& batch, Label row, Index column, double draws,
                                   const Roster* members, const Context& context) {
  const Index answered = cells_[row][column].answered;
  // A lost answer closes the sample. So where cells go missing, only an expert who has answered the
  // task is asked for it, and one draw finds out whether another does.
  const bool wary = context.cells.any_lost();
  if (wary && (answered == kNone || !context.cells.open(answered, task(column)))) {
    ask_for_planning(batch, row, column, 1, members, context);
    return;
  }
  if (!can_ask(row, column, members, context.cells)) return;
  if (!limits_.is_open(row, column)) limits_.open(row, column, rho(column), seen(row, column));
  if (wary) {
    batch.push_back({answered, task(column), whole_draws(draws + 0.5)});
    asked_.push_back({row, column, true});
  } else {
    ask(batch, {row, column, true}, draws, members, context);
  }
}

void GroupTable::ask_for_pilots(Batch& batch, const Roster* members, const Context& context) {
  for (Label row = 0; row < limits_.rows(); ++row) {
    for (Index column = 0; column < width(); ++column) {
      const double lacking = pilot(column) - seen(row, column).count;
      if (lacking > 0) ask_for_planning(batch, row, column, lacking, members, context);
    }
  }
}

void GroupTable::ask(Batch& batch, const Asked& asked, double draws, const Roster* members,
                     const Context& context) {
  const std::size_t before = batch.size();
  const Index expert = limits_.representative(asked.row);
  if (members != nullptr) {
    members->ask_members(batch, asked.row, task(asked.column), whole_draws(draws + 0.5), context);
  } else if (context.cells.open(expert, task(asked.column))) {
    batch.push_back({expert, task(asked.column), whole_draws(draws + 0.5)});
  }
  asked_.insert(asked_.end(), batch.size() - before, asked);
}

void GroupTable::absorb(const Batch& batch, const Answers& answers) {
  std::size_t entry = batch.size() - asked_.size();
  // A sample's requests stand together, once in a round.
  for (auto next = asked_.begin(); next != asked_.end(); ++revision_) {
    const auto [row, column, for_inference] = *next;
    Cell& cell = cells_[row][column];
    Tally draws;
    bool lost = false;
    for (; next != asked_.end() && next->row == row && next->column == column &&
           next->for_inference == for_inference;
         ++next, ++entry) {
      draws.add(answers[entry]);
      lost = lost || (answers[entry].lost && batch[entry].count > 0);
      if (answers[entry].count > 0) cell.answered = batch[entry].expert;
    }
    cell.seen.add(draws);
    if (for_inference) limits_.add(row, column, draws, lost);
  }
  asked_.clear();
}

void GroupTable::persist(const Archive& archive, Index experts, Index tasks) {
  limits_.persist(archive.scope("limits"), experts, tasks);
  columns_.resize(width());
  archive.field("gap", columns_, &Column::gap, kPositive);
  archive.field("origin", columns_, &Column::origin, kFinite);
  for (Column& column : columns_) column.pilot = column_for(column.gap).pilot;
  cells_.resize(limits_.rows());
  std::vector<std::reference_wrapper<Cell>> cells;
  for (auto& row : cells_) {
    row.resize(width());
    cells.insert(cells.end(), row.begin(), row.end());
  }
  archive.tallies(cells, &Cell::seen);
  const auto finite = [](const Cell& cell) { return std::isfinite(cell.seen.mean); };
  archive.require(std::all_of(cells.begin(), cells.end(), finite), "mean");
  archive.field("answered", cells, &Cell::answered, none_or_below(experts));
  const Archive asked = archive.scope("asked");
  asked.length("row", asked_);
  asked.field("row", asked_, &Asked::row, below(limits_.rows()));
  asked.field("column", asked_, &Asked::column, below(width()));
  asked.field("for_inference", asked_, &Asked::for_inference);
}

}  // namespace banditclust
