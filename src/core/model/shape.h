// A mixture will cut any cloud into parts. This asks whether its groups are more than that.
#pragma once

#include "core/model/selection.h"

namespace banditclust {

// Two groups are slices of one if their members' spread is at least this share of their gap. Halves
// of a uniform law have 0.29.
constexpr double kWidestSpread = 0.26;

// Fewer experts than this cannot show that two groups are slices of one.
constexpr Index kFewestForShape = 15;

enum class Shape : int { unchecked, groups, one_group, continuum };

// Is the score of the fit's groups above that of one group `by` so much, if there are no factors?
bool beats_one_group(const Data& data, const Selection& fit, double by, const Poll& poll);

// Is it so, or do the groups clearly predict held-out rows better than one group does?
bool predicts_better(const Data& data, const Selection& fit, double by, const Poll& poll);

// Do some two groups, or `all` pairs of them, lie further apart than slices of one spread would?
bool thins_out(const Data& data, const Selection& fit, bool all, const Poll& poll);

Shape shape_of(const Data& data, const Selection& fit, const Poll& poll);

inline void report(Shape shape, Outcome& outcome) {
  if (shape == Shape::one_group) outcome.add({Finding::Kind::one_group});
  if (shape == Shape::continuum) outcome.add({Finding::Kind::continuum});
}

}  // namespace banditclust
