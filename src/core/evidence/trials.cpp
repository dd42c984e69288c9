#include "core/evidence/trials.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace banditclust {

void Trials::begin(std::vector<Trial> trials, Index groups, Index width, bool with_squares) {
  resize(0);
  with_squares_ = with_squares;
  groups_ = groups;
  width_ = width;
  trials_ = std::move(trials);
  resize(size_of(trials_));
}

void Trials::resize(Index size) {
  active_.resize(size);
  std::iota(active_.begin(), active_.end(), 0);
  trials_.resize(size);
  e_values_.resize(cell(size, groups_));
  draws_.resize(cell(size, width_));
  bets_.resize(cell(size, width_) * groups_);
  squares_.resize(with_squares_ ? bets_.size() : 0);
  labelled_.resize(running() ? cell(groups_, width_) : 0);
  spoilt_.resize(running() ? width_ : 0);
}

void Trials::add(const Trial& trial) {
  active_.push_back(size_of(trials_));
  trials_.push_back(trial);
  e_values_.resize(cell(size_of(trials_), groups_));
}

void Trials::bet_against(Index index, Label group, const Score& score, const Bet& bet,
                         const std::vector<Draws>& by_task, const Noise& noise) {
  if (!score.concerns(group) || bet.edge != score.face(group) ||
      score.depth(group, bet.expected) > 0)
    throw BadState("bet");
  EValue& e_value = e_values_[cell(index, groups_, group)];
  e_value.gain += score.evidence(bet, by_task, noise);
  const double fresh = threshold(index) + ErrorBudget::repeat_threshold(e_value.start + 1);
  if (lacking(index, group) > fresh) start_afresh(index, group);
  if (lacking(index, group) <= 0 && e_value.start < kMostStarts) e_value.ruled_out = true;
}

double Trials::try_to_rule_out(Index index, Label group, const Regions& regions) {
  EValue& e_value = e_values_[cell(index, groups_, group)];
  double lacking = goal(index, group, regions) - e_value.gain;
  for (Index column = 0; column < width_; ++column) {
    const double sum = bets(index, group, column);
    const double squared = squares(index, group, column);
    if (sum != 0 || squared > 0) lacking += regions.at(group, column).penalty(sum, squared);
  }
  if (lacking <= 0 && e_value.start < kMostStarts) e_value.ruled_out = true;
  return lacking;
}

void Trials::start_afresh(Index index, Label group) {
  EValue& e_value = e_values_[cell(index, groups_, group)];
  e_value.gain = 0;
  e_value.start = std::min(e_value.start + 1, kMostStarts);
  for (Index column = 0; column < width_; ++column) {
    bets_[bet_cell(index, group, column)] = 0;
    if (with_squares_) squares_[bet_cell(index, group, column)] = 0;
  }
}

Label Trials::end(Index index, bool withheld) {
  Index left = 0;
  Label label = kUndecided;
  for (Label group = 0; group < groups_; ++group) {
    const bool open = !e_values(index)[group].ruled_out;
    left += open ? 1 : 0;
    label = open ? group : label;
  }
  if (left != 1 || withheld) label = kUndecided;
  for (Index column = 0; column < width_; ++column) {
    if (draws(index)[column].count <= 0) continue;
    if (label == kUndecided) {
      spoilt_[column] = 1;
    } else {
      labelled_[cell(label, width_, column)].add(draws(index)[column]);
    }
  }
  return label;
}

std::size_t Trials::requests() const {
  return std::count_if(active_.begin(), active_.end(),
                       [this](Index index) { return trials_[index].asked != kNone; });
}

void Trials::absorb(const Batch& batch, const Answers& answers, const Regions& regions) {
  std::size_t entry = 0;
  for (const Index index : active_) {
    const Index column = std::exchange(trials_[index].asked, kNone);
    if (column == kNone) continue;
    const Answer& answer = answers[entry];
    const bool lost = answer.lost && batch[entry].count > 0;
    const auto count = static_cast<double>(answer.count);
    ++entry;
    for (Label group = 0; group < groups_; ++group) {
      EValue& e_value = e_values_[cell(index, groups_, group)];
      const double bet = std::exchange(e_value.bet, 0);
      if (bet == 0) continue;
      if (lost) {
        // It may have been lost for its value, so the e-value cannot go on without it.
        start_afresh(index, group);
      } else if (count > 0) {
        e_value.gain += count * regions.at(group, column).gain(bet, answer.mean);
        bets_[bet_cell(index, group, column)] += count * bet;
        if (with_squares_) squares_[bet_cell(index, group, column)] += count * bet * bet;
      }
    }
    draws_[cell(index, width_, column)].add(answer);
    if (lost) spoilt_[column] = 1;
  }
}

void Trials::persist(const Archive& archive, Index experts, Index groups, Index width) {
  // Only the active trials are stored.
  for (Index to = 0; to < size_of(active_); ++to) {
    const Index from = active_[to];
    if (from == to) continue;
    trials_[to] = trials_[from];
    std::copy_n(e_values(from), groups_, &e_values_[cell(to, groups_)]);
    std::copy_n(draws(from), width_, draws_.data() + cell(to, width_));
    for (auto* sums : {&bets_, &squares_}) {
      if (!sums->empty())
        std::copy_n(&(*sums)[bet_cell(from, 0, 0)], width_ * groups_, &(*sums)[bet_cell(to, 0, 0)]);
    }
  }
  groups_ = groups;
  width_ = width;
  with_squares_ = archive.has_squares();
  trials_.resize(active_.size());
  archive.length("expert", trials_);
  archive.require(trials_.empty() || groups > 1, "expert");
  // Lengths are checked before so much memory is taken.
  archive.length("bets", bets_);
  archive.require(!archive.reading() || bets_.size() == trials_.size() * width * groups, "bets");
  resize(size_of(trials_));
  archive.field("expert", trials_, &Trial::expert, below(experts));
  archive.field("asked", trials_, &Trial::asked, none_or_below(width));
  archive.field("threshold", trials_, &Trial::threshold, kPositive);
  archive.field("gain", e_values_, &EValue::gain);
  archive.field("bet", e_values_, &EValue::bet, kFinite);
  archive.field("start", e_values_, &EValue::start, {1, kMostStarts});
  archive.field("ruled_out", e_values_, &EValue::ruled_out);
  archive.fixed("bets", bets_, kFinite);
  archive.fixed("squared_bets", squares_, {0});
  archive.tallies(draws_);
  archive.scope("labelled").tallies(labelled_);
  archive.fixed("spoilt", spoilt_, {0, 1});
}

}  // namespace banditclust
