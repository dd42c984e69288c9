#pragma once

#include <cmath>
#include <vector>

#include "core/methods/method.h"

namespace banditclust {

// What is known of an expert's ability, if it is in some class.
struct Ability {
  double mean = 0;
  double variance = 1;
};

// How well one class explains an expert's cells.
struct Explanation {
  double log_density = 0;
  Ability ability;
};

// Each expert's log chance of each class and, if the model has abilities, its ability there.
class Memberships {
 public:
  Memberships(Index experts, Index classes);
  // Experts lean to their labels by these log `odds`.
  Memberships(const std::vector<Label>& labels, Index classes, double odds);

  Index classes() const { return classes_; }
  Index experts() const { return static_cast<Index>(logs_.size() / classes_); }
  const double* of(Index expert) const { return &logs_[place(expert)]; }
  double chance(Index expert, Label label) const { return std::exp(of(expert)[label]); }
  Label likeliest(Index expert) const;
  // The log odds of that class against all others.
  double clarity(Index expert) const;

  bool has_abilities() const { return !abilities_.empty(); }
  Ability ability(Index expert, Label label) const {
    return has_abilities() ? abilities_[place(expert) + label] : Ability{};
  }
  void set_ability(Index expert, Label label, Ability ability) {
    if (has_abilities()) abilities_[place(expert) + label] = ability;
  }

  // Takes log densities up to a constant, and returns that constant.
  double set(Index expert, const std::vector<Explanation>& classes);

  Memberships with_abilities(bool wanted) const;
  // Of these experts only, in this order.
  Memberships among(const std::vector<Index>& experts) const;
  // The other way round: these experts are at those `places` among so many.
  Memberships spread(const std::vector<Index>& places, Index experts) const;
  // Of these classes only, in this order.
  Memberships with_classes(const std::vector<Label>& labels) const;
  Memberships without(Label label) const;
  void persist(const Archive& archive, Range classes);

 private:
  std::size_t place(Index expert) const { return static_cast<std::size_t>(expert) * classes_; }
  Memberships part(const std::vector<Index>& experts, const std::vector<Label>& labels) const;

  Index classes_;
  std::vector<double> logs_;
  std::vector<Ability> abilities_;
};

}  // namespace banditclust
