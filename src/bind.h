// Builds the core's objects from the lists that R/engine.R prepares.
#pragma once

#include <Rcpp/Lightest>
#include <functional>
#include <memory>

#include "core/runner/driver.h"

namespace banditclust {

// Null for a bandit whose answers come from R. It borrows from `bandit`, which must outlive it.
std::unique_ptr<Bandit> bandit_from(const Rcpp::List& bandit);

// Everything for one run. `start` touches no R object, so any thread may call it.
struct Job {
  explicit Job(const Rcpp::List& setup);

  std::unique_ptr<Bandit> bandit;
  std::function<Driver()> start;
};

// Labels as 1, 2 or NA.
Rcpp::IntegerVector groups_from(const std::vector<Label>& labels);

const char* name_of(Status status);

// Lets R act on an interrupt or a time limit. Either unwinds the C++ stack and then goes on as
// itself, whereas Rcpp::checkUserInterrupt() would turn a time limit's error into an interrupt.
void poll_r();

}  // namespace banditclust
