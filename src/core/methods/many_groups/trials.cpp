#include "core/methods/many_groups/trials.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace banditclust {
namespace {

// A trial waits for its rival's pool while the margin takes more than this share of the gap.
constexpr double kMostMargin = 0.55;
// Odds against the likeliest group, above which the next task is chosen to settle which it is.
constexpr double kDoubt = 0.1;

// A large wave does not fit in the cache, so later seats are fetched while this one is worked on.
template <class Item>
[[gnu::always_inline]] inline void prefetch(const Item* items, Index count) {
  constexpr std::size_t kLine = 64;
  const auto* bytes = static_cast<const char*>(static_cast<const void*>(items));
  const std::size_t size = count * sizeof(Item);
  for (std::size_t offset = 0; offset < size; offset += kLine) __builtin_prefetch(bytes + offset);
  __builtin_prefetch(bytes + size - 1);
}

}  // namespace

Index Trials::most_experts(const GroupTable& table) {
  constexpr double kMostNumbers = 2e6;
  return static_cast<Index>(
      std::max(100.0, kMostNumbers / (table.groups() + 2) / (table.width() + 2)));
}

void Trials::resize(Index indices) {
  const auto size = static_cast<std::size_t>(indices);
  experts_.resize(size);
  next_.resize(size);
  draws_.resize(size * width_);
  e_values_.resize(size * groups_);
  stakes_.resize(size * width_ * groups_);
}

void Trials::begin(std::vector<Index> experts, const GroupTable& table, Roster& roster) {
  groups_ = table.groups();
  width_ = table.width();
  experts_ = std::move(experts);
  resize(size_of(experts_));
  finished_.assign(static_cast<std::size_t>(groups_) * width_, {});
  spoilt_.assign(width_, 0);
  for (const Index expert : experts_) roster.begin_trial(expert, kNone);
}

void Trials::prepare(const GroupTable& table, const Roster& roster) {
  charges_.clear();
  expected_.clear();
  for (Index place = 0; place < width_; ++place) {
    for (Label group = 0; group < groups_; ++group) {
      const Estimate& estimate = table.at(group, place);
      const double origin = table.column(place).origin;
      charges_.emplace_back(estimate, origin, table.noise());
      expected_.push_back(estimate.planning.count > 0 ? table.noise().expected(estimate.planning)
                                                      : origin);
    }
  }
  log_shares_.resize(groups_);
  for (Label group = 0; group < groups_; ++group)
    log_shares_[group] = std::log(size_of(roster.members(group)) + 2);
  needed_.resize(groups_);
}

void Trials::list_asked(Index index) {
  asked_.resize(width_);
  std::size_t kept = 0;
  for (Index place = 0; place < width_; ++place) {
    asked_[kept] = place;  // written either way, to spare an unpredictable branch
    kept += draws_of(index)[place].count > 0 ? 1 : 0;
  }
  asked_.resize(kept);
}

Label Trials::weigh(Index index, const Likelihoods& likelihoods) {
  chances_ = log_shares_;
  for (const Index place : asked_) likelihoods.add(place, draws_of(index)[place], chances_.data());
  EValue* e_values = e_values_of(index);
  Label likeliest = 0;
  for (Label group = 1; group < groups_; ++group) {
    const bool likelier = e_values[likeliest].ruled_out || chances_[group] > chances_[likeliest];
    if (!e_values[group].ruled_out && likelier) likeliest = group;
  }
  const double most = chances_[likeliest];
  for (Label group = 0; group < groups_; ++group) {
    const double behind = chances_[group] - most;
    chances_[group] = e_values[group].ruled_out ? 0 : behind < -16 ? 1e-7 : std::exp(behind);
    e_values[group].chance = chances_[group];
  }
  return likeliest;
}

