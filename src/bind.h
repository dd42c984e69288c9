// Builds the core's objects from the lists that R/run-plan.R prepares.
#pragma once

#include <Rcpp/Lightest>
#include <functional>
#include <memory>

#include "core/runner/driver.h"

namespace banditclust {

// Lets R act on an interrupt or a time limit. Either unwinds the C++ stack and then goes on as
// itself, whereas Rcpp::checkUserInterrupt() would turn a time limit's error into an interrupt.
void poll_r();
// That costs more than a small round, so this does it by the clock, and then calls `tick`.
Poll paced_poll(Poll tick = [] {});

// Null for a bandit whose answers come from R. It borrows from `bandit`, which must outlive it.
std::unique_ptr<Bandit> bandit_from(const Rcpp::List& bandit);

// Everything for one run. `start` touches no R object, so any thread may call it.
struct Job {
  explicit Job(const Rcpp::List& setup);

  std::unique_ptr<Bandit> bandit;
  std::function<Driver()> start;
};

// One run, held by R through an external pointer.
struct Run {
  explicit Run(const Rcpp::List& setup) : setup(setup), job(setup), driver(job.start()) {}
  static Run& at(SEXP pointer) { return *Rcpp::XPtr<Run>(pointer).checked_get(); }

  // Driver::ask(), which R may interrupt.
  bool ask() { return driver.ask(poll); }

  Rcpp::List setup;  // keeps alive the arrays that the bandit borrows
  Job job;
  Driver driver;
  Poll poll = paced_poll();
};

Columns columns_from(const Rcpp::List& list);
Rcpp::List table_from(const Frame& frame);

// Experts, tasks or labels, counted from 1 and with NA for none.
Rcpp::IntegerVector from_one(const std::vector<Index>& places);

// The other way round.
std::vector<Index> from_zero(std::vector<int> counted);

// NA where a cell gave nothing.
Rcpp::NumericVector means_of(const Answers& answers);

Rcpp::NumericVector named_by_step(const std::vector<double>& queries,
                                  const std::vector<std::string>& steps);

}  // namespace banditclust
