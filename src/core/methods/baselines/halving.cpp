// Sequential Halving on a plain bandit, whose arms are the cells.
#include <cmath>

#include "core/methods/method.h"
#include "core/search/select.h"

namespace banditclust {
namespace {

// Its tables are `best` and `history`, which has a row for each arm in each round if `recorded`.
class Halving final : public Method {
 public:
  // `budget` must give every arm a draw in every round. `scale` is each task's sigma, since arms
  // are ranked by their means as observed.
  Halving(Index experts, std::vector<double> scale, Count budget, bool absolute, bool recorded);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_short_answers() const override { return false; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  Index experts_;
  std::vector<double> scale_;
  Index arms_;
  Count round_budget_;
  bool absolute_;
  bool recorded_;
  int round_ = 0;
  std::vector<Index> survivors_;
  Frame history_{{{"round", {}}, {"arm", {}}, {"draws", {}}, {"mean", {}}}, {}};
};

Halving::Halving(Index experts, std::vector<double> scale, Count budget, bool absolute,
                 bool recorded)
    : experts_(experts),
      scale_(std::move(scale)),
      arms_(experts * size_of(scale_)),
      round_budget_(budget / whole_draws(std::ceil(std::log2(arms_)))),
      absolute_(absolute),
      recorded_(recorded) {}

Step Halving::propose(Batch& batch, const Context& context) {
  // A random order breaks ties fairly.
  if (survivors_.empty()) survivors_ = context.random.permutation(arms_);
  if (survivors_.size() > 1) {
    const Count draws = round_budget_ / size_of(survivors_);
    for (const Index arm : survivors_) batch.push_back({arm % experts_, arm / experts_, draws});
  }
  return kSearchStep;
}

void Halving::absorb(const Batch& batch, const Answers& answers) {
  ++round_;
  std::vector<double> scores(answers.size(), kWorst);
  for (std::size_t entry = 0; entry < answers.size(); ++entry) {
    const double mean = answers[entry].mean * scale_[batch[entry].task];
    if (!answers[entry].lost) scores[entry] = absolute_ ? std::abs(mean) : mean;
    if (!recorded_) continue;
    history_.add_row({}, {{"round", round_},
                          {"arm", survivors_[entry]},
                          {"draws", answers[entry].count},
                          {"mean", mean}});
  }
  keep_best(survivors_, scores, (survivors_.size() + 1) / 2);
}

Outcome Halving::outcome() const {
  Outcome outcome;
  outcome.labels.assign(experts_, kUndecided);
  outcome.reasons = {"complete", "budget_spent"};
  outcome.tables["best"].places["arm"] = {survivors_.size() == 1 ? survivors_[0] : kNone};
  outcome.tables["history"] = history_;
  return outcome;
}

void Halving::persist(const Archive& archive, const Batch& pending) {
  archive.value("round", round_, kCounts);
  archive.list("survivors", survivors_, below(arms_));
  for (auto& [name, column] : history_.numbers) archive.scope("history").list(name, column);
  archive.require(pending.empty() || pending.size() == survivors_.size(), "survivors");
}

}  // namespace

std::unique_ptr<Method> make_halving(const Problem& problem, const Settings& settings) {
  return std::make_unique<Halving>(problem.experts, problem.scale, whole_draws(problem.budget),
                                   settings.flag("absolute"), settings.flag("history"));
}

}  // namespace banditclust
