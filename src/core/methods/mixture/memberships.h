#pragma once

#include <cmath>
#include <vector>

#include "core/methods/method.h"

namespace banditclust {

// Each expert's log chance of each class.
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

  // Takes log chances up to a constant, and returns that constant.
  double set(Index expert, const std::vector<double>& logs);
  Memberships without(Label label) const;
  void persist(const Archive& archive, Range classes);

 private:
  std::size_t place(Index expert) const { return static_cast<std::size_t>(expert) * classes_; }

  Index classes_;
  std::vector<double> logs_;
};

}  // namespace banditclust
