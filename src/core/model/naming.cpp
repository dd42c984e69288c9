#include "core/model/naming.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

constexpr double kFalse = 0.05;  // the chance that a name is

// The log chance of what was said of an example, if its name is a class's, and if it is not.
double if_named(double chance) { return std::log(kFalse + (1 - kFalse) * chance); }
double if_not_named(double chance) { return if_named(1 - chance); }

}  // namespace

Memberships with_names(Memberships chances, const Examples& examples) {
  const Index classes = chances.classes();
  // By name and class: the log chance of all the examples, if that class has that name.
  std::vector<std::vector<double>> support(count_names(examples), std::vector<double>(classes));
  for (const auto& [expert, own] : examples) {
    for (Label label = 0; label < classes; ++label) {
      const double chance = chances.chance(expert, label);
      for (Index name = 0; name < size_of(support); ++name)
        support[name][label] += name == own ? if_named(chance) : if_not_named(chance);
    }
  }
  std::vector<Explanation> explained(classes);
  for (const auto& [expert, name] : examples) {
    // An example does not vouch for itself.
    std::vector<double> odds = support[name];
    for (Label label = 0; label < classes; ++label)
      odds[label] -= if_named(chances.chance(expert, label));
    const double most = *std::max_element(odds.begin(), odds.end());
    double total = 0;
    for (double& each : odds) total += each = std::exp(each - most);
    for (Label label = 0; label < classes; ++label) {
      const double prior = kFalse / classes + (1 - kFalse) * odds[label] / total;
      explained[label] = {chances.of(expert)[label] + std::log(prior),
                          chances.ability(expert, label)};
    }
    chances.set(expert, explained);
  }
  return chances;
}

}  // namespace banditclust
