// What a method is asked to do: the goal, the resources, and what is known.
#pragma once

#include <memory>
#include <vector>

#include "core/allowance.h"
#include "core/examples.h"
#include "core/noise/noise.h"
#include "core/outcome.h"
#include "core/prices.h"

namespace banditclust {

// Experts who joined later: from `first` up to the next addition's, or to the last.
struct Addition {
  Index first = 0;
  double delta = 0;  // what they bring to the error budget
};

// What an earlier run among the first experts has shown, and what it has left of its delta.
struct Knowledge {
  struct Expert {
    Label label = kUndecided;
    Label guess = kUndecided;
    Index task = kNone;  // that it was asked most
    double draws = 0;
    double mean = 0;
    double threshold = 0;  // log(1 / alpha) for all its further trials; infinite if it gets none
  };

  std::vector<Expert> experts;
  std::vector<Index> representatives;  // by label
  bool has_all_groups = false;         // had the search for groups ended?
  std::vector<TaskLimits> limits;
  double limits_delta = 0;
  std::vector<Finding> findings;

  Knowledge(const Archive& archive, Index most_experts, Index tasks);
};

struct Problem {
  Index experts = 0;
  Index tasks = 0;

  // The goal. The number of groups lies in this range.
  Index fewest_groups = 2;
  Index most_groups = 2;
  double delta = 0;          // for the experts before the first addition, unless they are `known`
  double mistakes = 0;       // the share of the experts whose labels may be wrong
  double lenient_share = 0;  // of delta, for the trials of which so many may fail
  // Has a stored run had such trials under a bound that needs them to be independent?
  bool independent_trials = false;

  // The resources.
  double budget = 0;  // in the unit of the prices
  Prices prices;
  Allowance allowance;

  // The answers.
  const Noise* noise = &known_noise();
  std::vector<double> scale;  // what each task's answers have been divided by
  double origin = 0;          // what was taken off them first
  bool retries = false;       // is an NA a failed query, rather than a lost cell?

  // What is known. The first three are hints, and never evidence.
  std::vector<Label> labels;
  std::vector<Index> likely_tasks;  // the best first
  Examples examples;
  std::vector<Addition> additions;
  std::shared_ptr<const Knowledge> known;

  Index first_newcomer() const { return additions.empty() ? experts : additions.front().first; }
  // A share such as 0.29 is stored as a little less.
  double allowed_mistakes() const { return std::floor(mistakes * first_newcomer() * (1 + 1e-12)); }
};

}  // namespace banditclust
