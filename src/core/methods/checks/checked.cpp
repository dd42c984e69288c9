#include "core/methods/checks/checked.h"

#include <algorithm>
#include <utility>

#include "core/methods/checks/further_group.h"
#include "core/methods/checks/retest.h"
#include "core/model/selection.h"

namespace banditclust {
namespace {

// The block that would show misfits has so many tasks, at least so many queries if the user set no
// allowance, and at most so many experts.
constexpr double kMisfitBlockTasks = 30;
constexpr double kMisfitBlockQueries = 900;
constexpr double kMostBlockExperts = 3e5;

constexpr Step kVerifyStep = 3;
constexpr double kRetestShare = 0.15;  // of the check's share
constexpr double kMostShare = 1.2;     // that a check which is sized by the search may grow to

// What finding a group with a gap of this `worth` would cost, after a search that cost `searched`.
// The check's search has few rounds, the run's may have been lucky, and leads must be tested.
double finding_cost(double searched, double worth) { return 2.5 * searched + 1000 / worth / worth; }

// The widest gap on the deciding task, which comes first in the table of limits.
double deciding_gap(const Outcome& outcome, const Noise& noise) {
  double widest = 0;
  for (std::size_t one = 0; one < outcome.representatives.size(); ++one) {
    for (std::size_t other = 0; other < one; ++other)
      widest = std::max(widest, noise.gap(outcome.limits[one].draws, outcome.limits[other].draws));
  }
  return widest;
}

// Without the labels of lenient trials. A wrong one among those is no fault of the model.
Outcome strict_outcome(const Method& method) {
  Outcome outcome = method.outcome();
  for (const Index expert : outcome.tables["lenient"].places["expert"])
    outcome.labels[expert] = kUndecided;
  return outcome;
}

class Checked final : public Method {
 public:
  Checked(std::unique_ptr<Method> method, const Problem& problem, CheckSize size)
      : method_(std::move(method)),
        experts_(problem.experts),
        tasks_(problem.tasks),
        size_(size),
        noise_(problem.noise) {}

  std::vector<std::string> steps() const override {
    return {"search", "task", "classify", "verify"};
  }

  Step propose(Batch& batch, const Context& context) override {
    // A check that the budget cut short is made again, once there is room for all of it.
    const bool again = done_ && allowance_ < wanted_ && context.budget_left >= wanted_;
    if (checked_ < experts_ || (again && findings_.empty())) {
      phase_ = Phase::method;
      done_ = false;
    }
    if (phase_ == Phase::method) {
      const Step step = method_->propose(batch, context);
      if (!batch.empty() || !begin(batch, context)) return step;
      if (!batch.empty()) return kVerifyStep;
    }
    if (phase_ == Phase::retest) {
      const Outcome outcome = strict_outcome(*method_);
      further_group_ = {};
      further_group_.begin(outcome.labels, std::max(0.0, until_ - context.spent()),
                           deciding_gap(outcome, *noise_), context.prices[outcome.task], context);
      phase_ = Phase::further_group;
    }
    if (findings_.empty()) {
      further_group_.propose(batch, context);
    } else if (phase_ != Phase::block && !done_) {
      phase_ = Phase::block;
      ask_block(batch, context);
    }
    done_ = batch.empty();
    return kVerifyStep;
  }

  void absorb(const Batch& batch, const Answers& answers) override {
    if (phase_ == Phase::method) method_->absorb(batch, answers);
    if (phase_ == Phase::retest) retest_.absorb(answers, *noise_, findings_);
    if (phase_ == Phase::further_group) further_group_.absorb(answers, *noise_, findings_);
    if (phase_ == Phase::block) find_misfits(batch, answers);
  }

  // The check keeps within the budget by itself.
  bool takes_short_batches() const override {
    return phase_ == Phase::method && method_->takes_short_batches();
  }

  // New labels need the check again.
  bool take_up_undecided() override {
    if (!method_->take_up_undecided()) return false;
    phase_ = Phase::method;
    done_ = false;
    return true;
  }

  Outcome outcome() const override {
    Outcome outcome = method_->outcome();
    for (const Finding& finding : findings_) outcome.add(finding);
    if (outcome.reasons.at_end == "complete") outcome.reasons = usual_reasons(outcome.labels, true);
    const bool whole = done_ && allowance_ >= wanted_ && checked_ == experts_;
    outcome.note_check(phase_ != Phase::method, whole, wanted_);
    return outcome;
  }

