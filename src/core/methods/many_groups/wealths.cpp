// The part of the trials that the proof concerns: bets, and ruling groups out.
#include <algorithm>

#include "core/methods/many_groups/trials.h"

namespace banditclust {
namespace {

// A wealth this far below 1, in logarithms, is cheaper to begin again than to win back.
constexpr double kSunk = 6;
// A wealth this near its goal, in logarithms, is worked out exactly.
constexpr double kNear = 1.3;

}  // namespace

// Against each group, the bet is on the mean that the expert is expected to have if it is not in
// that group. The answer enters only the gain.
void Trials::bet(Index index, Index place, Count asked, const Answer& answer,
                 const GroupTable& table) {
  Label likeliest = 0;
  chances_.resize(groups_);
  for (Label group = 0; group < groups_; ++group) {
    chances_[group] = e_values_of(index)[group].chance;
    if (chances_[group] > chances_[likeliest]) likeliest = group;
  }
  const double origin = table.column(place).origin;
  // The likeliest group is summed apart, or the others would be lost in rounding.
  double others = 0;
  double others_sum = 0;
  const auto belief = [&](Label group) { return expected(group, place) - origin; };
  for (Label group = 0; group < groups_; ++group) {
    if (group == likeliest) continue;
    others += chances_[group];
    others_sum += chances_[group] * belief(group);
  }
  // The expert's own draws come to outweigh the beliefs, so that a trial ends even if they are
  // wrong.
  const Tally& drawn = draws_of(index)[place];
  const double own_share = drawn.count / (drawn.count + 4 * table.pilot(place));
  const double own_mean = table.noise().expected(drawn) - origin;
  const double each = 1 / static_cast<double>(asked);
  const auto count = static_cast<double>(answer.count);
  for (Label group = 0; group < groups_; ++group) {
    EValue& e_value = e_values_of(index)[group];
    if (e_value.ruled_out) continue;
    // A group that is all but certain is not bet against, or it could never be ruled out later.
    if (group == likeliest && others < 0.05) continue;
    const double believed =
        group == likeliest ? others_sum / others
                           : (belief(likeliest) + others_sum - chances_[group] * belief(group)) /
                                 (1 + others - chances_[group]);
    const double mean = origin + believed + own_share * (own_mean - believed);
    const Charge& rival = charge(group, place);
    if (rival.beyond(mean) == 0) continue;
    const double wish = rival.stake_for(mean);
    double& stake = stakes_of(index, place)[group];
    const double room = rival.most_stake(mean) - (wish > 0 ? stake : -stake);
    const double bet = std::copysign(std::clamp(room * each, 0.0, std::abs(wish)), wish);
    if (bet == 0 || !std::isfinite(bet)) continue;
    if (answer.lost) {
      start_afresh(index, group);
    } else if (count > 0) {
      e_value.gain += count * rival.gain(bet, answer.mean);
      stake += count * bet;
    }
  }
}

Index Trials::rule_out(Index index, Label likeliest, double threshold, const GroupTable& table) {
  EValue* e_values = e_values_of(index);
  // The charges are first taken from the edges, which is quick and enough for planning.
  std::fill(needed_.begin(), needed_.end(), 0);
  for (const Index place : asked_) {
    const double* stakes = stakes_of(index, place);
    for (Label group = 0; group < groups_; ++group)
      needed_[group] += charge(group, place).guess(stakes[group]);
  }
  static const double first_start = ErrorBudget::start_threshold(1);
  Index left = 0;
  for (Label group = 0; group < groups_; ++group) {
    EValue& e_value = e_values[group];
    if (e_value.ruled_out) {
      needed_[group] = 0;
      continue;
    }
    double evidence = e_value.gain - needed_[group];
    // Only the true charges may rule a group out.
    const bool near = evidence > threshold + table.fee(group) - kNear;
    if (near) {
      evidence = e_value.gain;
      for (const Index place : asked_) {
        const double stake = stakes_of(index, place)[group];
        if (stake != 0) evidence -= charge(group, place)(stake);
      }
    }
    if (group != likeliest && !(evidence > -kSunk)) {
      start_afresh(index, group);
      evidence = 0;
    }
    const double start =
        e_value.number == 1 ? first_start : ErrorBudget::start_threshold(e_value.number);
    needed_[group] = threshold + start + table.fee(group) - evidence;
    e_value.ruled_out = near && needed_[group] <= 0 && e_value.number < kMostStarts;
    left += e_value.ruled_out ? 0 : 1;
  }
  return left;
}

void Trials::start_afresh(Index index, Label group) {
  EValue& e_value = e_values_of(index)[group];
  e_value.gain = 0;
  e_value.number = std::min(e_value.number + 1, kMostStarts);
  for (Index place = 0; place < width_; ++place) stakes_of(index, place)[group] = 0;
}

}  // namespace banditclust