void Trials::review(GroupTable& table, Roster& roster, std::vector<Verdict>& verdicts,
                    Wanted& wanted, const Cells& cells, const Tuning& tuning) {
  prepare(table, roster);
  // The gap that a trial can use, and the one that it could if the rival's mean were known.
  const auto gaps = [&](Label own, Label rival, Index place) {
    const double mean = expected(own, place);
    return std::pair{
        std::sqrt(2 * charge(rival, place).drift(mean)),
        std::sqrt(2 * table.noise().divergence(mean, table.at(rival, place).planning))};
  };
  // A task whose pool is still too small is a last resort, and only if that pool can grow.
  Drifts drifts(table, [&](Label own, Label rival, Index place) {
    const double sure = table.gap(own, rival, place, 2);
    if (sure <= 0) return 0.0;
    const double gap = table.gap(own, rival, place);
    const auto [usable, ideal] = gaps(own, rival, place);
    if (usable >= (1 - kMostMargin) * ideal || !table.can_ask(rival, place, &roster, cells)) {
      return usable > 0.1 * ideal ? usable * 0.5 * (1 + sure / gap) : 0;
    }
    return 0.9 * (1 - kMostMargin) * ideal * sure / gap;
  });
  const Likelihoods likelihoods(table);
  const double first_threshold = table.error_budget().trial_threshold(1);
  std::vector<char> open(cells.all_open() ? 0 : width_);
  Index kept = 0;
  for (Index index = 0; index < size_of(experts_); ++index) {
    const Index expert = experts_[index];
    if (index + 2 < size_of(experts_)) {
      prefetch(draws_of(index + 2), width_);
      prefetch(e_values_of(index + 2), groups_);
      prefetch(&roster[experts_[index + 2]], 1);
      prefetch(&verdicts[experts_[index + 2]], 1);
      prefetch(stakes_of(index + 1, 0), width_ * groups_);
    }
    list_asked(index);
    Label own = weigh(index, likelihoods);
    const int trial = roster[expert].trials;
    const Index left =
        rule_out(index, own,
                 trial == 1 ? first_threshold : table.error_budget().trial_threshold(trial), table);
    if (left > 0 && e_values_of(index)[own].ruled_out) own = weigh(index, likelihoods);
    record(index, roster);
    verdicts[expert] = {roster[expert].draws.count > 0 ? own : kUndecided, kUndecided, left == 0,
                        0};
    if (left <= 1) {
      finish(index, left == 1 ? own : kUndecided, table, roster);
      continue;
    }
    for (Index place = 0; place < size_of(open); ++place)
      open[place] = static_cast<char>(cells.open(expert, table.column(place).task));
    const bool in_doubt = std::accumulate(chances_.begin(), chances_.end(), -1.0) > kDoubt;
    Drifts::Choice choice = in_doubt ? drifts.best_for(own, chances_, open) : Drifts::Choice{};
    if (choice.place == kNone || e_values_of(index)[choice.rival].ruled_out)
      choice = drifts.choose(own, needed_, open);
    if (choice.place == kNone) {
      verdicts[expert] = {own, choice.rival, false, width_};
      finish(index, kUndecided, table, roster);
      continue;
    }
    const Tally& drawn = draws_of(index)[choice.place];
    const auto [usable, ideal] = gaps(own, choice.rival, choice.place);
    const bool waits = usable < (1 - kMostMargin) * ideal &&
                       table.can_ask(choice.rival, choice.place, &roster, cells);
    if (drawn.count > table.at(own, choice.place).planning.count)
      wanted.beliefs.emplace(own, choice.place);
    for (Label rival = 0; rival < groups_; ++rival) {
      const double pool = table.at(rival, choice.place).side.inference.count;
      // A pool that is not much larger than a trial limits what that trial can ever show.
      const bool limiting =
          needed_[rival] > 0 && pool < drawn.count &&
          (rival == choice.rival ||
           drifts.at(own, rival, choice.place) > 0.5 * drifts.at(own, choice.rival, choice.place));
      if (e_values_of(index)[rival].ruled_out || !(limiting || (waits && rival == choice.rival)))
        continue;
      double& size = wanted.pools[static_cast<std::size_t>(rival) * width_ + choice.place];
      size = std::max({size, 1.5 * pool + 1, table.pilot(choice.place)});
    }
    const bool probes = cells.any_lost() && drawn.count == 0;
    next_[index] =
        waits    ? Next{}
        : probes ? Next{choice.place, 1, false}
                 : plan(index, own, choice, 0.5 * usable * usable, first_threshold, table, tuning);
    move(index, kept++);
  }
  resize(kept);
  if (!running()) table.end_wave(finished_, spoilt_);
}

Trials::Next Trials::plan(Index index, Label own, const Drifts::Choice& choice, double drift,
                          double threshold, const GroupTable& table, const Tuning& tuning) {
  const auto [place, rival] = choice;
  const double gap = table.gap(own, rival, place);
  // While the likeliest group is in doubt, a round goes only as far as it takes to doubt it more.
  double others = 0;
  for (Label group = 0; group < groups_; ++group) others += group == own ? 0 : chances_[group];
  const double trusted =
      draws_for(tuning.first_evidence + std::max(0.0, -std::log(others)), 0.5 * gap * gap);
  const double needed = needed_[rival];
  const double finishing = draws_for(
      std::max(0.3 * needed, needed - 0.7 * tuning.caution * std::sqrt(2 * needed)), drift);
  // The floor starts small and grows with the trial, which bounds a straggler's rounds.
  const double drawn = draws_of(index)[place].count;
  const double usual = draws_for(threshold, drift);
  const double least = tuning.straggler_growth * drawn * std::min(3.0, drawn / usual);
  return {place, std::max(std::min(trusted, finishing), least), true};
}

