#include "core/methods/newcomers/newcomers.h"

#include <algorithm>
#include <utility>

namespace banditclust {

Newcomers::Newcomers(std::unique_ptr<Method> earlier, const Problem& problem,
                     const Addition& addition, const Tuning& tuning, std::string scope)
    : earlier_(std::move(earlier)),
      first_(addition.first),
      experts_(problem.experts),
      fewest_groups_(problem.fewest_groups),
      noise_(problem.noise),
      threshold_(std::log(experts_ - first_) - std::log(addition.delta)),
      haste_(tuning.haste),
      scope_(std::move(scope)) {}

bool Newcomers::begin() {
  const Outcome earlier = earlier_->outcome();
  const Index groups = size_of(earlier.representatives);
  if (groups < fewest_groups_) return false;
  trials_.assign(experts_ - first_,
                 LimitTrial(limits_.emplace(earlier.tables.at("limits"), groups, *noise_)));
  return true;
}

Step Newcomers::propose(Batch& batch, const Context& context) {
  if (!begun_) {
    const Cells cells = context.cells.of_first(first_);
    const Step step =
        earlier_->propose(batch, {cells, context.noise, context.random, context.budget_left,
                                  context.poll, context.likely_tasks, context.spent_by_step});
    if (!batch.empty()) return step;
    begun_ = begin();
  }
  for (Index expert = first_; limits_ && expert < experts_; ++expert) {
    const auto request =
        trials_[expert - first_].next(*limits_, expert, threshold_, context.cells, haste_);
    if (request) batch.push_back({expert, limits_->task(request->task), request->count});
  }
  return kClassifyStep;
}

void Newcomers::absorb(const Batch& batch, const Answers& answers) {
  if (!limits_) return earlier_->absorb(batch, answers);
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    if (count > 0)
      trials_[expert - first_].absorb(*limits_, limits_->find(task), answers[entry], threshold_);
  }
}

Outcome Newcomers::outcome() const {
  Outcome outcome = earlier_->outcome();
  Frame& experts = outcome.tables["experts"];
  outcome.labels.resize(experts_, kUndecided);
  for (auto& [name, column] : experts.numbers) column.resize(experts_, 0);
  for (auto& [name, column] : experts.places) column.resize(experts_, kNone);
  for (Index expert = first_; limits_ && expert < experts_; ++expert) {
    const LimitTrial& trial = trials_[expert - first_];
    outcome.labels[expert] = trial.label();
    if (trial.fits_none()) outcome.tables["misfits"].places["expert"].push_back(expert);
    const auto most = std::max_element(
        trial.draws().begin(), trial.draws().end(),
        [](const Tally& one, const Tally& other) { return one.count < other.count; });
    if (most->count == 0) continue;
    experts.numbers["draws"][expert] = most->count;
    experts.numbers["mean"][expert] = most->mean;
    experts.places["task"][expert] =
        limits_->task(static_cast<Index>(most - trial.draws().begin()));
    if (!trial.fits_none()) experts.places["guess"][expert] = trial.likeliest(*limits_);
  }
  outcome.reasons = usual_reasons(outcome.labels, !outcome.representatives.empty());
  return outcome;
}

void Newcomers::persist(const Archive& archive, const Batch& pending) {
  const Archive own = archive.scope(scope_);
  own.value("begun", begun_);
  earlier_->persist(archive, begun_ ? Batch{} : pending);
  if (archive.reading() && begun_) own.require(begin(), "begun");
  if (limits_) LimitTrial::persist(own, trials_, limits_->groups());
  const auto expected = [this](const Request& request) {
    return limits_ ? request.expert >= first_ && request.expert < experts_ &&
                         limits_->find(request.task) < limits_->width()
                   : request.expert < first_;
  };
  own.require(std::all_of(pending.begin(), pending.end(), expected), "begun");
}

}  // namespace banditclust
