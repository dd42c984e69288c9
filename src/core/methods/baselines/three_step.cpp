// The procedure of Graf, Thuot and Verzelen (2025) with its published constants.
// vignette("proof") proves its guarantee.
#include <cmath>

#include "core/methods/checks/misfits.h"
#include "core/methods/method.h"
#include "core/search/select.h"

namespace banditclust {
namespace {

// Which steps to run, and what the earlier steps found.
struct ThreeStepPlan {
  Step first = kSearchStep;
  Step last = kClassifyStep;
  double search_delta = 0;
  double task_delta = 0;  // shared by Steps 2 and 3
  Index reference = 0;
  Index representative = kNone;  // given when starting after Step 1
  Index task = kNone;            // given, with `level`, when starting after Step 2
  int level = 1;
};

class ThreeStep final : public Method {
 public:
  // No budget pays for a higher level; only closed cells, which are free, lead this far.
  static constexpr int kMaxLevel = 52;

  ThreeStep(Index experts, Index tasks, const ThreeStepPlan& plan);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_answers() const override { return false; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  struct Pair {
    Index expert = 0;
    Index task = 0;
  };

  void begin(Step step);
  void finish_step();
  void next_bracket();
  void draw_bracket(Stream& random);
  Count test_draws() const;
  std::vector<TaskLimits> rough_limits() const;
  double tolerance() const;
  void propose_classification(Batch& batch, const Context& context) const;
  void absorb_test(const Answers& answers);
  void absorb_classification(const Batch& batch, const Answers& answers);

  Index experts_;
  Index tasks_;
  ThreeStepPlan plan_;

  Step step_ = kSearchStep;
  bool ended_ = false;
  int level_ = 1;  // k
  int depth_ = 1;  // L
  std::vector<Pair> bracket_;
  Index representative_;
  Index task_;
  double gap_ = 0;  // representative minus reference, in the last test passed
  Index classified_ = 0;
  std::vector<Label> labels_;
  std::vector<Tally> evidence_;  // each expert's draws in Step 3
};

// Larger brackets would not fit in memory. Brackets only propose, so the cap costs no delta.
constexpr int kMaxDepth = 21;

Count power_of_two(int exponent) { return Count{1} << exponent; }

double contrast(const Answer& one, const Answer& other) {
  return one.lost || other.lost ? kWorst : std::abs(one.mean - other.mean);
}

ThreeStep::ThreeStep(Index experts, Index tasks, const ThreeStepPlan& plan)
    : experts_(experts),
      tasks_(tasks),
      plan_(plan),
      level_(plan.level),
      representative_(plan.representative),
      task_(plan.task),
      labels_(experts, kUndecided),
      evidence_(experts) {
  begin(plan.first);
}

void ThreeStep::begin(Step step) {
  step_ = step;
  depth_ = 1;
  if (step == kTaskStep) level_ = static_cast<int>(std::ceil(std::log2(experts_)));
  if (step == kClassifyStep) labels_[plan_.reference] = 0;
}

void ThreeStep::finish_step() {
  if (step_ == plan_.last) {
    ended_ = true;
  } else {
    begin(step_ == kSearchStep ? kTaskStep : kClassifyStep);
  }
}

void ThreeStep::next_bracket() {
  const double cells = static_cast<double>(experts_) * tasks_;
  const double delta = step_ == kSearchStep ? plan_.search_delta : plan_.task_delta;
  const double deepest =
      std::log2(16 * cells * (std::log(16 * std::log(8 * cells)) - std::log(delta)));
  ++depth_;
  if (depth_ <= kMaxDepth && depth_ <= deepest &&
      depth_ * power_of_two(depth_) <= power_of_two(level_)) {
    return;
  }
  depth_ = 1;
  if (level_ < kMaxLevel) {
    ++level_;
  } else {
    ended_ = true;
  }
}

void ThreeStep::draw_bracket(Stream& random) {
  bracket_.resize(power_of_two(depth_));
  for (Pair& pair : bracket_) {
    pair.expert = step_ == kSearchStep ? random.below(experts_) : representative_;
    pair.task = random.below(tasks_);
  }
}

Count ThreeStep::test_draws() const {
  return step_ == kSearchStep ? power_of_two(level_) : power_of_two(level_) / experts_;
}

double ThreeStep::tolerance() const {
  const double log_share = step_ == kSearchStep ? std::log(plan_.search_delta)
                                                : std::log(plan_.task_delta) - std::log(experts_);
  const double surprise = 3 * std::log(level_) - std::log(0.15) - log_share;
  return std::sqrt(4 * surprise / static_cast<double>(test_draws()));
}

Step ThreeStep::propose(Batch& batch, const Context& context) {
  // Every comparison needs the reference, and the later steps need the representative.
  const Index needed = step_ == kSearchStep ? plan_.reference : representative_;
  if (ended_ || context.cells.dropped(needed)) return step_;
  if (step_ == kClassifyStep) {
    propose_classification(batch, context);
    return step_;
  }
  if (context.cells.dropped(plan_.reference)) return step_;
  if (bracket_.empty()) draw_bracket(context.random);
  const auto survivors = static_cast<Count>(bracket_.size());
  const Count draws = survivors == 1 ? test_draws() : power_of_two(level_) / (depth_ * survivors);
  batch.resize(2 * bracket_.size());
  for (std::size_t place = 0; place < bracket_.size(); ++place) {
    const auto [expert, task] = bracket_[place];
    const bool open = context.cells.open(expert, task) && context.cells.open(plan_.reference, task);
    batch[2 * place] = {expert, task, open ? draws : 0};
    batch[2 * place + 1] = {plan_.reference, task, open ? draws : 0};
  }
  return step_;
}

// As many experts as the budget covers, so that a short budget still labels some.
void ThreeStep::propose_classification(Batch& batch, const Context& context) const {
  if (!context.cells.open(representative_, task_)) return;
  const Count draws = test_draws();
  Count affordable =
      whole_draws(context.spendable() / context.prices[task_] / 2 / static_cast<double>(draws));
  for (Index expert = classified_; expert < experts_ && affordable > 0; ++expert) {
    if (expert == plan_.reference || !context.cells.open(expert, task_)) continue;
    batch.push_back({expert, task_, draws});
    batch.push_back({representative_, task_, draws});
    --affordable;
  }
}

void ThreeStep::absorb(const Batch& batch, const Answers& answers) {
  if (step_ == kClassifyStep) {
    absorb_classification(batch, answers);
  } else if (bracket_.size() == 1) {
    absorb_test(answers);
  } else {
    std::vector<double> scores(bracket_.size());
    for (std::size_t place = 0; place < scores.size(); ++place) {
      const Answer& first = answers[2 * place];
      scores[place] = first.count == 0 ? kWorst : contrast(first, answers[2 * place + 1]);
    }
    keep_best(bracket_, scores, bracket_.size() / 2);
  }
}

void ThreeStep::absorb_test(const Answers& answers) {
  const Pair winner = bracket_.front();
  bracket_.clear();
  const double needed = (step_ == kSearchStep ? 1 : 3) * tolerance();
  if (!(contrast(answers[0], answers[1]) > needed)) {
    next_bracket();
    return;
  }
  representative_ = winner.expert;
  task_ = winner.task;
  gap_ = answers[0].mean - answers[1].mean;
  finish_step();
}

void ThreeStep::absorb_classification(const Batch& batch, const Answers& answers) {
  const double allowed = tolerance();
  for (std::size_t entry = 0; entry < batch.size(); entry += 2) {
    const Index expert = batch[entry].expert;
    const double distance = contrast(answers[entry], answers[entry + 1]);
    if (distance != kWorst) labels_[expert] = distance > allowed ? 0 : 1;
    evidence_[expert].add(answers[entry]);
    classified_ = expert + 1;
  }
}

// Every expert has equally many draws, so a group's median is as good as an expert's mean.
std::vector<TaskLimits> ThreeStep::rough_limits() const {
  std::vector<TaskLimits> limits;
  for (const Label label : {0, 1}) {
    std::vector<Tally> members;
    for (std::size_t expert = 0; expert < evidence_.size(); ++expert) {
      if (labels_[expert] == label && evidence_[expert].count > 0)
        members.push_back(evidence_[expert]);
    }
    if (members.empty() || step_ != kClassifyStep) return {};
    const auto median = members.begin() + size_of(members) / 2;
    std::nth_element(members.begin(), median, members.end(),
                     [](const Tally& one, const Tally& other) { return one.mean < other.mean; });
    const double reach = std::sqrt(2 * kMisfitThreshold / median->count);
    limits.push_back({task_, label, *median, median->mean - reach, median->mean + reach});
  }
  return limits;
}

Outcome ThreeStep::outcome() const {
  Outcome outcome;
  outcome.labels = labels_;
  outcome.reasons = usual_reasons(labels_, representative_ != kNone);
  if (representative_ != kNone) outcome.representatives = {plan_.reference, representative_};
  if (step_ == kClassifyStep) outcome.task = task_;
  const bool step_passed = ended_ && level_ < kMaxLevel;
  outcome.tables["test"] = {{{"level", {static_cast<double>(level_)}},
                             {"gap", {gap_}},
                             {"tolerance", {tolerance()}},
                             {"draws", {static_cast<double>(test_draws())}}},
                            {{"task", {step_passed ? task_ : kNone}}}};
  Frame& experts = outcome.tables["experts"];
  for (const auto& [draws, mean, unused] : evidence_)
    experts.add_row({{"task", draws > 0 ? task_ : kNone}}, {{"draws", draws}, {"mean", mean}});
  if (const auto limits = rough_limits(); !limits.empty())
    add_misfits(outcome, limits, known_noise());
  return outcome;
}

void ThreeStep::persist(const Archive& archive, const Batch& pending) {
  archive.value("step", step_, below(kClassifyStep + 1));
  archive.value("ended", ended_);
  archive.value("level", level_, {1, kMaxLevel});
  archive.value("depth", depth_, {1, kMaxDepth});
  archive.value("representative", representative_, none_or_below(experts_));
  archive.value("task", task_, none_or_below(tasks_));
  archive.value("gap", gap_);
  archive.value("classified", classified_, below(experts_ + 1));
  archive.fixed("labels", labels_, none_or_below(2));
  archive.scope("evidence").tallies(evidence_);
  const Archive bracket = archive.scope("bracket");
  bracket.length("expert", bracket_);
  bracket.field("expert", bracket_, &Pair::expert, below(experts_));
  bracket.field("task", bracket_, &Pair::task, below(tasks_));
  const bool classifying = step_ == kClassifyStep;
  archive.require(step_ == kSearchStep || (representative_ != kNone && test_draws() > 0), "step");
  archive.require(!classifying || (task_ != kNone && pending.size() % 2 == 0), "task");
  archive.require(classifying || pending.empty() || pending.size() == 2 * bracket_.size(),
                  "bracket");
}

}  // namespace

std::unique_ptr<Method> make_three_step(const Problem& problem, const Settings& settings) {
  ThreeStepPlan plan;
  plan.first = settings.whole("first", 1, kClassifyStep + 1) - 1;
  plan.last = settings.whole("last", plan.first + 1, kClassifyStep + 1) - 1;
  plan.search_delta = settings.number("search_delta");
  plan.task_delta = settings.number("task_delta");
  plan.reference = settings.whole("reference", 1, problem.experts) - 1;
  plan.representative =
      settings.whole("representative", plan.first > kSearchStep ? 1 : 0, problem.experts) - 1;
  plan.task = settings.whole("task", plan.first > kTaskStep ? 1 : 0, problem.tasks) - 1;
  plan.level = settings.whole("level", 1, ThreeStep::kMaxLevel);
  return std::make_unique<ThreeStep>(problem.experts, problem.tasks, plan);
}

}  // namespace banditclust
