#include "core/model/starts.h"

#include <algorithm>
#include <utility>

#include "core/model/components.h"

namespace banditclust {
namespace {

// So many components are kept beyond one for each group, since factors take some.
constexpr int kSpareComponents = 4;
// So many power steps are enough for components that only start a fit.
constexpr int kStartingSteps = 12;
// These are the random starts of k-means, in a usual search and in a thorough one.
constexpr int kUsualTries = 4;
constexpr int kThoroughTries = 24;
// A thorough search also has so many single runs, which need not agree with the best of k-means.
constexpr int kSingleRuns = 2;
// A further group may start from this share of the experts, whom the fit explains worst.
constexpr double kWorstShare = 0.05;
// With so many named experts for each group, the fit is a classifier.
constexpr Index kManyNamed = 10;

Rows as_rows(const std::vector<Component>& components, Index count, bool whitened) {
  Rows rows(components.front().scores.size());
  for (Index place = 0; place < count; ++place) {
    const auto& [scores, size] = components[place];
    for (std::size_t expert = 0; expert < rows.size(); ++expert)
      rows[expert].push_back({place, 1, scores[expert] * (whitened ? 1 : size)});
  }
  return rows;
}

}  // namespace

double cells_a_row(const Data& data) { return count_cells(data.rows) / size_of(data.rows); }

Starts::Starts(const Data& data, Index most_groups, Examples examples, const Poll& poll)
    : rows_(data.rows),
      columns_(size_of(data.columns)),
      examples_(std::move(examples)),
      poll_(poll) {
  if (!data.names.empty()) examples_.clear();
  for (Index expert = 0; expert < size_of(data.names); ++expert) {
    if (data.names[expert] != kNone) examples_.push_back({expert, data.names[expert]});
  }
  for (Row& row : rows_) {
    // Standard scores would make much of a rare answer on an idle column.
    for (auto& [column, weight, value] : row) {
      if (!data.columns[column].is_graded()) value = 2 * (value - data.columns[column].share);
      if (weight < 1) value *= weight;
    }
  }
  const Index count = std::min({most_groups + kSpareComponents, columns_, size_of(rows_)});
  const auto components =
      principal_components(rows_, columns_, count, kStartingSteps, random_, poll);
  is_wide_ = cells_a_row(data) > kWide;
  whitened_ = as_rows(components, std::min(count, most_groups), true);
  if (!is_wide_) return;
  rows_ = as_rows(components, count, false);
  columns_ = count;
}

std::vector<Labels> Starts::fresh(Index groups, bool thorough) {
  if (groups == 1) return {Labels(rows_.size())};
  const int tries = thorough ? kThoroughTries : kUsualTries;
  std::vector<Labels> starts{k_means(rows_, columns_, groups, tries, random_, poll_)};
  const Index names = count_names(examples_);
  if (names > 1 && names <= groups) starts.push_back(named(groups));
  if (Labels plain = groups == 2 ? plainest_split(rows_, columns_) : Labels{}; !plain.empty())
    starts.push_back(std::move(plain));
  if (!thorough) return starts;
  const Index components = size_of(whitened_.front());
  starts.push_back(k_means(whitened_, components, groups, tries, random_, poll_));
  for (int start = 0; !is_wide_ && start < kSingleRuns; ++start) {
    starts.push_back(seeded_k_means(rows_, columns_, groups, random_, poll_));
    starts.push_back(seeded_k_means(whitened_, components, groups, random_, poll_));
  }
  return starts;
}

bool Starts::are_named(Index groups) const {
  return size_of(examples_) >= kManyNamed * groups && count_names(examples_) == groups;
}

Labels Starts::named(Index groups) {
  const Index names = count_names(examples_);
  // A centre of few draws is shrunk toward the column's, which is zero.
  std::vector<std::vector<Tally>> centres(names, std::vector<Tally>(columns_, {1, 0, 0}));
  for (const auto& [expert, name] : examples_) {
    for (const auto& [column, draws, value] : rows_[expert])
      centres[name][column].add(draws, value);
  }
  Labels labels;
  for (const Row& row : rows_) {
    std::vector<double> nearness(names);
    for (Index name = 0; name < names; ++name) {
      for (const auto& [column, draws, value] : row)
        nearness[name] -= draws * std::pow(value - centres[name][column].mean, 2);
    }
    labels.push_back(place_of_most(nearness));
  }
  for (const auto& [expert, name] : examples_) labels[expert] = name;
  return divided(rows_, columns_, labels, names, groups, random_, poll_);
}

std::vector<Labels> Starts::grown(const Fit& fewer) {
  const Index groups = fewer.mixture().groups();
  Labels labels = fewer.memberships().labels();
  const Labels halved = divided(rows_, columns_, labels, groups, groups + 1, random_, poll_);
  // A few unusual rows of a wide table make a component of their own.
  if (is_wide_) return {halved};
  std::vector<double> surprises;
  for (const Row& row : fewer.residuals()) {
    double excess = 0;
    for (const Entry& cell : row) excess += cell.value * cell.value - 1;
    surprises.push_back(excess / std::sqrt(std::max(1, size_of(row))));
  }
  const std::vector<Index> worst = best_first(surprises, random_);
  for (Index place = 0; place < kWorstShare * size_of(labels); ++place)
    labels[worst[place]] = groups;
  return {halved, labels};
}

}  // namespace banditclust
