#include "core/methods/many_groups/group_table.h"

#include <algorithm>
#include <utility>

namespace banditclust {
namespace {

constexpr double kWeight = 0.3;  // a group's s-th pool has eta = kWeight / (s + 1)

constexpr double kFar =
    1e150;  // for an edge with no limit; infinity would make NaN of a zero stake

double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }

// Its limits stay, since they held at all times.
void close_pool(Estimate& estimate) {
  estimate.number = 0;
  estimate.weight = 0;
  estimate.takes_wave = false;
  estimate.side.pool = {};
}

}  // namespace

Charge::Charge(const Estimate& estimate, double origin)
    : lower_(estimate.side.lower - origin),
      upper_(estimate.side.upper - origin),
      lower_edge_(std::max(lower_, -kFar)),
      upper_edge_(std::min(upper_, kFar)) {
  const double draws = estimate.side.pool.count;
  if (estimate.weight <= 0 || draws <= 0) return;
  mean_ = estimate.side.pool.mean - origin;
  variance_ = (draws + estimate.rho) / (draws * draws);
  const double price = std::log(1 / estimate.weight - 1) + 0.5 * std::log1p(draws / estimate.rho);
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    const double p = kPowers[place];
    price_[place] = p * price + x_log_x(p) + x_log_x(1 - p);
  }
  const double margin = std::sqrt(2 * variance_ * std::max(0.5, price - 0.5));
  lower_edge_ = std::max(lower_, mean_ - margin);
  upper_edge_ = std::min(upper_, mean_ + margin);
}

double Charge::operator()(double stake) const {
  if (stake == 0) return 0;
  double least = stake * (stake > 0 ? upper_ : lower_);
  if (variance_ <= 0) return least;
  const double risk = 0.5 * stake * stake * variance_;
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    least = std::min(least, stake * mean_ + risk * (1 / kPowers[place]) + price_[place]);
  }
  return least;
}

Index GroupTable::find(Index task) const {
  for (Index place = 0; place < width(); ++place) {
    if (columns_[place].task == task) return place;
  }
  return kNone;
}

Index GroupTable::add_column(Index task, double gap) {
  columns_.push_back({task, gap, 0});
  for (Row& row : rows_) row.on.emplace_back();
  return width() - 1;
}

void GroupTable::drop_last_column() {
  columns_.pop_back();
  for (Row& row : rows_) row.on.pop_back();
}

void GroupTable::add_candidate(Index expert) {
  rows_.push_back({expert, false, 0, 0, std::vector<Estimate>(width())});
}

void GroupTable::drop_candidate() {
  abandoned_fee_ += rows_.back().fee;
  rows_.pop_back();
}

void GroupTable::certify_candidate(Label replaced) {
  rows_.back().certified = true;
  if (replaced == kUndecided) return;
  abandoned_fee_ += rows_[replaced].fee;
  rows_[replaced] = rows_.back();
  rows_.pop_back();
}

void GroupTable::begin_wave(bool pooled) {
  for (Index place = 0; place < width(); ++place) {
    Tally all;
    for (Row& row : rows_) {
      all.add(row.on[place].belief);
      row.on[place].takes_wave = pooled && row.on[place].number > 0;
    }
    columns_[place].origin = all.mean;
  }
}

void GroupTable::end_wave(const std::vector<Tally>& draws, const std::vector<char>& spoilt) {
  auto next = draws.begin();
  for (Row& row : rows_) {
    for (Index place = 0; place < width(); ++place, ++next) {
      Estimate& estimate = row.on[place];
      estimate.belief.add(*next);
      if (!std::exchange(estimate.takes_wave, false)) continue;
      if (spoilt[place] != 0) {
        close_pool(estimate);
      } else {
        estimate.side.pool.add(*next);
        estimate.side.tighten(estimate.number, estimate.rho, error_budget_);
      }
    }
  }
}

double GroupTable::gap(Label one, Label other, Index place, double doubt) const {
  const Tally& first = at(one, place).belief;
  const Tally& second = at(other, place).belief;
  if (first.count <= 0 || second.count <= 0) return 0;
  const double error = std::sqrt(1 / first.count + 1 / second.count);
  return std::max(0.0, std::abs(first.mean - second.mean) - doubt * error);
}

double GroupTable::widest_gap(Label one, Label other, double doubt) const {
  double widest = 0;
  for (Index place = 0; place < width(); ++place)
    widest = std::max(widest, gap(one, other, place, doubt));
  return widest;
}

bool GroupTable::limits_are_disjoint(Label one, Label other) const {
  for (Index place = 0; place < width(); ++place) {
    const Side& first = at(one, place).side;
    const Side& second = at(other, place).side;
    if (first.lower > second.upper || second.lower > first.upper) return true;
  }
  return false;
}

double GroupTable::pilot(Index place) const {
  return static_cast<double>(
      whole_draws(tuning_.pilot / columns_[place].gap / columns_[place].gap + 0.5));
}

bool GroupTable::can_ask(Label group, Index place, const Roster* members,
                         const Cells& cells) const {
  const Index task = columns_[place].task;
  return members != nullptr ? members->first_open(group, task, cells) != kNone
                            : cells.open(rows_[group].anchor, task);
}

void GroupTable::ask_for_belief(Batch& batch, Label group, Index place, double draws,
                                const Roster* members, const Context& context) {
  ask(batch, {group, place, false}, draws, members, context);
}

