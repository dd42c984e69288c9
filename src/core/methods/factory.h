// Makes a built-in method from its name.
#pragma once

#include <memory>
#include <string>

#include "core/methods/method.h"

namespace banditclust {

std::unique_ptr<Method> make_method(const std::string& name, const Problem& problem,
                                    const Settings& settings);

}  // namespace banditclust
