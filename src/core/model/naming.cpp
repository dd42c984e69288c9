#include "core/model/naming.h"

#include <algorithm>

namespace banditclust {
namespace {

// About one name is expected to be false, among those that were given and so many more.
constexpr double kSureNames = 18;

}  // namespace

Index count_names(const Data& data) {
  return data.names.empty() ? 0 : *std::max_element(data.names.begin(), data.names.end()) + 1;
}

Index count_named(const Data& data) {
  return size_of(data.names) -
         static_cast<Index>(std::count(data.names.begin(), data.names.end(), kNone));
}

Naming::Naming(const Data& data, const Memberships& groups) : names_(&data.names) {
  const Index names = count_names(data);
  const Index labels = groups.groups();
  if (names == 0 || labels == 1) return;
  std::vector<double> bearers(static_cast<std::size_t>(names) * labels);
  const auto of = [&](Index name, Label label) -> double& {
    return bearers[static_cast<std::size_t>(name) * labels + label];
  };
  for (Index expert = 0; expert < size_of(data.names); ++expert) {
    for (Label label = 0; label < labels && data.names[expert] != kNone; ++label)
      of(data.names[expert], label) += groups.chance(expert, label);
  }
  labels_.assign(names, kNone);
  for (Index matched = 0; matched < std::min(names, labels); ++matched) {
    const Index most = place_of_most(bearers);
    const Index name = most / labels;
    labels_[name] = most % labels;
    for (Label label = 0; label < labels; ++label) of(name, label) = -1;
    for (Index other = 0; other < names; ++other) of(other, labels_[name]) = -1;
  }
  const double false_share = 1 / (count_named(data) + kSureNames);
  log_true_ = std::log1p(-false_share);
  log_false_ = std::log(false_share / (labels - 1));
}

}  // namespace banditclust
