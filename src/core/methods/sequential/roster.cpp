#include "core/methods/sequential/roster.h"

#include <algorithm>

#include "core/random/random_order.h"

namespace banditclust {

std::vector<Index> evenly_spaced(const std::vector<Index>& experts, std::size_t size,
                                 Stream& random) {
  std::vector<Index> chosen(size);
  const auto offset = random.below(experts.size());
  for (std::size_t place = 0; place < size; ++place)
    chosen[place] = experts[(place * experts.size() + offset) / size];
  return chosen;
}

std::array<double, 2> Roster::shares() const {
  const auto first = static_cast<double>(members_[0].size());
  const auto second = static_cast<double>(members_[1].size());
  return {first / (first + second), second / (first + second)};
}

Index Roster::first_open(Label side, Index task, const Cells& cells) const {
  if (cells.all_open()) return members_[side].front();
  const bool by_member = size_of(members_[side]) <= cells.listed_on(task);
  const Index size = by_member ? size_of(members_[side]) : cells.listed_on(task);
  for (Index place = 0; place < size; ++place) {
    const Index expert = by_member ? members_[side][place] : cells.listed_expert(task, place);
    if (records_[expert].label == side && cells.open(expert, task)) return expert;
  }
  return kNone;
}

Index Roster::member_to_ask(Label side, Index task, const Context& context) const {
  constexpr int kTries = 8;
  const std::vector<Index>& members = members_[side];
  for (int tried = 0; tried < kTries && members.size() > 1 && !context.cells.any_lost(); ++tried) {
    const Index expert = members[context.random.below(members.size())];
    if (context.cells.open(expert, task)) return expert;
  }
  return first_open(side, task, context.cells);
}

bool Roster::ask_members(Batch& batch, Label side, Index task, Count draws,
                         const Context& context) const {
  constexpr Count kLeastPiece = 4;
  constexpr Count kMostPieces = 64;
  const Count pieces = std::clamp<Count>(draws / kLeastPiece, 1,
                                         std::min<Count>(kMostPieces, size_of(members_[side])));
  for (Count piece = 0; piece < pieces; ++piece) {
    const Index expert = member_to_ask(side, task, context);
    if (expert == kNone) return false;
    batch.push_back({expert, task, (draws + piece) / pieces});
  }
  return true;
}

void Roster::begin_trial(Index expert, Index certificate) {
  present_when_listed_ = kNone;
  Record& record = records_[expert];
  record.draws = {};
  record.attempt = certificate;
  ++record.trials;
}

const std::vector<Index>& Roster::waiting(const Cells& cells) {
  if (present_when_listed_ == cells.experts_present()) return waiting_;
  present_when_listed_ = cells.experts_present();
  const auto done = [&](Index expert) {
    const Record& record = records_[expert];
    return record.label != kUndecided || record.silences >= kMostSilences ||
           record.trials == INT16_MAX || cells.dropped(expert);
  };
  waiting_.erase(std::remove_if(waiting_.begin(), waiting_.end(), done), waiting_.end());
  return waiting_;
}

bool Roster::serves(Index task, const std::vector<Index>& waiting, const Cells& cells) const {
  if (size_of(waiting) <= cells.listed_on(task)) {
    return std::any_of(waiting.begin(), waiting.end(),
                       [&](Index expert) { return cells.open(expert, task); });
  }
  for (Index place = 0; place < cells.listed_on(task); ++place) {
    const Index expert = cells.listed_expert(task, place);
    if (std::binary_search(waiting.begin(), waiting.end(), expert) && cells.open(expert, task)) {
      return true;
    }
  }
  return false;
}

void Roster::propose_availability_check(Batch& batch, const std::vector<Index>& stranded,
                                        const Context& context) {
  if (context.cells.recorded()) return;
  const Index tasks = context.cells.tasks();
  for (const Index expert : stranded) {
    const std::int8_t silences = records_[expert].silences;
    if (silences == kHeard) continue;
    int calls = std::min(silences + 1, kMostSilences - silences);
    RandomOrder order;
    for (order.begin(tasks, context.random); calls > 0 && !order.done(tasks);) {
      const Index task = order.next(tasks);
      if (!context.cells.open(expert, task)) continue;
      batch.push_back({expert, task, 1});
      --calls;
    }
  }
}

void Roster::absorb_availability_check(const Batch& batch, const Answers& answers) {
  present_when_listed_ = kNone;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    std::int8_t& silences = records_[batch[entry].expert].silences;
    if (answers[entry].count > 0) silences = kHeard;
    const bool silent = answers[entry].lost || batch[entry].count > 0;
    if (silent && silences != kHeard && silences < kMostSilences) ++silences;
  }
}

void Roster::persist(const Archive& archive, Index certificates, Index labels) {
  archive.field("label", records_, &Record::label, none_or_below(labels));
  archive.tallies(records_, &Record::draws);
  archive.field("attempt", records_, &Record::attempt, none_or_below(certificates));
  archive.field("trials", records_, &Record::trials, kCounts);
  archive.field("silences", records_, &Record::silences, {kHeard, kMostSilences});
  members_.resize(labels);
  for (Label side = 0; side < labels; ++side) {
    const std::string name = side == 0 ? "first" : side == 1 ? "second" : std::to_string(side + 1);
    archive.list(name, members_[side], below(size_of(records_)));
    archive.require(members_[side].empty() == (certificates == 0), name);
    for (const Index expert : members_[side]) archive.require(records_[expert].label == side, name);
  }
}

}  // namespace banditclust
