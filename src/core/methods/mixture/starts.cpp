#include "core/methods/mixture/starts.h"

#include <algorithm>
#include <cmath>

#include "core/model/k_means.h"

namespace banditclust {

Starts::Starts(const Standardised& scores, Stream& random, const Poll& poll)
    : experts_(size_of(scores.rows)),
      columns_(size_of(scores.scales)),
      random_(random),
      poll_(poll) {
  constexpr Index kEnough = 1500;
  rows_.assign(scores.rows.begin(), scores.rows.begin() + std::min(experts_, kEnough));
  // Standard scores would make much of a rare answer on an idle column.
  for (Row& row : rows_) {
    for (Entry& cell : row) {
      const Scale& scale = scores.scales[cell.task];
      if (scale.two_valued) cell.value *= 2 * scale.spread / (scale.high - scale.low);
    }
  }
}

Memberships Starts::leaning_to(std::vector<Label> labels, Index classes, double odds) const {
  labels.resize(experts_, kUndecided);
  return {labels, classes, odds + std::log(std::max(1, classes - 1))};
}

Memberships Starts::clustered(Index classes, double odds) {
  if (classes == 1) return {experts_, 1};
  return leaning_to(k_means(rows_, columns_, classes, random_, poll_), classes, odds);
}

Memberships Starts::seeded(Index classes) {
  return leaning_to(seeded_k_means(rows_, columns_, classes, random_, poll_), classes);
}

Memberships Starts::named(const Examples& examples, Index classes) {
  const Index names = count_names(examples);
  std::vector<std::vector<Tally>> centres(columns_, std::vector<Tally>(names));
  for (const auto& [expert, name] : examples) {
    for (const auto& [column, draws, value] : rows_[expert])
      centres[column][name].add(draws, value);
  }
  std::vector<Label> labels(rows_.size());
  for (Index expert = 0; expert < size_of(labels); ++expert) {
    std::vector<double> distances(names);
    for (const auto& [column, draws, value] : rows_[expert]) {
      // A centre of few draws is shrunk toward the column's, which is zero.
      for (Index name = 0; name < names; ++name) {
        const Tally& centre = centres[column][name];
        distances[name] +=
            draws * std::pow(value - centre.mean * centre.count / (centre.count + 1), 2);
      }
    }
    labels[expert] = static_cast<Label>(std::min_element(distances.begin(), distances.end()) -
                                        distances.begin());
  }
  for (Index groups = names; groups < classes; ++groups)
    labels = with_one_more(rows_, columns_, labels, groups, random_, poll_);
  return leaning_to(labels, classes);
}

Memberships Starts::divided(const Memberships& fewer) {
  std::vector<Label> labels(rows_.size());
  for (Index expert = 0; expert < size_of(labels); ++expert)
    labels[expert] = fewer.likeliest(expert);
  return leaning_to(with_one_more(rows_, columns_, labels, fewer.classes(), random_, poll_),
                    fewer.classes() + 1);
}

std::optional<Memberships> Starts::plainest() const {
  const auto labels = plainest_split(rows_, columns_);
  return labels ? std::optional(leaning_to(*labels, 2)) : std::nullopt;
}

}  // namespace banditclust
