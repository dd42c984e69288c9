#include "core/methods/relay.h"

namespace banditclust {

std::unique_ptr<Method> make_relay(const Problem& problem, const Settings& /*settings*/) {
  return std::make_unique<Relay>(problem.experts);
}

}  // namespace banditclust
