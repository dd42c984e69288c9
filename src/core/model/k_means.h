// k-means, on rows that may have gaps.
#pragma once

#include <optional>
#include <vector>

#include "core/methods/method.h"
#include "core/model/table.h"

namespace banditclust {

// The best of several starts: the spectral one, the widest column, and random rows.
// Every column of `rows` must be centred. An empty row stays undecided, and so do all rows if no
// two of them differ.
std::vector<Label> two_means(const Rows& rows, Index tasks, Stream& random, const Poll& poll);

// For more groups, the best of splitting in two again and again, and of starts from far-apart rows.
std::vector<Label> k_means(const Rows& rows, Index tasks, Index groups, Stream& random,
                           const Poll& poll);

// From just one random start of the last kind.
std::vector<Label> seeded_k_means(const Rows& rows, Index tasks, Index groups, Stream& random,
                                  const Poll& poll);

// Gives label `groups` to one half of the group that gains most from a cut in two.
std::vector<Label> with_one_more(const Rows& rows, Index tasks, std::vector<Label> labels,
                                 Index groups, Stream& random, const Poll& poll);

// The two clumps of the task that falls apart most plainly, if a task with finely graded values
// does. Among many idle tasks, k-means would miss it. Rows without that task stay undecided.
std::optional<std::vector<Label>> plainest_split(const Rows& rows, Index tasks);

// Each row's score on the leading singular vector, with gaps read as zero, after at most
// `most_steps` of power iteration.
std::vector<double> spectral_scores(const Rows& rows, Index tasks, int most_steps, Stream& random,
                                    const Poll& poll);

}  // namespace banditclust