void GroupTable::ask_for_pool(Batch& batch, Label group, Index place, double draws,
                              const Roster* members, const Context& context) {
  const Index task = columns_[place].task;
  const Index answered = at(group, place).answered;
  // A lost answer closes the pool. So where cells go missing, only an expert who has answered the
  // task is asked for it, and one draw finds out whether another does.
  const bool wary = context.cells.any_lost();
  if (wary && (answered == kNone || !context.cells.open(answered, task))) {
    ask_for_belief(batch, group, place, 1, members, context);
    return;
  }
  if (!can_ask(group, place, members, context.cells)) return;
  if (at(group, place).number == 0) open_pool(group, place);
  if (wary) {
    batch.push_back({answered, task, whole_draws(draws + 0.5)});
    asked_.push_back({group, place, true});
  } else {
    ask(batch, {group, place, true}, draws, members, context);
  }
}

void GroupTable::ask_for_pilots(Batch& batch, const Roster* members, const Context& context) {
  for (Label group = 0; group < size_of(rows_); ++group) {
    for (Index place = 0; place < width(); ++place) {
      const double lacking = pilot(place) - at(group, place).belief.count;
      if (lacking > 0) ask_for_belief(batch, group, place, lacking, members, context);
    }
  }
}

void GroupTable::ask(Batch& batch, const Asked& asked, double draws, const Roster* members,
                     const Context& context) {
  const Index task = columns_[asked.place].task;
  if (members != nullptr) {
    members->ask_members(batch, asked.row, task, whole_draws(draws + 0.5), context);
  } else if (context.cells.open(rows_[asked.row].anchor, task)) {
    batch.push_back({rows_[asked.row].anchor, task, whole_draws(draws + 0.5)});
  }
  asked_.resize(batch.size(), asked);
}

void GroupTable::open_pool(Label group, Index place) {
  Row& row = rows_[group];
  Estimate& estimate = row.on[place];
  estimate.number = ++pools_;
  estimate.rho =
      std::clamp(tuning_.precision / columns_[place].gap / columns_[place].gap, 0.1, 1e15);
  estimate.weight = kWeight / (++row.pools + 1);
  row.fee -= std::log1p(-estimate.weight);
}

void GroupTable::absorb(const Batch& batch, const Answers& answers) {
  // A pool's requests stand together, once in a round.
  for (std::size_t entry = 0; entry < asked_.size();) {
    const Asked asked = asked_[entry];
    const auto same = [&asked](const Asked& other) {
      return other.row == asked.row && other.place == asked.place &&
             other.for_pool == asked.for_pool;
    };
    Estimate& estimate = rows_[asked.row].on[asked.place];
    Harvest harvest;
    for (; entry < asked_.size() && same(asked_[entry]); ++entry) {
      harvest.add(batch[entry], answers[entry]);
      if (answers[entry].count > 0) estimate.answered = batch[entry].expert;
    }
    estimate.belief.add(harvest.draws);
    if (!asked.for_pool || estimate.number == 0) continue;
    if (harvest.lost) {
      close_pool(estimate);
      continue;
    }
    estimate.side.pool.add(harvest.draws);
    // A pool that awaits a wave's draws is not yet all that it should be.
    if (!estimate.takes_wave) estimate.side.tighten(estimate.number, estimate.rho, error_budget_);
  }
  asked_.clear();
}

void GroupTable::persist(const Archive& archive, Index experts, Index tasks) {
  constexpr Range kPositive{std::numeric_limits<double>::min(), kFinite.high};
  archive.length("task", columns_);
  archive.field("task", columns_, &Column::task, below(tasks));
  archive.field("gap", columns_, &Column::gap, kPositive);
  archive.field("origin", columns_, &Column::origin, kFinite);
  archive.length("anchor", rows_);
  archive.field("anchor", rows_, &Row::anchor, below(experts));
  archive.field("certified", rows_, &Row::certified);
  archive.field("pools", rows_, &Row::pools, kCounts);
  archive.field("fee", rows_, &Row::fee, kCounts);
  std::vector<std::reference_wrapper<Estimate>> all;
  for (Row& row : rows_) {
    archive.require(row.certified || &row == &rows_.back(), "certified");
    row.on.resize(width());
    all.insert(all.end(), row.on.begin(), row.on.end());
  }
  const Archive estimates = archive.scope("estimates");
  estimates.field(
      "belief.count", all, [](Estimate& e) -> double& { return e.belief.count; }, kCounts);
  estimates.field(
      "belief.mean", all, [](Estimate& e) -> double& { return e.belief.mean; }, kFinite);
  estimates.field(
      "count", all, [](Estimate& e) -> double& { return e.side.pool.count; }, kCounts);
  estimates.field(
      "mean", all, [](Estimate& e) -> double& { return e.side.pool.mean; }, kFinite);
  estimates.field("lower", all, [](Estimate& e) -> double& { return e.side.lower; });
  estimates.field("upper", all, [](Estimate& e) -> double& { return e.side.upper; });
  estimates.field("number", all, &Estimate::number, kCounts);
  estimates.field("rho", all, &Estimate::rho, kPositive);
  estimates.field("weight", all, &Estimate::weight, {0, kWeight});
  estimates.field("takes_wave", all, &Estimate::takes_wave);
  estimates.field("answered", all, &Estimate::answered, none_or_below(experts));
  const Archive asked = archive.scope("asked");
  asked.length("row", asked_);
  asked.field("row", asked_, &Asked::row, below(size_of(rows_)));
  asked.field("place", asked_, &Asked::place, below(width()));
  asked.field("for_pool", asked_, &Asked::for_pool);
  archive.value("numbered", pools_, kCounts);
  archive.value("abandoned_fee", abandoned_fee_, kCounts);
}

}  // namespace banditclust
