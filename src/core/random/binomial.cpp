#include "core/random/binomial.h"

#include <boost/random/binomial_distribution.hpp>

namespace banditclust {

Count binomial(Count trials, double chance, Stream& noise) {
  if (chance <= 0) return 0;
  if (chance >= 1) return trials;
  // Setting up Boost's sampler costs more than a few coin flips.
  constexpr Count kFewTrials = 32;
  if (trials > kFewTrials) {
    return boost::random::binomial_distribution<Count, double>(trials, chance)(noise);
  }
  Count successes = 0;
  for (Count trial = 0; trial < trials; ++trial) successes += noise.uniform() < chance ? 1 : 0;
  return successes;
}

}  // namespace banditclust
