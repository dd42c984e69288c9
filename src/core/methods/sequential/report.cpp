// The sequential method's outward face: its outcome and its stored state.
#include <algorithm>
#include <cmath>

#include "core/methods/sequential/sequential.h"

namespace banditclust {
Outcome Sequential::outcome() const {
  Outcome outcome;
  const std::vector<Record>& records = roster_.records();
  Frame& experts = outcome.tables["experts"];
  auto& draws = experts.numbers["draws"];
  auto& means = experts.numbers["mean"];
  auto& tasks = experts.places["task"];
  auto& guesses = experts.places["guess"];
  for (auto* column : {&draws, &means}) column->reserve(records.size());
  for (auto* column : {&tasks, &guesses}) column->reserve(records.size());
  outcome.labels.reserve(records.size());
  std::vector<double> decided(certificates_.size());
  for (const Record& record : records) {
    const bool tried = record.attempt != kNone && record.draws.count > 0;
    Label guess = kUndecided;
    if (record.label != kUndecided) {
      guess = record.label;
      if (tried) ++decided[record.attempt];
    } else if (tried) {
      const auto& [first, second] = certificates_[record.attempt].sides;
      const double mean = record.draws.mean;
      guess =
          std::abs(mean - second.inference.mean) < std::abs(mean - first.inference.mean) ? 1 : 0;
    }
    outcome.labels.push_back(record.label);
    draws.push_back(record.draws.count);
    means.push_back(record.draws.mean);
    tasks.push_back(tried ? certificates_[record.attempt].task : kNone);
    guesses.push_back(guess);
  }
  outcome.reasons = usual_reasons(outcome.labels, !certificates_.empty());
  if (certificates_.empty()) return outcome;
  outcome.representatives = {roster_.members(0).front(), roster_.members(1).front()};

  // The deciding task is the one that labelled most, or the best so far if trials have not begun.
  std::size_t deciding = 0;
  decided.front() -= 2;
  const auto merit = [&](std::size_t place) {
    return std::make_pair(decided[place], certificates_[place].usable_gap(noise()));
  };
  for (std::size_t place = 0; place < certificates_.size(); ++place) {
    if (merit(place) > merit(deciding)) deciding = place;
  }
  outcome.task = certificates_[deciding].task;
  Frame& limits = outcome.tables["limits"];
  const auto add = [&](const Attempt& certificate) {
    for (const Label label : {0, 1}) {
      add_limits(limits, certificate.task, label, certificate.sides[label].inference,
                 certificate.sides[label], noise());
    }
  };
  add(certificates_[deciding]);
  for (std::size_t place = 0; place < certificates_.size(); ++place) {
    if (place != deciding) add(certificates_[place]);
  }
  outcome.tables["costs"].numbers["expert"] = {
      trial_cost(certificates_[deciding].gap(noise()), error_budget_.trial_threshold(1))};
  return outcome;
}

void Sequential::persist(const Archive& archive, const Batch& pending) {
  const Index experts = size_of(roster_.records());
  Attempt::persist(archive.scope("certificates"), certificates_, tasks_);
  Attempt::persist(archive.scope("open"), open_, tasks_);
  const Index certificates = size_of(certificates_);
  roster_.persist(archive.scope("roster"), certificates, 2);
  wave_.persist(archive.scope("wave"), experts, certificates);
  split_search_.persist(archive.scope("search"), experts, tasks_);
  task_search_.persist(archive.scope("scout"), tasks_);
  archive.value("lead.gap", lead_.gap, {0});
  archive.fixed("lead.experts", lead_.experts, none_or_below(experts));
  archive.value("gap_to_beat", gap_to_beat_, {0});
  archive.value("attempts", attempts_, kCounts);
  archive.value("pooling", pooling_);
  archive.value("asker", phase_, {0, static_cast<int>(Phase::availability_check)});
  archive.value("topped_up", topped_up_, none_or_below(certificates));
  archive.value("spent", spent_, kCounts);
  archive.value("rescue_allowance", rescue_allowance_, {0});

  const auto certified = [](const Attempt& attempt) { return attempt.certified(); };
  archive.require(std::all_of(certificates_.begin(), certificates_.end(), certified),
                  "certificates");
  const bool has_pair = lead_.experts[0] != kNone && lead_.experts[1] != kNone;
  archive.require(open_.empty() || (open_.size() == 1 && (certificates > 0 || has_pair)), "open");
  if (pending.empty()) return;
  const auto labelled = [this](const Request& request) {
    return roster_[request.expert].label != kUndecided;
  };
  const bool by_side = certificates > 0 ? std::all_of(pending.begin(), pending.end(), labelled)
                                        : pending.size() == 2;
  archive.require(phase_ != Phase::attempt || (!open_.empty() && by_side), "asker");
  archive.require(phase_ != Phase::wave || wave_.awaits(pending), "asker");
  archive.require(
      phase_ != Phase::top_up ||
          (topped_up_ != kNone && std::all_of(pending.begin(), pending.end(), labelled)),
      "asker");
}

}  // namespace banditclust
