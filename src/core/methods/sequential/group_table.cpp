#include "core/methods/sequential/group_table.h"

#include <algorithm>
#include <utility>

namespace banditclust {
namespace {

constexpr double kWeight = 0.3;  // a group's s-th pool has eta <= kWeight / (s + 1)

constexpr double kMostReach = 0.8;  // of a gap, that the pool's error may be made to span
constexpr double kMostInflation = 2;
constexpr double kFar =
    1e150;  // for an edge with no limit; infinity would make NaN of a zero stake

double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }

// A pool is not read while it awaits a wave, so the limit for its variance must be tight already.
bool can_await(const Estimate& estimate, const Noise& noise) {
  const double deviation = noise.deviation(estimate.planning);
  return estimate.number > 0 && noise.has_prior(estimate.side) &&
         noise.variance(estimate.side, noise.expected(estimate.planning)) <=
             kMostInflation * deviation * deviation;
}

// Its limits stay, since they held at all times.
void close_pool(Estimate& estimate) {
  estimate.number = 0;
  estimate.weight = 0;
  estimate.takes_wave = false;
  estimate.side.inference = estimate.side.prior = {};
}

}  // namespace

Charge::Charge(const Estimate& estimate, double origin, const Noise& noise)
    : edges_{std::max(estimate.side.lower, -kFar), std::min(estimate.side.upper, kFar)},
      origin_(origin),
      noise_(&noise),
      side_(&estimate.side),
      believed_(estimate.planning.mean),
      rho_(estimate.rho) {
  if (estimate.weight > 0) price_ = std::log(1 / estimate.weight - 1) + noise.regret(*side_, rho_);
  if (!std::isfinite(price_)) return;
  const Interval likely = noise.within(*side_, rho_, std::max(0.5, price_ - 0.5));
  edges_ = {std::max(edges_.lower, likely.lower), std::min(edges_.upper, likely.upper)};
}

double Charge::operator()(double stake) const {
  if (stake == 0) return 0;
  const double least = stake * ((stake > 0 ? side_->upper : side_->lower) - origin_);
  if (!std::isfinite(price_)) return least;
  static const auto entropies = [] {
    auto each = kPowers;
    for (double& p : each) p = x_log_x(p) + x_log_x(1 - p);
    return each;
  }();
  // The sum is convex in p, so the walk stops where it turns up.
  double joint = HUGE_VAL;
  for (std::size_t place = 0; place < kPowers.size(); ++place) {
    const double p = kPowers[place];
    const double sum = p * (noise_->risk(*side_, rho_, stake / p) + price_) + entropies[place];
    if (sum > joint) break;
    joint = sum;
  }
  return std::min(least, stake * (side_->inference.mean - origin_) + joint);
}

double Charge::stake_for(double mean) const {
  const double step = beyond(mean);
  if (step == 0) return 0;
  return noise_->safe_step(edge(step), step) / noise_->variance(*side_, edge(step));
}

double Charge::drift(double mean) const {
  const double stake = stake_for(mean);
  return stake == 0 ? 0 : noise_->log_factor(*side_, edge(stake), stake, mean);
}

double Charge::most_stake(double mean) const {
  if (!std::isfinite(price_)) return HUGE_VAL;
  const double reach = kMostReach * (mean - believed_);
  const double draws = side_->inference.count;
  return std::abs(reach) * draws * draws /
         ((draws + rho_) * noise_->variance(*side_, believed_ + reach));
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
      all.add(row.on[place].planning);
      row.on[place].takes_wave = pooled && can_await(row.on[place], noise());
    }
    columns_[place].origin = all.mean;
  }
}

void GroupTable::end_wave(const std::vector<Tally>& draws, const std::vector<char>& spoilt) {
  auto next = draws.begin();
  for (Row& row : rows_) {
    for (Index place = 0; place < width(); ++place, ++next) {
      Estimate& estimate = row.on[place];
      estimate.planning.add(*next);
      if (!std::exchange(estimate.takes_wave, false)) continue;
      if (spoilt[place] != 0) {
        close_pool(estimate);
      } else {
        estimate.side.inference.add(*next);
        read_pool(estimate);
      }
    }
  }
}

double GroupTable::gap(Label one, Label other, Index place, double doubt) const {
  const Tally& first = at(one, place).planning;
  const Tally& second = at(other, place).planning;
  if (first.count <= 0 || second.count <= 0) return 0;
  const double gap = noise().gap(first, second);
  return doubt == 0 ? gap
                    : std::max(0.0, gap - doubt * std::sqrt(1 / first.count + 1 / second.count));
}

double GroupTable::widest_gap(Label one, Label other, double doubt) const {
  double widest = 0;
  for (Index place = 0; place < width(); ++place)
    widest = std::max(widest, gap(one, other, place, doubt));
  return widest;
}

bool GroupTable::limits_are_disjoint(Label one, Label other) const {
  for (Index place = 0; place < width(); ++place) {
    const MeanLimits& first = at(one, place).side;
    const MeanLimits& second = at(other, place).side;
    if (first.lower > second.upper || second.lower > first.upper) return true;
  }
  return false;
}

double GroupTable::pilot(Index place) const {
  return static_cast<double>(pilot_draws(columns_[place].gap, noise(), tuning_));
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
      const double lacking = pilot(place) - at(group, place).planning.count;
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

void GroupTable::read_pool(Estimate& estimate) const {
  noise().tighten(estimate.side, estimate.rho, error_budget_.limits_threshold(estimate.number));
}

void GroupTable::open_pool(Label group, Index place) {
  Row& row = rows_[group];
  Estimate& estimate = row.on[place];
  estimate.number = ++pools_;
  if (!noise().has_prior(estimate.side)) estimate.side.prior = estimate.planning;
  estimate.rho =
      std::clamp(tuning_.precision / columns_[place].gap / columns_[place].gap, 0.1, 1e15);
  // Every trial pays the fee of a candidate who is dropped, so their weights shrink as it grows.
  const double scale = row.certified ? 1 : std::exp(-2 * abandoned_fee_);
  estimate.weight = scale * kWeight / (++row.pools + 1);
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
    RoundDraws harvest;
    for (; entry < asked_.size() && same(asked_[entry]); ++entry) {
      harvest.add(batch[entry], answers[entry]);
      if (answers[entry].count > 0) estimate.answered = batch[entry].expert;
    }
    estimate.planning.add(harvest.draws);
    if (!asked.for_pool || estimate.number == 0) continue;
    if (harvest.lost) {
      close_pool(estimate);
      continue;
    }
    noise().add(estimate.side, harvest.draws);
    // A pool that awaits a wave's draws is not yet all that it should be.
    if (!estimate.takes_wave) read_pool(estimate);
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
  estimates.scope("belief").tallies(all, [](Estimate& e) -> Tally& { return e.planning; });
  persist_limits(estimates, all, [](Estimate& e) -> MeanLimits& { return e.side; });
  const auto finite = [](const Estimate& e) {
    return std::isfinite(e.planning.mean) && std::isfinite(e.side.inference.mean);
  };
  estimates.require(std::all_of(all.begin(), all.end(), finite), "mean");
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
