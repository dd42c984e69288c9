// What a fitted mixture says of each task. Gaps are in standard deviations within a group.
#pragma once

#include <vector>

#include "core/model/mixture.h"

namespace banditclust {

struct TaskSummary {
  double cells = 0;
  double separation = 0;  // a typical gap between two groups
  double error = 0;       // its standard error
  double correlation = kUsualCorrelation;
};

// If the answers have known `units`, tasks that hardly vary in them are in less doubt.
std::vector<TaskSummary> task_summaries(const Mixture& mixture, const Table& table,
                                        const std::vector<double>& units = {});

// The log odds that one answer to each task is expected to add between two groups.
std::vector<double> divergences(const Mixture& mixture, const Table& table, Label one, Label other);

}  // namespace banditclust
