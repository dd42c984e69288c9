#include "core/methods/factory.h"

namespace banditclust {

// A line for each method. Its own source file defines `make_<name>()`.
// clang-format off
#define BANDITCLUST_METHODS(METHOD) \
  METHOD(audit) \
  METHOD(batched) \
  METHOD(halving) \
  METHOD(mixture) \
  METHOD(nearest) \
  METHOD(relay) \
  METHOD(sequential) \
  METHOD(three_step) \
  METHOD(uniform)
// clang-format on

#define DECLARE(name) std::unique_ptr<Method> make_##name(const Problem&, const Settings&);
BANDITCLUST_METHODS(DECLARE)

std::unique_ptr<Method> make_method(const std::string& name, const Problem& problem,
                                    const Settings& settings) {
#define MAKE(known) \
  if (name == #known) return make_##known(problem, settings);
  BANDITCLUST_METHODS(MAKE)
  throw BadState("method");
}

}  // namespace banditclust
