#include "core/failures.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>

namespace banditclust {
namespace {

// A cell is given up, and a silent expert no longer called, after so many rounds in a row.
constexpr int kMostFailures = 8;
// One missed round may be a late sheet, and a few failed queries may be bad luck.
constexpr double kSilentRounds = 2;
constexpr double kSilentQueries = 8;
// With no control to ask, failing cells are taken for dead ones, and not for a service that is
// down, only if the run has made so many other queries for each.
constexpr Count kQueriesPerDeadCell = 5;

}  // namespace

// A method with few rounds needs half of them to do without the cell.
Failures::Failures(double rounds)
    : patience_(static_cast<int>(std::clamp<double>(rounds / 2, kSuspect + 1, kMostFailures))) {}

int Failures::of(Index expert, Index task) const {
  const auto found = cells_.find({expert, task});
  return found == cells_.end() ? 0 : found->second;
}

double Failures::most_by_luck(int times) const {
  // Few counts come to so many times their mean.
  constexpr double kGenerosity = 3;
  return kGenerosity * std::pow(share(), times);
}

bool Failures::is_silent(Index expert) const {
  const auto found = silences_.find(expert);
  return found != silences_.end() && found->second.rounds >= kSilentRounds &&
         found->second.queries >= kSilentQueries;
}

std::vector<Index> Failures::missed_experts() const {
  std::vector<Index> missed;
  for (const auto& [expert, silence] : silences_) {
    if (is_silent(expert) && silence.rounds < kMostFailures) missed.push_back(expert);
  }
  return missed;
}

void Failures::count(const Batch& asked, Answers& answers, std::size_t own, Count queries) {
  // A batch may name a cell many times, and one answer speaks for all.
  std::set<Cell> failed;
  const auto cell = [&asked](std::size_t entry) {
    return Cell{asked[entry].expert, asked[entry].task};
  };
  for (std::size_t entry = 0; entry < own; ++entry) {
    if (asked[entry].count > 0 && answers[entry].count == 0) failed.insert(cell(entry));
  }
  for (std::size_t entry = 0; entry < asked.size(); ++entry) {
    if (answers[entry].count == 0) continue;
    failed.erase(cell(entry));
    cells_.erase(cell(entry));
  }
  const bool is_unanswered = !any_answer(answers);
  if (!is_unanswered) count_by_expert(asked, answers);
  const bool may_be_outage =
      is_unanswered &&
      (own < asked.size() || (kQueriesPerDeadCell + patience_) * size_of(cells_) > queries);
  std::set<Cell> lost;
  for (const Cell& one : failed) {
    // In a round with no answer, only a cell that has failed beside others' answers goes on
    // counting.
    if (is_unanswered && cells_.count(one) == 0) continue;
    int& failures = cells_[one];
    failures = std::min(failures + 1, may_be_outage ? patience_ - 1 : patience_);
    if (failures < patience_) continue;
    cells_.erase(one);
    lost.insert(one);
  }
  for (std::size_t entry = 0; entry < asked.size(); ++entry) {
    if (lost.count(cell(entry)) > 0) answers[entry].lost = true;
  }
}

void Failures::count_by_expert(const Batch& asked, const Answers& answers) {
  const auto is_whole = [](const Request& request, const Answer& answer) {
    return answer.count == request.count;
  };
  // Most rounds have no failure, and are spared the sorting by expert.
  if (silences_.empty() && std::equal(asked.begin(), asked.end(), answers.begin(), is_whole)) {
    for (const Request& request : asked) queries_.add(static_cast<double>(request.count), 0);
    return;
  }
  std::map<Index, std::pair<double, double>> asked_and_answered;
  for (std::size_t entry = 0; entry < asked.size(); ++entry) {
    if (asked[entry].count == 0) continue;
    auto& [queries, answered] = asked_and_answered[asked[entry].expert];
    queries += static_cast<double>(asked[entry].count);
    answered += static_cast<double>(answers[entry].count);
  }
  for (const auto& [expert, counts] : asked_and_answered) {
    const auto [queries, answered] = counts;
    if (answered > 0) {
      silences_.erase(expert);
      queries_.add(queries, 1 - answered / queries);
    } else {
      Silence& silence = silences_[expert];
      silence = {expert, silence.rounds + 1, silence.queries + queries};
    }
  }
}

void Failures::spare(Batch& batch) const {
  for (Request& request : batch) {
    if (of(request.expert, request.task) >= kSuspect)
      request.count = std::min<Count>(request.count, 1);
  }
}

void Failures::forgive() {
  cells_.clear();
  silences_.clear();
}

void Failures::persist(const Archive& archive, Index experts, Index tasks) {
  // A request's count stands for the cell's failures.
  Batch failing;
  for (const auto& [cell, failures] : cells_)
    failing.push_back({cell.first, cell.second, failures});
  archive.scope("cells").requests(failing, experts, tasks, {1, INT16_MAX});
  for (const auto& [expert, task, failures] : failing)
    cells_[{expert, task}] = static_cast<int>(failures);

  std::vector<Silence> silences;
  for (const auto& [expert, silence] : silences_) silences.push_back(silence);
  archive.length("silent.expert", silences);
  archive.field("silent.expert", silences, &Silence::expert, below(experts));
  archive.field("silent.rounds", silences, &Silence::rounds, kCounts);
  archive.field("silent.queries", silences, &Silence::queries, kCounts);
  for (const Silence& silence : silences) silences_[silence.expert] = silence;

  archive.value("queries", queries_.count, kCounts);
  archive.value("share", queries_.mean, {0, 1});
}

}  // namespace banditclust
