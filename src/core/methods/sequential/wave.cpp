#include "core/methods/sequential/wave.h"

#include <algorithm>

#include "core/methods/checks/misfits.h"

namespace banditclust {
namespace {

// Odds against the likeliest group, above which the next task is chosen to settle which it is.
constexpr double kDoubt = 0.1;
// An e-value this far below 1, in logarithms, is cheaper to begin again than to win back.
constexpr double kSunk = 6;
// An e-value this near its goal, in logarithms, is worked out exactly.
constexpr double kNear = 1.3;
// A round for less than this share of the experts can save few queries, and is hurried.
constexpr double kFew = 0.01;

using Standing = Roster::Standing;

}  // namespace

Index Wave::most_experts(const GroupTable& table) {
  constexpr double kMostNumbers = 2e6;
  return static_cast<Index>(
      std::max(100.0, kMostNumbers / (table.groups() + 2) / (table.width() + 2)));
}

void Wave::begin(const std::vector<Index>& experts, const GroupTable& table, Roster& roster,
                 bool dear) {
  dear_ = dear;
  std::vector<Trials::Trial> trials;
  trials.reserve(experts.size());
  for (const Index expert : experts) {
    if (trials.size() + 8 < experts.size()) __builtin_prefetch(&roster[experts[trials.size() + 8]]);
    trials.push_back(
        {expert, kNone, table.limits().trial_threshold(expert, ++roster[expert].trials)});
  }
  trials_.begin(std::move(trials), table.groups(), table.width(), table.noise().needs_squares());
}

void Wave::look_at(const GroupTable& table) {
  if (!view_ || view_->revision != table.revision()) view_.emplace(table);
  for (auto* scratch : {&log_shares_, &chances_, &needed_}) scratch->resize(table.groups());
}

void Wave::propose(Batch& batch, GroupTable& table, Roster& roster, Wanted& wanted,
                   const Cells& cells) {
  look_at(table);
  if (!view_->drifts || !cells.all_open()) view_->rank_columns(table, roster, cells);
  for (Label group = 0; group < table.groups(); ++group)
    log_shares_[group] = std::log(roster.labelled(group) + 2);
  const double share = static_cast<double>(trials_.active().size()) / roster.size();
  hurry_ = dear_ ? 0 : 1 / (1 + share / kFew);
  // Newcomers cost a small part of the run, and their user waits for them alone.
  if (trials_.expert(trials_.active().front()) >= first_newcomer_) hurry_ = std::max(hurry_, 0.4);
  open_.resize(cells.all_open() ? 0 : table.width());
  const Round round{batch, table, roster, wanted, cells};
  trials_.review([&](Index index) { return review(index, round); });
  if (!running()) table.end_wave(trials_.labelled_draws(), trials_.spoilt());
}

void Wave::absorb(const Batch& batch, const Answers& answers, const GroupTable& table) {
  if (!running()) return;
  look_at(table);
  trials_.absorb(batch, answers, view_->regions);
}

inline bool Wave::review(Index index, const Round& round) {
  const Index expert = trials_.expert(index);
  __builtin_prefetch(&round.roster[expert]);
  const Index left = rule_out(index, round.table.width());
  for (Index column = 0; column < size_of(open_); ++column)
    open_[column] = static_cast<char>(round.cells.open(expert, round.table.task(column)));
  if (left == 1 && expert >= first_newcomer_) return confirm(index, left_[0], round);
  if (left <= 1) {
    // A lenient trial rules out every group too often for that to mean much.
    const bool lenient = round.table.limits().is_lenient();
    const Standing labelled = lenient ? Standing::lenient : Standing::labelled;
    end(index, left_[0],
        left == 1 ? labelled
        : lenient ? Standing::waiting
                  : Standing::misfit,
        round);
    return false;
  }
  return (left == 2 && open_.empty() && plan_routinely(index, round)) || plan(index, left, round);
}

// Most draws are spent between two groups, on their best task, and need no weighing.
inline bool Wave::plan_routinely(Index index, const Round& round) {
  const int likelier = needed_[left_[1]] > needed_[left_[0]] ? 1 : 0;
  const Label own = left_[likelier];
  const Label rival = left_[1 - likelier];
  const Index column = view_->drifts->best_column(own, rival);
  if (column == kNone || needed_[rival] > trials_.threshold(index) + kSunk) return false;
  const Outlook& chief = view_->outlook(own, rival, column);
  const Outlook& back = view_->outlook(rival, own, column);
  const double draws = draws_to_finish(index, rival, column, chief) + 0.5;
  if (!(trials_.draws(index)[column].count + draws <
        std::min(chief.routine_draws, back.routine_draws)))
    return false;
  trials_.bet(index, rival, chief.bet);
  trials_.bet(index, own, back.bet);
  ask(index, column, whole_draws(draws), round);
  return true;
}

bool Wave::plan(Index index, Index left, const Round& round) {
  const Index expert = trials_.expert(index);
  const Tally* draws = trials_.draws(index);
  const Trials::EValue* e_values = trials_.e_values(index);
  const Label own = weigh(index, round.table.width());
  for (Label rival = 0; rival < size_of(needed_); ++rival) {
    if (rival == own || needed_[rival] < kSunk ||
        needed_[rival] < trials_.goal(index, rival, view_->regions) + kSunk)
      continue;
    trials_.start_afresh(index, rival);
    needed_[rival] = trials_.goal(index, rival, view_->regions);
  }
  Drifts& drifts = *view_->drifts;
  Drifts::Choice choice =
      doubt_ > kDoubt ? drifts.best_for(own, chances_, open_) : Drifts::Choice{};
  if (choice.column == kNone || e_values[choice.rival].ruled_out)
    choice = drifts.choose(own, needed_, open_);
  if (choice.column == kNone) {
    round.roster[expert].obstacle = choice.rival;
    const bool retries = choice.rival != kUndecided && round.roster[expert].trials < INT16_MAX;
    end(index, own, retries ? Standing::stranded : Standing::retired, round);
    return false;
  }
  const Outlook& chief = view_->outlook(own, choice.rival, choice.column);
  double wish = chief.waits ? 0 : draws_to_finish(index, choice.rival, choice.column, chief);
  if (left > 2) {
    // While the likeliest group is in doubt, a round goes only as far as it takes to doubt it more.
    const double evidence = tuning_.first_evidence + 6 * hurry_ + std::max(0.0, -std::log(doubt_));
    wish = std::min(
        wish, std::max(draws_for(evidence, chief.separation), 0.3 * draws[choice.column].count));
  }
  // Past so many draws, the rival's sample must grow before they can be bet on.
  const double room =
      (chief.most_bets - std::abs(trials_.bets(index, choice.rival, choice.column))) /
      std::abs(chief.bet);
  const bool held_back = chief.waits || room < 0.25 * std::min(wish, 1 / chief.share_of_trial);
  note_wants(index, own, choice, held_back, round);
  if (held_back) return true;
  // Where cells go missing, one draw without a bet finds out whether this one is there.
  const bool probes = round.cells.any_lost() && draws[choice.column].count == 0;
  const Count count = probes ? 1 : whole_draws(std::min(wish, room) + 0.5);
  if (!probes) bet(index, own, choice.column, static_cast<double>(count), round.table);
  ask(index, choice.column, count, round);
  return true;
}

Label Wave::weigh(Index index, Index width) {
  const Index groups = size_of(chances_);
  for (Label group = 0; group < groups; ++group) chances_[group] = log_shares_[group];
  const Tally* draws = trials_.draws(index);
  for (Index column = 0; column < width; ++column) {
    if (draws[column].count > 0) view_->likelihoods.add(column, draws[column], chances_.data());
  }
  const Trials::EValue* e_values = trials_.e_values(index);
  Label likeliest = 0;
  for (Label group = 1; group < groups; ++group) {
    const bool likelier = e_values[likeliest].ruled_out || chances_[group] > chances_[likeliest];
    if (!e_values[group].ruled_out && likelier) likeliest = group;
  }
  const double most = chances_[likeliest];
  doubt_ = 0;
  for (Label group = 0; group < groups; ++group) {
    if (group == likeliest) continue;
    const double behind = chances_[group] - most;
    chances_[group] = e_values[group].ruled_out ? 0 : behind < -16 ? 1e-7 : std::exp(behind);
    doubt_ += chances_[group];
  }
  chances_[likeliest] = 1;
  return likeliest;
}

inline Index Wave::rule_out(Index index, Index width) {
  const Index groups = size_of(needed_);
  const Trials::EValue* e_values = trials_.e_values(index);
  const Tally* draws = trials_.draws(index);
  Index left = 0;
  for (Label group = 0; group < groups; ++group) {
    needed_[group] = 0;
    if (e_values[group].ruled_out) continue;
    double needed = trials_.goal(index, group, view_->regions) - e_values[group].gain;
    for (Index column = 0; column < width; ++column) {
      if (draws[column].count == 0) continue;
      needed += view_->bets[view_->cell(group, column)].penalty(
          trials_.bets(index, group, column), trials_.squares(index, group, column));
    }
    if (!(needed >= kNear)) {
      needed = trials_.try_to_rule_out(index, group, view_->regions);
      if (e_values[group].ruled_out) continue;
      if (std::isnan(needed)) needed = HUGE_VAL;
    }
    needed_[group] = needed;
    left_[std::min(left++, 2)] = group;
  }
  return left;
}

// A newcomer was not there when the groups were sought, so it may well be in none.
bool Wave::confirm(Index index, Label own, const Round& round) {
  std::vector<FitOnTask> fits;
  for (Index column = 0; column < round.table.width(); ++column) {
    const Bets& bets = view_->bets[view_->cell(own, column)];
    FitOnTask fit{trials_.draws(index)[column].count, misfit(trials_.draws(index)[column], bets), 0,
                  open_.empty() || open_[column] != 0};
    for (Label other = 0; other < round.table.groups(); ++other)
      fit.drift = std::max(fit.drift, view_->outlook(other, own, column).drift);
    fits.push_back(fit);
  }
  const SecondLook look = second_look(fits, trials_.threshold(index), round.table.groups());
  if (look.column != kNone) {
    ask(index, look.column, look.draws, round);
    return true;
  }
  end(index, own, look.fits ? Standing::labelled : Standing::misfit, round);
  return false;
}

void Wave::note_wants(Index index, Label own, Drifts::Choice choice, bool held_back,
                      const Round& round) {
  const auto [column, chief] = choice;
  const Drifts& drifts = *view_->drifts;
  const double drawn = trials_.draws(index)[column].count;
  if (drawn > round.table.seen(own, column).count) round.wanted.planning.emplace(own, column);
  for (Label rival = 0; rival < size_of(needed_); ++rival) {
    const double sample = view_->draws[view_->cell(rival, column)];
    // A sample that is not much larger than a trial limits what that trial can ever show.
    const bool limiting = sample < drawn && needed_[rival] > 0 &&
                          drifts.at(own, rival, column) > 0.5 * drifts.at(own, chief, column);
    if (!limiting && !(rival == chief && held_back)) continue;
    double& size =
        round.wanted.inference[static_cast<std::size_t>(rival) * round.table.width() + column];
    size = std::max({size, 1.5 * sample + 1, round.table.pilot(column)});
  }
}

inline double Wave::draws_to_finish(Index index, Label rival, Index column,
                                    const Outlook& outlook) const {
  const double needed = std::max(0.0, needed_[rival]);
  const double caution = tuning_.caution - 1.5 * hurry_ * (1 - tuning_.haste);
  const double evidence = std::max(0.45 * needed, needed - caution * std::sqrt(2 * needed));
  // The floor starts small and grows with the trial, which bounds a straggler's rounds.
  const double drawn = trials_.draws(index)[column].count;
  const double least =
      tuning_.straggler_growth * drawn * std::min(3.0, drawn * outlook.share_of_trial);
  return std::max(draws_for(evidence, outlook.drift), least);
}

// Against each group, the bet is on the mean that the expert is expected to have if it is not in
// that group.
void Wave::bet(Index index, Label own, Index column, double draws, const GroupTable& table) {
  const Index groups = size_of(chances_);
  const double* expected = &view_->expected[view_->cell(0, column)];
  // Means are taken from the likeliest group's, or the others would be lost in rounding.
  double pull = 0;
  for (Label group = 0; group < groups; ++group)
    pull += chances_[group] * (expected[group] - expected[own]);
  // The expert's own draws come to outweigh the table, so that a trial ends even if that is wrong.
  const Tally& drawn = trials_.draws(index)[column];
  const double own_share = drawn.count / (drawn.count + 4 * table.pilot(column));
  const double own_mean = table.noise().expected(drawn);
  for (Label group = 0; group < groups; ++group) {
    // A group that is all but certain is not bet against, or it could never be ruled out later.
    if (trials_.e_values(index)[group].ruled_out || (group == own && doubt_ < 0.05)) continue;
    const double others = group == own ? doubt_ : 1 + doubt_ - chances_[group];
    const double guess =
        expected[own] + (pull - chances_[group] * (expected[group] - expected[own])) / others;
    const double mean = guess + own_share * (own_mean - guess);
    const Bets& bets = view_->bets[view_->cell(group, column)];
    const double wish = bets.size(mean);
    if (wish == 0) continue;
    const double so_far = trials_.bets(index, group, column);
    const double room = bets.most(mean) - (wish > 0 ? so_far : -so_far);
    const bool fits = room >= draws * std::abs(wish) || bets.pays_anyway(mean);
    const double size = fits ? wish : std::copysign(std::max(0.0, room / draws), wish);
    if (std::isfinite(size)) trials_.bet(index, group, size);
  }
}

inline void Wave::ask(Index index, Index column, Count draws, const Round& round) {
  trials_.ask(index, column);
  Request& request = round.batch.emplace_back();
  request.expert = trials_.expert(index);
  request.task = round.table.task(column);
  request.count = draws;
}

void Wave::end(Index index, Label guess, Standing standing, const Round& round) {
  const Index expert = trials_.expert(index);
  const Label label = trials_.end(index, !Roster::has_label(standing));
  const Roster::Record found = record(index, round.table);
  Roster::Record& kept = round.roster[expert];
  kept.draws = found.draws;
  kept.mean = found.mean;
  kept.task = found.task;
  kept.guess = Roster::has_label(standing)    ? label
               : standing == Standing::misfit ? kUndecided
                                              : guess;
  round.roster.settle(expert, standing);
  if (standing != Standing::labelled || label == kUndecided) return;
  for (Index column = 0; column < round.table.width(); ++column) {
    if (trials_.draws(index)[column].count > 0) round.table.note_answer(label, column, expert);
  }
}

// An expert's evidence is its draws on the task that it was asked most.
Roster::Record Wave::record(Index index, const GroupTable& table) const {
  const Tally* draws = trials_.draws(index);
  const Tally* most = std::max_element(
      draws, draws + table.width(),
      [](const Tally& one, const Tally& other) { return one.count < other.count; });
  return {most->count, most->mean,
          most->count > 0 ? table.task(static_cast<Index>(most - draws)) : kNone};
}

std::vector<std::pair<Index, Roster::Record>> Wave::records(const GroupTable& table) const {
  std::vector<std::pair<Index, Roster::Record>> records;
  if (!running()) return records;
  const Likelihoods likelihoods(table);
  std::vector<double> fits;
  for (const Index index : trials_.active()) {
    fits.assign(table.groups(), 0);
    for (Index column = 0; column < table.width(); ++column)
      likelihoods.add(column, trials_.draws(index)[column], fits.data());
    records.emplace_back(trials_.expert(index), record(index, table)).second.guess =
        static_cast<Label>(std::max_element(fits.begin(), fits.end()) - fits.begin());
  }
  return records;
}

void Wave::persist(const Archive& archive, Index experts, const GroupTable& table) {
  archive.value("dear", dear_);
  trials_.persist(archive, experts, table.groups(), table.width());
}

}  // namespace banditclust
