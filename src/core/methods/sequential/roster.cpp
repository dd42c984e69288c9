#include "core/methods/sequential/roster.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random/random_order.h"

namespace banditclust {

Roster::Roster(const Problem& problem)
    : records_(problem.experts), standings_(problem.experts), enrolled_(problem.first_newcomer()) {
  if (!problem.known || !problem.known->has_all_groups) return;
  const Knowledge& known = *problem.known;
  for (Index expert = 0; expert < size_of(known.experts); ++expert) {
    const auto& [label, guess, task, draws, mean, threshold] = known.experts[expert];
    records_[expert] = {draws, mean, task, label == kUndecided ? guess : label};
  }
  for (const Index expert : known.representatives) settle(expert, Standing::labelled);
  for (Index expert = 0; expert < size_of(known.experts); ++expert) {
    if (standings_[expert] == Standing::labelled) continue;
    if (known.experts[expert].label != kUndecided) {
      settle(expert, problem.mistakes > 0 ? Standing::lenient : Standing::labelled);
    } else if (std::isinf(known.experts[expert].threshold)) {
      settle(expert, Standing::retired);
    }
  }
}

void Roster::settle(Index expert, Standing standing) {
  present_when_listed_ = kNone;
  standings_[expert] = standing;
  if (!has_label(standing)) return;
  const Label label = records_[expert].guess;
  if (label >= size_of(members_)) members_.resize(label + 1);
  lenient_.resize(members_.size());
  if (standing == Standing::labelled) members_[label].push_back(expert);
  if (standing == Standing::lenient) ++lenient_[label];
}

Index Roster::members() const {
  Index all = 0;
  for (const auto& members : members_) all += size_of(members);
  return all;
}

Index Roster::labelled() const {
  return std::accumulate(lenient_.begin(), lenient_.end(), members());
}

Index Roster::first_open(Label label, Index task, const Cells& cells) const {
  if (cells.all_open()) return members_[label].front();
  const bool by_member = size_of(members_[label]) <= cells.listed_on(task);
  const Index size = by_member ? size_of(members_[label]) : cells.listed_on(task);
  for (Index place = 0; place < size; ++place) {
    const Index expert = by_member ? members_[label][place] : cells.listed_expert(task, place);
    if (is_member(expert, label) && cells.open(expert, task)) return expert;
  }
  return kNone;
}

Index Roster::member_to_ask(Label label, Index task, const Context& context) const {
  constexpr int kTries = 8;
  const std::vector<Index>& members = members_[label];
  for (int tried = 0; tried < kTries && members.size() > 1 && !context.cells.any_lost(); ++tried) {
    const Index expert = members[context.random.below(members.size())];
    if (context.cells.open(expert, task)) return expert;
  }
  return first_open(label, task, context.cells);
}

void Roster::ask_members(Batch& batch, Label label, Index task, Count draws,
                         const Context& context) const {
  constexpr Count kLeastPiece = 4;
  constexpr Count kMostPieces = 64;
  const Count pieces = std::clamp<Count>(draws / kLeastPiece, 1,
                                         std::min<Count>(kMostPieces, size_of(members_[label])));
  for (Count piece = 0; piece < pieces; ++piece) {
    const Index expert = member_to_ask(label, task, context);
    if (expert == kNone) return;
    batch.push_back({expert, task, (draws + piece) / pieces});
  }
}

void Roster::enrol_newcomers() {
  std::replace_if(
      standings_.begin(), standings_.begin() + enrolled_,
      [](Standing standing) { return standing <= Standing::stranded; }, Standing::retired);
  enrolled_ = size();
  present_when_listed_ = kNone;
}

const std::vector<Index>& Roster::waiting(const Cells& cells) {
  if (present_when_listed_ == cells.experts_present()) return waiting_;
  present_when_listed_ = cells.experts_present();
  waiting_.resize(enrolled_);
  std::size_t kept = 0;
  for (Index expert = 0; expert < enrolled_; ++expert) {
    waiting_[kept] = expert;  // written either way, to spare an unpredictable branch
    kept += standings_[expert] == Standing::waiting ? 1 : 0;
  }
  waiting_.resize(kept);
  if (cells.all_open()) return waiting_;
  const auto gone = [&cells](Index expert) { return cells.dropped(expert); };
  erase_where(waiting_, gone);
  return waiting_;
}

std::vector<Index> Roster::stranded(const Cells& cells) const {
  std::vector<Index> stranded;
  for (Index expert = 0; expert < enrolled_; ++expert) {
    if (standings_[expert] == Standing::stranded && !cells.dropped(expert))
      stranded.push_back(expert);
  }
  return stranded;
}

void Roster::offer(Index task, const Cells& cells) {
  for (const Index expert : stranded(cells)) {
    if (cells.open(expert, task)) settle(expert, Standing::waiting);
  }
}

bool Roster::recall(Index expert) {
  const Standing standing = standings_[expert];
  if ((standing != Standing::stranded && standing != Standing::retired) ||
      records_[expert].trials == INT16_MAX)
    return false;
  records_[expert].silences = 0;
  settle(expert, Standing::waiting);
  return true;
}

void Roster::propose_availability_check(Batch& batch, const std::vector<Index>& stranded,
                                        const Context& context) const {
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
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    std::int8_t& silences = records_[batch[entry].expert].silences;
    if (answers[entry].count > 0) silences = kHeard;
    const bool silent = answers[entry].lost || batch[entry].count > 0;
    if (silent && silences != kHeard && silences < kMostSilences) ++silences;
  }
  for (const Request& request : batch) {
    if (records_[request.expert].silences == kMostSilences)
      settle(request.expert, Standing::retired);
  }
}

void Roster::persist(const Archive& archive, Index groups, Index tasks) {
  const Span<Record> records = archive.by_expert(records_);
  archive.fixed("standing", archive.by_expert(standings_),
                {0, static_cast<int>(Standing::lenient)});
  archive.field("draws", records, &Record::draws, kCounts);
  archive.field("mean", records, &Record::mean);
  archive.field("task", records, &Record::task, none_or_below(tasks));
  archive.field("guess", records, &Record::guess, none_or_below(groups));
  archive.field("obstacle", records, &Record::obstacle, none_or_below(groups));
  archive.field("trials", records, &Record::trials, kCounts);
  archive.field("silences", records, &Record::silences, {kHeard, INT8_MAX});
  for (Record& record : records_) record.silences = std::min(record.silences, kMostSilences);
  archive.value("enrolled", enrolled_, {1, static_cast<double>(size())});
  members_.resize(groups);
  for (Label group = 0; group < groups; ++group) {
    const std::string name = "members." + std::to_string(group);
    archive.list(name, members_[group], below(size()));
    const auto belongs = [&](Index expert) { return is_member(expert, group); };
    archive.require(!members_[group].empty() &&
                        std::all_of(members_[group].begin(), members_[group].end(), belongs),
                    name);
  }
  lenient_.assign(groups, 0);
  for (Index expert = 0; expert < size(); ++expert) {
    const Record& record = records_[expert];
    if (standings_[expert] == Standing::lenient) {
      archive.require(record.guess != kUndecided, "guess");
      ++lenient_[record.guess];
    }
    const bool has_pair = record.guess != kUndecided && record.obstacle != kUndecided;
    archive.require(standings_[expert] != Standing::stranded || has_pair, "obstacle");
  }
}

}  // namespace banditclust
