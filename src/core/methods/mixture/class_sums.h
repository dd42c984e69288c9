#pragma once

namespace banditclust {

// One class's standard scores on one column, weighted by the experts' memberships.
struct ClassSums {
  double cells = 0;
  double weight = 0;
  double total = 0;
  double squares = 0;
  double abilities = 0;
  double ability_squares = 0;
  double products = 0;  // of score and ability

  // As if every member had an ability of zero.
  ClassSums without_abilities(double loading) const {
    return {cells, weight, total - loading * abilities,
            squares - loading * (2 * products - loading * ability_squares)};
  }
};

}  // namespace banditclust
