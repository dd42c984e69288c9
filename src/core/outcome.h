// What a method has found so far.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/archive.h"

namespace banditclust {

// Named columns of equal length. Experts, tasks and labels are `places`, which R counts from 1.
struct Frame {
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<Index>> places;

  void add_row(std::initializer_list<std::pair<const char*, Index>> its_places,
               std::initializer_list<std::pair<const char*, double>> its_numbers = {}) {
    for (const auto& [name, place] : its_places) places[name].push_back(place);
    for (const auto& [name, number] : its_numbers) numbers[name].push_back(number);
  }
};

// A fit's status, for each way in which a run can stop.
struct Reasons {
  std::string at_end;     // the method proposes nothing more
  std::string at_budget;  // it does, but the budget is short
};

// `split`: were two experts shown to differ?
inline Reasons usual_reasons(const std::vector<Label>& labels, bool split) {
  const bool all_labelled = std::find(labels.begin(), labels.end(), kUndecided) == labels.end();
  return {all_labelled ? "complete" : "data_exhausted", split ? "budget_spent" : "no_split"};
}

// What a method that plans within its resources lacked, when it last asked nothing.
enum class End : int { none, rounds, budget, data };

// A way in which the answers contradict the model.
struct Finding {
  enum class Kind : int {
    misfit,          // the `expert` fits no group
    experts_differ,  // within a group, on the task that labelled them
    drifted,         // a group's mean has moved
    further_group,   // the `expert` and the `other` have one label, and differ on the `task`
    continuum,       // the experts do not thin out between some two groups
    one_group,       // the groups predict no better than one does
    // The `expert` is a reference, by which nobody can be judged.
    constant_reference,  // It gives the same answer to nearly every task.
    unequal_references,  // It and the others of its group are not one model.
    erratic_references   // They agree too seldom.
  };
  static constexpr std::array kNames{"misfit",
                                     "experts_differ",
                                     "drifted",
                                     "further_group",
                                     "continuum",
                                     "one_group",
                                     "constant_reference",
                                     "unequal_references",
                                     "erratic_references"};

  Kind kind = Kind::misfit;
  Index expert = kNone;
  Index other = kNone;
  Index task = kNone;
};

inline void persist_findings(const Archive& archive, std::vector<Finding>& findings, Index experts,
                             Index tasks) {
  archive.length("kind", findings);
  archive.field("kind", findings, &Finding::kind, below(Finding::kNames.size()));
  archive.field("expert", findings, &Finding::expert, none_or_below(experts));
  archive.field("other", findings, &Finding::other, none_or_below(experts));
  archive.field("task", findings, &Finding::task, none_or_below(tasks));
}

// What is known of one group's mean on one task.
struct TaskLimits {
  Index task = 0;
  Label label = 0;
  Tally draws;
  double lower = 0;
  double upper = 0;
  double scale = 1;  // with which a draw is sub-Gaussian, at the most
};

struct Outcome {
  std::vector<Label> labels;
  Reasons reasons;
  Index task = kNone;                  // the one that mattered most
  std::vector<Index> representatives;  // by label
  std::map<std::string, Frame> tables;
  std::vector<TaskLimits> limits;  // task by task with the labels in turn, `task` first
  std::vector<Finding> findings;

  // Whoever is unlike every group has no label.
  void add(const Finding& finding) {
    findings.push_back(finding);
    if (finding.kind == Finding::Kind::misfit) labels.at(finding.expert) = kUndecided;
  }
  // A check of the model that `wanted` so much more to spend.
  void note_check(bool begun, bool whole, double wanted = 0) {
    tables["check"].add_row({}, {{"begun", begun}, {"whole", whole}, {"wanted", wanted}});
  }
  void add_misfits(const std::vector<Index>& experts) {
    for (const Index expert : experts) add({Finding::Kind::misfit, expert});
  }
};

}  // namespace banditclust
