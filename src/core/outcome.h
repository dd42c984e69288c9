// What a method has found so far.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "core/batch.h"

namespace banditclust {

// Named columns of equal length. Experts, tasks and labels are `places`, which R counts from 1.
struct Frame {
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<Index>> places;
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

struct Outcome {
  std::vector<Label> labels;
  Reasons reasons;
  Index task = kNone;                  // the one that mattered most
  std::vector<Index> representatives;  // by label
  std::map<std::string, Frame> tables;
};

}  // namespace banditclust
