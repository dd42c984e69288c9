// Many runs on built-in bandits, on threads.
#include <string>

#include "bind.h"
#include "core/threads.h"

namespace bc = banditclust;

namespace {

struct Result {
  std::vector<bc::Label> labels;
  std::string status = "failed";
  std::string message;
  std::vector<std::string> steps;
  std::vector<double> by_step;
  std::vector<double> cost_by_step;
  double rounds = 0;
};

Result run_to_end(const bc::Job& job, const bc::Poll& poll) {
  Result result;
  try {
    bc::Driver driver = job.start();
    while (driver.ask(poll)) driver.answer_from(*job.bandit);
    bc::Outcome outcome = driver.outcome();
    result.status = driver.status(outcome);
    result.steps = driver.method().steps();
    result.labels = std::move(outcome.labels);
    result.by_step = driver.ledger().by_step;
    result.cost_by_step = driver.ledger().cost_by_step;
    result.rounds = static_cast<double>(driver.ledger().rounds);
  } catch (const std::exception& failure) {
    result.message = failure.what();
  }
  return result;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
void use_threads(int threads) { bc::allow_threads(threads); }

// [[Rcpp::export(rng = false)]]
Rcpp::List run_batch(const Rcpp::List& setups, int threads) {
  using Rcpp::Named;
  std::vector<bc::Job> jobs;
  jobs.reserve(setups.size());
  for (const Rcpp::List setup : setups) jobs.emplace_back(setup);
  std::vector<Result> results(jobs.size());
  bc::run_jobs(
      bc::size_of(jobs), threads,
      [&](bc::Index number, const bc::Poll& poll) {
        results[number] = run_to_end(jobs[number], poll);
      },
      bc::poll_r);
  Rcpp::List list(results.size());
  for (R_xlen_t place = 0; place < list.size(); ++place) {
    const Result& result = results[place];
    list[place] = Rcpp::List::create(
        Named("groups") = bc::from_one(result.labels), Named("status") = result.status,
        Named("message") = result.message, Named("rounds") = result.rounds,
        Named("cost_by_step") = result.cost_by_step,
        Named("by_step") = bc::named_by_step(result.by_step, result.steps));
  }
  return list;
}
