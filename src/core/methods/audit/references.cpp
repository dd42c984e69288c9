#include "core/methods/audit/references.h"

#include <cmath>

namespace banditclust {
namespace {

// No answer agrees with the references by more than this beyond their own agreement. For options it
// is that. The proof rests on both.
constexpr double kMostAmountsLead = 0.75;
constexpr double kMostOptionsLead = 0.5;

// A reference is judged on the kept tasks alone, so its tolerance is wider by so many standard
// errors of their luck, and at most that. One task's excess has at most this multiple of the
// references' disagreement for its variance.
constexpr double kOwnLuckErrors = 3.5;
constexpr double kMostTolerance = 0.95;
constexpr double kExcessVariance = 0.75;

// Suspicion weighs an excess of so many tolerances against one of so many. The two are then about
// equally likely at the tolerance itself.
constexpr double kMovedTolerances = 2;
constexpr double kMemberTolerances = 0.5;
// A pass must rule out that this share of an expert's answers come from elsewhere.
constexpr double kGrossShare = 0.5;
// A task is telling if the references' agreement on it is above this.
constexpr double kTellingAgreement = 0.5;
// Their mean agreement is estimated as if so many further tasks had this one.
constexpr double kPriorTasks = 10;
constexpr double kPriorAgreement = 0.85;
// A member is taken to miss at most this share of the telling tasks.
constexpr double kMostMisses = 0.8;

}  // namespace

double References::Gauge::log_odds(const Comparison& comparison) const {
  if (comparison.agreement <= kTellingAgreement) return 0;
  const double miss = std::clamp(comparison.excess / comparison.agreement, 0.0, 1.0);
  return miss * of_miss + (1 - miss) * of_hit;
}

References::References(const Problem& problem, const Settings& settings, Label label)
    : categorical_(settings.by_task("categorical", problem.tasks)),
      low_(settings.by_task("low", problem.tasks)),
      high_(settings.by_task("high", problem.tasks)),
      tolerance_(settings.at("tolerance", label)),
      most_lead_(std::count(categorical_.begin(), categorical_.end(), 0) > 0 ? kMostAmountsLead
                                                                             : kMostOptionsLead),
      tasks_(settings.rows("tasks")) {
  for (Index row = 0; row < settings.rows("references.expert"); ++row) {
    if (settings.place("references.group", row, problem.most_groups) == label)
      members_.push_back(settings.place("references.expert", row, problem.experts));
  }
  if (members_.size() == 1 && settings.flag("twice")) each_ = 2;
  for (Index row = 0; row < settings.rows("kept.expert") && !empty(); ++row) {
    keep(settings.place("kept.expert", row, problem.experts),
         settings.place("kept.task", row, problem.tasks), settings.at("kept.value", row));
  }
}

void References::begin(const Context& context) {
  Tally agreement{kPriorTasks, kPriorAgreement};
  for (const auto& [task, unused] : answers_) {
    const std::optional<Centre> found = centre(task, context.cells);
    if (!found) continue;
    kept_tasks_.push_back(task);
    all_foreseen_ += foreseen_.emplace_back(found->excess(*found));
    agreement.add(1, found->agreement());
  }
  const double luck =
      std::sqrt(kExcessVariance * (1 - agreement.mean) / std::max(1, size_of(kept_tasks_)));
  own_tolerance_ = std::max(
      tolerance_, std::min(kMostTolerance, tolerance_ + kOwnLuckErrors * luck / agreement.mean));
  // Where two references agree, a third copy differs at most half as often as they disagree.
  const double usual = std::min(kMostMisses, (1 - agreement.mean) / agreement.mean / 2);
  const auto misses = [usual](double share) { return usual + (1 - usual) * share; };
  const double member = misses(kMemberTolerances * tolerance_);
  const auto gauge = [&](double share) {
    Gauge found{std::log((1 - misses(share)) / (1 - member)), std::log(misses(share) / member)};
    found.drift = -agreement.mean * (usual * found.of_miss + (1 - usual) * found.of_hit);
    return found;
  };
  const double moved = std::min(kMovedTolerances * tolerance_, (1 + tolerance_) / 2);
  mild_ = gauge(moved);
  gross_ = gauge(std::max(kGrossShare, moved));
}

std::vector<Index> References::lacking(Index task, const Cells& cells) const {
  std::vector<Index> found;
  const auto kept = answers_.find(task);
  for (const Index member : members_) {
    Index needed = cells.absent(member, task) ? 0 : each_;
    if (kept != answers_.end()) {
      for (const auto& [expert, answer] : kept->second) needed -= expert == member ? 1 : 0;
    }
    found.insert(found.end(), std::max(0, needed), member);
  }
  return found;
}

void References::keep(Index expert, Index task, double answer) {
  if (!has(expert)) return;
  std::vector<std::pair<Index, double>>& kept = answers_[task];
  const auto is_own = [expert](const auto& one) { return one.first == expert; };
  if (std::count_if(kept.begin(), kept.end(), is_own) < each_) kept.emplace_back(expert, answer);
}

double References::scaled(Index task, double answer) const {
  if (categorical_[task] != 0) return answer;
  return std::clamp((answer - low_[task]) / (high_[task] - low_[task]), 0.0, 1.0);
}

std::optional<Centre> References::centre(Index task, const Cells& cells) const {
  const auto kept = answers_.find(task);
  if (kept == answers_.end() || !lacking(task, cells).empty()) return std::nullopt;
  // One answer of several would pass for full agreement.
  if (size_of(kept->second) < std::min(2, answers_a_task())) return std::nullopt;
  std::vector<double> given;
  for (const auto& [expert, answer] : kept->second) given.push_back(scaled(task, answer));
  return Centre(std::move(given), categorical_[task] != 0);
}

std::optional<References::Comparison> References::compare(Index task, double answer,
                                                          const Cells& cells) const {
  const std::optional<Centre> found = centre(task, cells);
  if (!found) return std::nullopt;
  return Comparison{found->excess(scaled(task, answer)), found->agreement()};
}

// What was foreseen of the task is replaced by its mean over all tasks. That leaves the odds' mean
// as it is, and takes out the luck of drawing a task on which the references disagree.
double References::odds(Index expert, Index task,
                        const std::optional<Comparison>& comparison) const {
  const double tolerance = has(expert) ? own_tolerance_ : tolerance_;
  const double bound = tolerance + (1 - tolerance) * most_lead_;
  const double usual = all_foreseen_ / (has(expert) ? size_of(kept_tasks_) : tasks_);
  double term = comparison ? comparison->excess - tolerance * comparison->agreement : 0;
  const auto kept = std::lower_bound(kept_tasks_.begin(), kept_tasks_.end(), task);
  if (kept != kept_tasks_.end() && *kept == task) term -= foreseen_[kept - kept_tasks_.begin()];
  return std::max(0.0, 1 + (term + usual) / (bound - usual));
}

void References::report(Frame& kept) const {
  for (const auto& [task, answers] : answers_) {
    for (const auto& [expert, answer] : answers)
      kept.add_row({{"expert", expert}, {"task", task}}, {{"value", answer}});
  }
}

}  // namespace banditclust
