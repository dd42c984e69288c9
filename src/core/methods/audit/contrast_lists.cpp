#include "core/methods/audit/contrast_lists.h"

#include <set>

namespace banditclust {
namespace {

// Where a group's experts vary, a contrast should have so many tasks, lest one habit decide.
constexpr Index kFewestTasks = 8;

using Term = Contrast::Term;
constexpr std::array<std::pair<const char*, double Term::*>, 6> kTermFields{
    {{"from", &Term::from},
     {"to", &Term::to},
     {"own", &Term::own},
     {"rival", &Term::rival},
     {"variance", &Term::variance},
     {"edge", &Term::edge}}};

}  // namespace

Contrasts fix_contrasts(const Problem& problem, const Settings& settings,
                        const std::vector<GroupMean>& surveyed) {
  std::vector<GroupMean> means;
  std::set<std::pair<Index, Label>> known;
  for (Index row = 0; row < settings.rows("means.task"); ++row) {
    const double cells = settings.at("means.cells", row);
    means.push_back({settings.place("means.task", row, problem.tasks),
                     settings.place("means.group", row, problem.most_groups),
                     settings.at("means.option", row),
                     {cells, settings.at("means.mean", row),
                      cells * std::pow(settings.at("means.sd", row), 2)}});
    known.emplace(means.back().task, means.back().label);
  }
  // The fit's own means stay as they were, so that a whole group can be seen to have moved.
  for (const GroupMean& mean : surveyed) {
    if (known.count({mean.task, mean.label}) == 0) means.push_back(mean);
  }
  std::vector<TaskScale> scales;
  scales.reserve(problem.tasks);
  for (Index task = 0; task < problem.tasks; ++task)
    scales.push_back(
        {settings.at("low", task), settings.at("high", task), settings.at("sigma", task)});
  const bool repeats = settings.flag("repeats");
  const Index fewest = repeats ? kFewestTasks : kMostContrastTasks;
  return contrasts_of(means, scales, problem.most_groups, settings.flag("exact") ? 1 : fewest,
                      !repeats, problem.prices);
}

void report_contrasts(const Contrasts& contrasts, Outcome& outcome) {
  Frame& listed = outcome.tables["contrasts"];
  Frame& terms = outcome.tables["terms"];
  for (Label label = 0; label < size_of(contrasts); ++label) {
    for (const Contrast& contrast : contrasts[label]) {
      listed.add_row({{"label", label}, {"rival", contrast.rival}},
                     {{"tasks", size_of(contrast.terms)},
                      {"bound", contrast.bound},
                      {"drift", contrast.drift}});
      for (const Term& term : contrast.terms) {
        terms.add_row({{"task", term.task}, {"kind", static_cast<Index>(term.kind)}});
        for (const auto& [name, field] : kTermFields) terms.numbers[name].push_back(term.*field);
      }
    }
  }
}

Contrasts stored_contrasts(const Problem& problem, const Settings& settings) {
  constexpr Index kKinds = static_cast<Index>(Term::Kind::outside) + 1;
  Contrasts contrasts(problem.most_groups);
  Index next = 0;
  for (Index row = 0; row < settings.rows("contrasts.label"); ++row) {
    Contrast contrast{settings.place("contrasts.rival", row, problem.most_groups, true),
                      {},
                      settings.at("contrasts.bound", row),
                      settings.at("contrasts.drift", row)};
    for (const Index end = next + 1 + settings.place("contrasts.tasks", row, problem.tasks);
         next < end; ++next) {
      Term& term = contrast.terms.emplace_back();
      term.task = settings.place("terms.task", next, problem.tasks);
      term.kind = static_cast<Term::Kind>(settings.place("terms.kind", next, kKinds));
      for (const auto& [name, field] : kTermFields)
        term.*field = settings.at(std::string("terms.") + name, next);
    }
    // This audit's bandit may have the tasks in another order.
    std::sort(contrast.terms.begin(), contrast.terms.end(),
              [](const Term& one, const Term& other) { return one.task < other.task; });
    contrasts[settings.place("contrasts.label", row, problem.most_groups)].push_back(
        std::move(contrast));
  }
  return contrasts;
}

}  // namespace banditclust
