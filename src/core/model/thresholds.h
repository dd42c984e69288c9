// When evidence counts as clear, for the mixture and for all that is planned from it. No proof
// rests on any of these. Every other constant stands beside the code that it tunes.
#pragma once

namespace banditclust {

// Log odds of this size leave little doubt.
constexpr double kClearOdds = 3;
// An expert with such log odds for its group gains little from further answers.
constexpr double kSettledOdds = 6;
// Log odds of this size leave no doubt, so that the other side may be ignored.
constexpr double kCertainOdds = 25;
// An expert whose chance of a group is below this is left out of that group's sums.
constexpr double kLeastMembership = 1e-3;
// An estimate may be off by so many standard errors through luck alone.
constexpr double kLuckErrors = 2;
// A further group is plain if it raises the mixture's score by so much.
constexpr double kFurtherGroupScore = 6;
// So many experts may be odd ones rather than a group.
constexpr int kFringe = 2;

}  // namespace banditclust
