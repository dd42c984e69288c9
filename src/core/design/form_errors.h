// A short form, with its errors judged on rows that had no part in choosing it.
#pragma once

#include <vector>

#include "core/design/test_form.h"
#include "core/model/observations.h"

namespace banditclust {

struct FormRequest {
  std::vector<double> prices;  // by task
  std::vector<Index> barred;   // tasks, ascending
  Index size = 0;
  bool wants_errors = false;
};

// `read` is what the mixture was fitted to. If it has no whole rows, or errors are not wanted, they
// are the model's own.
std::vector<TestForm::Item> short_form(const Mixture& mixture, const Observations& read,
                                       const FormRequest& request, const Poll& poll);

}  // namespace banditclust
