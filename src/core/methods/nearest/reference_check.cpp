#include "core/methods/nearest/reference_check.h"

#include <cmath>

namespace banditclust {
namespace {

// Nothing is judged on fewer tasks than this, unless there are no more.
constexpr double kFewestTasks = 20;
// Exemplars who agree on this share of the tasks are always of use.
constexpr double kAmpleAgreement = 0.5;
// Below that, the excess of a true copy has a variance of about this over the agreement and the
// tasks read. Luck must keep it within the tolerance on so many tasks, or on all that there are.
constexpr double kExcessVariance = 1.5;
constexpr double kMostTasksRead = 2000;

// A constant reference gives other answers to this share of the tasks, by slips. A real model that
// has a favourite answer gives them to at least that share.
constexpr double kConstantsOthers = 0.02;
constexpr double kModelsOthers = 0.1;
// At these odds for the first, the run stops. At its end, those odds withhold its verdicts.
constexpr double kStoppingOdds = 1000;
constexpr double kFinalOdds = 5;
// Where the group is faulty anyway, a member is blamed as constant unless the odds fall below this.
constexpr double kBlamingOdds = 0.05;

// Only so many references of a group are compared, and in the eyes of so many other experts.
constexpr Index kMostMembers = 16;
constexpr Index kMostWitnesses = 256;
// So many disputed tasks are asked again, once more than this share is disputed, or the tolerance.
constexpr Index kRepeatedTasks = 20;
constexpr double kLeastDisputedShare = 0.1;
// Two runs of one model may lean apart on this share of the tasks, as when only one of them
// samples, or a cache has frozen both.
constexpr double kMostLeaning = 0.25;
// Answers that never change show nothing of the noise, so they must pass that by so many standard
// errors.
constexpr double kFrozenErrors = 3;
// A leaning is no luck once its squared standard errors are this many, and more with many
// witnesses.
constexpr double kTellingSquares = 10;

}  // namespace

void ReferenceCheck::Leaning::add(double term) {
  ++terms;
  sum += term;
  squares += term * term;
}

ReferenceCheck::ReferenceCheck(const Exemplars& exemplars, const Claims& claims, Index tasks,
                               bool are_references)
    : answers_(claims.answers()),
      tolerance_(claims.rules().tolerance),
      tasks_(tasks),
      are_references_(are_references),
      drawn_(claims.centred_tasks()) {
  for (const std::vector<Index>& members : exemplars) {
    Group& group = groups_.emplace_back();
    group.members.assign(members.begin(),
                         members.begin() + std::min(kMostMembers, size_of(members)));
    for (const Index task : drawn_) {
      const Centre centre = centres_on(task, {members}, answers_).at(0);
      if (centre.answers() > 1) group.agreement.add(1, centre.agreement());
      if (size_of(members) > 1 && centre.answers() == size_of(members) && centre.variance() > 0)
        group.disputed.push_back(task);
    }
  }
}

double ReferenceCheck::nearness(const Group& group, Index member, Index task, double answer) const {
  double found = 0;
  for (const Index other : group.members) {
    const double distance = answers_.distance(task, answer, answers_.find(other, task)->value);
    found += other == member ? -distance : distance / (size_of(group.members) - 1);
  }
  return found;
}

double ReferenceCheck::share(const Group& group, const Leaning& leaning) const {
  return leaning.sum / leaning.terms * size_of(group.disputed) / group.agreement.count;
}

bool ReferenceCheck::agrees_too_seldom(const Group& group) const {
  const auto [tasks, mean, unused] = group.agreement;
  if (tasks < std::min<double>(kFewestTasks, tasks_)) return false;
  // Wilson's upper limit, until every task is read.
  const double z = tasks < tasks_ ? kLuckErrors : 0;
  const double most = (tasks * mean + z * z / 2 +
                       z * std::sqrt(std::max(0.0, tasks * mean * (1 - mean)) + z * z / 4)) /
                      (tasks + z * z);
  const double needed = kExcessVariance * std::pow(kLuckErrors / tolerance_, 2) /
                        std::min<double>(kMostTasksRead, tasks_);
  return most < std::min(kAmpleAgreement, needed);
}

// An amount may well be the same on every task, as for a model that passes them all.
bool ReferenceCheck::is_constant(Index member, double least_odds) const {
  std::vector<double> options;
  for (const Index task : drawn_) {
    const Entry* cell = answers_.find(member, task);
    if (cell != nullptr && answers_.is_categorical(task)) options.push_back(cell->value);
  }
  if (size_of(options) < kFewestTasks) return false;
  const double commonest = Centre(options, true).typical();
  const double others =
      size_of(options) - static_cast<double>(std::count(options.begin(), options.end(), commonest));
  return others * std::log(kConstantsOthers / kModelsOthers) +
             (size_of(options) - others) * std::log((1 - kConstantsOthers) / (1 - kModelsOthers)) >=
         std::log(least_odds);
}

bool ReferenceCheck::repeats_itself(const Group& group) const {
  Leaning leaning;
  bool has_varied = false;
  for (const Index task : group.disputed) {
    Tally terms;
    for (const Index member : group.members) {
      const Entry* second = answers_.find_second(member, task);
      if (second == nullptr) continue;
      terms.add(1, nearness(group, member, task, second->value));
      has_varied = has_varied || second->value != answers_.find(member, task)->value;
    }
    if (terms.count == size_of(group.members)) leaning.add(terms.mean);
  }
  if (leaning.sum * leaning.sum <= kTellingSquares * leaning.squares) return false;
  const double found = share(group, leaning);
  if (has_varied) return found > std::max(kLeastDisputedShare, tolerance_);
  const double error = std::sqrt(std::max(0.0, found * (1 - found)) / group.agreement.count);
  return found - kFrozenErrors * error > kMostLeaning;
}

// Does some other expert side with it far more often than with the others, or far less?
bool ReferenceCheck::stands_apart(const Group& group, Index member) const {
  const Index witnesses = std::min(kMostWitnesses, size_of(answers_.rows()));
  for (Index witness = 0; witness < witnesses; ++witness) {
    if (std::count(group.members.begin(), group.members.end(), witness) > 0) continue;
    Leaning leaning;
    for (const Index task : group.disputed) {
      const Entry* cell = answers_.find(witness, task);
      if (cell != nullptr) leaning.add(nearness(group, member, task, cell->value));
    }
    if (leaning.sum * leaning.sum > (kTellingSquares + 2 * std::log(witnesses)) * leaning.squares &&
        std::abs(share(group, leaning)) > kMostLeaning)
      return true;
  }
  return false;
}

std::vector<Finding> ReferenceCheck::findings(bool may_read_on) const {
  using Kind = Finding::Kind;
  std::vector<Finding> found;
  for (const Group& group : groups_) {
    const auto members_who = [&group](Kind kind, const auto& holds) {
      std::vector<Finding> named;
      for (const Index member : group.members) {
        if (holds(member)) named.push_back({kind, member});
      }
      return named;
    };
    const bool all_differ = are_references_ && repeats_itself(group);
    std::vector<Finding> faults = members_who(Kind::unequal_references, [&](Index member) {
      return all_differ || (are_references_ && stands_apart(group, member));
    });
    if (faults.empty())
      faults =
          members_who(Kind::erratic_references, [&](Index) { return agrees_too_seldom(group); });
    const double odds = !faults.empty() ? kBlamingOdds : may_read_on ? kStoppingOdds : kFinalOdds;
    const std::vector<Finding> constant = members_who(Kind::constant_reference, [&](Index member) {
      return are_references_ && is_constant(member, odds);
    });
    if (!constant.empty()) faults = constant;
    found.insert(found.end(), faults.begin(), faults.end());
  }
  return found;
}

void ReferenceCheck::ask_repeats(Batch& batch, const Context& context) const {
  double left = context.spendable() - context.prices.of(batch);
  for (const Group& group : groups_) {
    if (!are_references_ || 1 - group.agreement.mean <= std::max(kLeastDisputedShare, tolerance_))
      continue;
    for (const Index member : group.members) {
      // Half of a cap is left for the draws.
      double room = context.room(member) / 2;
      for (Index place = 0; place < std::min(kRepeatedTasks, size_of(group.disputed)); ++place) {
        const Index task = group.disputed[place];
        if (answers_.find_second(member, task) != nullptr || !context.cells.open(member, task) ||
            context.failures.of(member, task) >= Failures::kSuspect || room < 1 ||
            context.prices[task] > left)
          continue;
        batch.push_back({member, task, 1});
        left -= context.prices[task];
        --room;
      }
    }
  }
}

Frame ReferenceCheck::agreements() const {
  Frame frame;
  for (Label label = 0; label < size_of(groups_); ++label) {
    const Tally& agreement = groups_[label].agreement;
    frame.add_row({{"label", label}}, {{"tasks", agreement.count},
                                       {"agreement", agreement.count > 0 ? agreement.mean : NAN}});
  }
  return frame;
}

}  // namespace banditclust