void Trials::propose(Batch& batch, const GroupTable& table) const {
  for (Index index = 0; index < size_of(experts_); ++index) {
    const Next& next = next_[index];
    if (next.place != kNone)
      batch.push_back(
          {experts_[index], table.column(next.place).task, whole_draws(next.draws + 0.5)});
  }
}

std::size_t Trials::requests() const {
  return std::count_if(next_.begin(), next_.end(),
                       [](const Next& next) { return next.place != kNone; });
}

void Trials::absorb(const Batch& batch, const Answers& answers, const GroupTable& table,
                    Roster& roster) {
  if (!running()) return;
  prepare(table, roster);
  std::size_t entry = batch.size() - requests();
  for (Index index = 0; index < size_of(experts_); ++index) {
    if (const Index later = index + 2; later < size_of(experts_) && next_[later].place != kNone) {
      prefetch(e_values_of(later), groups_);
      prefetch(stakes_of(later, next_[later].place), groups_);
      prefetch(draws_of(later) + next_[later].place, 1);
    }
    const Next next = std::exchange(next_[index], {});
    if (next.place == kNone) continue;
    const Answer& answer = answers[entry];
    if (next.bets && batch[entry].count > 0)
      bet(index, next.place, batch[entry].count, answer, table);
    draws_of(index)[next.place].add(answer);
    if (answer.lost && batch[entry].count > 0) spoilt_[next.place] = 1;
    ++entry;
  }
}

// An expert's evidence is its draws on the task that it was asked most.
void Trials::record(Index index, Roster& roster) {
  const Tally* draws = draws_of(index);
  const auto most = std::max_element(asked_.begin(), asked_.end(), [draws](Index one, Index other) {
    return draws[one].count < draws[other].count;
  });
  Record& record = roster[experts_[index]];
  record.attempt = asked_.empty() ? kNone : *most;
  record.draws = asked_.empty() ? Tally{} : draws[*most];
}

void Trials::finish(Index index, Label label, GroupTable& table, Roster& roster) {
  if (label != kUndecided) roster.label(experts_[index], label);
  for (Index place = 0; place < width_; ++place) {
    const Tally& draws = draws_of(index)[place];
    if (draws.count <= 0) continue;
    if (label == kUndecided) {
      spoilt_[place] = 1;
    } else {
      finished_[static_cast<std::size_t>(label) * width_ + place].add(draws);
      table.note_answer(label, place, experts_[index]);
    }
  }
}

void Trials::move(Index from, Index to) {
  if (from == to) return;
  experts_[to] = experts_[from];
  next_[to] = next_[from];
  std::copy_n(draws_of(from), width_, draws_of(to));
  std::copy_n(e_values_of(from), groups_, e_values_of(to));
  std::copy_n(stakes_of(from, 0), width_ * groups_, stakes_of(to, 0));
}

void Trials::persist(const Archive& archive, Index experts, const GroupTable& table) {
  archive.list("experts", experts_, below(experts));
  groups_ = table.groups();
  width_ = table.width();
  archive.require(
      !running() || (groups_ > 0 && width_ > 0 && size_of(experts_) <= most_experts(table)),
      "experts");
  resize(size_of(experts_));
  archive.field("next.place", next_, &Next::place, none_or_below(width_));
  archive.field("next.bets", next_, &Next::bets);
  archive.tallies(draws_);
  finished_.resize(running() ? static_cast<std::size_t>(groups_) * width_ : 0);
  spoilt_.resize(running() ? width_ : 0);
  archive.scope("finished").tallies(finished_);
  archive.fixed("spoilt", spoilt_, {0, 1});
  archive.field("gain", e_values_, &EValue::gain);
  archive.field("number", e_values_, &EValue::number, {1, kMostStarts});
  archive.field("chance", e_values_, &EValue::chance, {0, 1});
  archive.field("ruled_out", e_values_, &EValue::ruled_out);
  archive.fixed("stakes", stakes_, kFinite);
}

}  // namespace banditclust
