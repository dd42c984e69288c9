// A score needs an answer on each of its tasks, so an expert with a closed cell needs another.
#pragma once

#include <vector>

#include "core/methods/batched/certifier.h"

namespace banditclust {

bool can_take(const Score& score, Index expert, const Cells& cells);

// A score of two groups that the expert can take, or kNone.
Index usable_score(const std::vector<Score>& scores, Label one, Label other, Index expert,
                   const Cells& cells);

// The groups that a trial has not ruled out, the likeliest first.
std::vector<Label> open_groups(const Trials& trials, Index trial, const std::vector<double>& logs);

// Adds scores for the experts on trial who lack one, on tasks that the representatives have too.
void add_spare_scores(Certifier& certifier, const Table& table, const Cells& cells);

}  // namespace banditclust
