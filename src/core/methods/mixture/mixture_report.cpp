#include "core/methods/mixture/mixture_report.h"

#include "core/methods/mixture/model.h"
#include "core/methods/mixture/strangers.h"
#include "core/model/naming.h"

namespace banditclust {
namespace {

// Each table of classes goes task by task, or expert by expert, with the classes in turn.
void report_tasks(const MixtureFit& fit, Outcome& outcome) {
  auto& tasks = outcome.tables["tasks"].numbers;
  auto& classes = outcome.tables["classes"].numbers;
  double widest = 0;
  for (Index task = 0; task < size_of(fit.tasks); ++task) {
    const Scale& scale = fit.scales[task];
    const double squared = scale.spread * scale.spread;
    tasks["cells"].push_back(scale.cells);
    tasks["separation"].push_back(fit.tasks[task].separation);
    tasks["variance"].push_back(fit.tasks[task].variance * squared);
    tasks["noise"].push_back(scale.noise * squared);
    tasks["lasting"].push_back(scale.correlation);
    tasks["low"].push_back(scale.low);
    tasks["high"].push_back(scale.high);
    for (Label label = 0; label < size_of(fit.shares); ++label) {
      classes["mean"].push_back(scale.centre + fit.of(task, label).mean * scale.spread);
    }
    if (fit.tasks[task].separation <= widest) continue;
    widest = fit.tasks[task].separation;
    outcome.task = task;
  }
}

// Each class's representative is its clearest member.
void report_experts(const Table& table, const Memberships& chances, Outcome& outcome) {
  auto& log_chances = outcome.tables["memberships"].numbers["log_chance"];
  outcome.representatives.assign(chances.classes(), kNone);
  std::vector<double> clearest(chances.classes(), -HUGE_VAL);
  for (Index expert = 0; expert < chances.experts(); ++expert) {
    log_chances.insert(log_chances.end(), chances.of(expert),
                       chances.of(expert) + chances.classes());
    const Label label = table.rows()[expert].empty() ? kUndecided : chances.likeliest(expert);
    outcome.labels.push_back(label);
    if (label == kUndecided || chances.clarity(expert) <= clearest[label]) continue;
    clearest[label] = chances.clarity(expert);
    outcome.representatives[label] = expert;
  }
}

bool leans_at_all(const Memberships& chances) {
  for (Index expert = 0; expert < chances.experts(); ++expert) {
    const Label label = chances.likeliest(expert);
    if (chances.classes() == 1 ||
        chances.of(expert)[label] > chances.of(expert)[label == 0 ? 1 : 0])
      return true;
  }
  return false;
}

Ensemble as_one_group(const Standardised& scores) {
  const Mixture one(scores, {size_of(scores.rows), 1});
  return {{{one.with_abilities([] {}).memberships(), 1}}, {}};
}

}  // namespace

Outcome mixture_report(const Readings& readings, const Standardised& scores, const Ensemble& fitted,
                       const Examples& examples, Index first_newcomer) {
  const Ensemble ensemble = fitted.finds_one_group() ? as_one_group(scores) : fitted;
  std::vector<MixtureFit> fits;
  fits.reserve(ensemble.fits().size());
  for (const Ensemble::Fit& fit : ensemble.fits())
    fits.emplace_back(scores, Mixture(scores, fit.memberships));
  const Memberships chances = with_names(average(ensemble.fits()), examples);
  Outcome outcome;
  report_experts(readings.table(), chances, outcome);
  const Misfits misfits = misfits_of({scores, ensemble.leader()}, scores);
  for (const Index expert : misfits.experts) {
    outcome.findings.push_back({Finding::Kind::misfit, expert});
    if (expert >= first_newcomer) outcome.labels[expert] = kUndecided;
  }
  outcome.reasons = usual_reasons(outcome.labels, leans_at_all(chances));

  const auto share = [&chances](Index expert, Label label) {
    return chances.chance(expert, label);
  };
  outcome.tables["profiles"] = readings.table().group_means(chances.classes(), share);
  outcome.tables["options"] = readings.choices().group_shares(chances.classes(), share);
  report_tasks(fits.front(), outcome);
  for (const auto& [classes, evidence] : fitted.tried()) {
    outcome.tables["tried"].numbers["k"].push_back(classes);
    outcome.tables["tried"].numbers["evidence"].push_back(evidence);
  }
  Model(fits, ensemble, misfits.threshold)
      .persist(Archive(outcome.tables["model"].numbers, Archive::Mode::write),
               readings.table().tasks());
  return outcome;
}

}  // namespace banditclust