  void persist(const Archive& archive, const Batch& pending) override {
    const Archive check = archive.scope("check");
    if (check.lacks("phase")) return method_->persist(archive, pending);
    check.value("phase", phase_, {0, static_cast<int>(Phase::block)});
    check.value("wanted", wanted_, kCounts);
    check.value("done", done_);
    check.value("until", until_, {0});
    check.value("experts", checked_, below(experts_ + 1));
    persist_findings(check.scope("findings"), findings_, experts_, tasks_);
    check.value("allowance", allowance_, {0, kCounts.high});
    const auto pending_in = [&](Phase phase) { return phase_ == phase ? pending : Batch{}; };
    method_->persist(archive, pending_in(Phase::method));
    check.require(phase_ == Phase::method || !archive.reading() ||
                      !method_->outcome().representatives.empty(),
                  "phase");
    retest_.persist(check.scope("retest"), pending_in(Phase::retest));
    if (phase_ == Phase::further_group)
      further_group_.persist(check.scope("further"), pending, experts_, tasks_);
  }

 private:
  enum class Phase : int { method, retest, further_group, block };

  // A fault may be that of a few misfits, whom a block of random tasks would show. Unless the user
  // set the allowance, it grows to make room for that.
  void ask_block(Batch& batch, const Context& context) {
    const double room = until_ - context.spent();
    const double least = size_.by_search ? kMisfitBlockQueries * context.prices.usual() : 0;
    const double left = std::min(std::max(least, room), context.spendable());
    for (double* amount : {&wanted_, &allowance_}) *amount += std::ceil(std::max(0.0, left - room));
    const double queries = left / context.prices.usual();
    std::vector<Index> experts = context.random.permutation(experts_);
    const Finding& last = findings_.back();
    std::stable_partition(experts.begin(), experts.end(), [&last](Index expert) {
      return expert == last.expert || expert == last.other;
    });
    experts.resize(std::min(
        experts_, static_cast<Index>(std::min(queries / kMisfitBlockTasks, kMostBlockExperts))));
    const std::vector<Index> tasks =
        context.prices.best_first(std::vector<double>(tasks_), context.random);
    for (Index place = 0; place < std::min<double>(tasks_, kMisfitBlockTasks); ++place) {
      for (const Index expert : experts) batch.push_back({expert, tasks[place], 1});
    }
    context.prices.cut_to(batch, std::max(0.0, left));
  }

  void find_misfits(const Batch& batch, const Answers& answers) {
    Observations observations(experts_, std::vector<double>(tasks_));
    for (std::size_t entry = 0; entry < batch.size(); ++entry) {
      if (answers[entry].count > 0)
        observations.add(batch[entry].expert, batch[entry].task, 1, answers[entry].mean);
    }
    const Outcome outcome = method_->outcome();
    const Selection fit(observations, outcome.labels, size_of(outcome.representatives), [] {});
    for (const Index expert : fit.misfits) findings_.push_back({Finding::Kind::misfit, expert});
  }

  // False if there are no groups to check, or no room to.
  bool begin(Batch& batch, const Context& context) {
    const Outcome outcome = strict_outcome(*method_);
    if (outcome.representatives.empty()) return false;
    const std::vector<double>& spent = context.spent_by_step;
    const double labelling = context.spent() - spent[kVerifyStep];
    const double worth = context.prices.worth(deciding_gap(outcome, *noise_), outcome.task);
    const double finding = finding_cost(spent[kSearchStep], worth);
    wanted_ = std::floor(std::max(size_.share * labelling,
                                  size_.by_search ? std::min(finding, kMostShare * labelling) : 0));
    allowance_ = std::min(wanted_, context.budget_left);
    if (allowance_ < 2) return false;
    until_ = context.spent() + allowance_;
    checked_ = experts_;
    phase_ = Phase::retest;
    const double retest = kRetestShare * std::min(allowance_, size_.share * labelling);
    if (findings_.empty()) retest_.propose(batch, outcome, std::floor(retest), context);
    return true;
  }

  std::unique_ptr<Method> method_;
  Index experts_;
  Index tasks_;
  CheckSize size_;
  const Noise* noise_;
  Retest retest_;
  FurtherGroup further_group_;
  Phase phase_ = Phase::method;
  std::vector<Finding> findings_;
  Index checked_ = 0;  // the experts at the last check
  double until_ = 0;   // the driver's account at which it must end
  double wanted_ = 0;
  double allowance_ = 0;  // what the budget had room for
  bool done_ = false;
};

}  // namespace

std::unique_ptr<Method> with_check(std::unique_ptr<Method> method, const Problem& problem,
                                   CheckSize size) {
  if (size.share <= 0) return method;
  return std::make_unique<Checked>(std::move(method), problem, size);
}

}  // namespace banditclust
