// One run, held by R through an external pointer. Experts and tasks cross over counted from 1,
// except in a method's details and stored state.
#include <chrono>

#include "bind.h"

namespace bc = banditclust;

namespace {

using Clock = std::chrono::steady_clock;

struct Run {
  explicit Run(const Rcpp::List& setup) : setup(setup), job(setup), driver(job.start()) {}

  // A check for interrupts costs more than a small round, so it is made by the clock.
  bool ask() {
    return driver.ask([this] {
      if (Clock::now() < next_check) return;
      next_check = Clock::now() + kCheckEvery;
      bc::poll_r();
    });
  }

  static constexpr std::chrono::milliseconds kCheckEvery{50};
  Rcpp::List setup;  // keeps alive the arrays that the bandit borrows
  bc::Job job;
  bc::Driver driver;
  Clock::time_point next_check = Clock::now() + kCheckEvery;
};

Run& run_at(SEXP pointer) { return *Rcpp::XPtr<Run>(pointer).checked_get(); }

Rcpp::List list_from(const bc::Columns& columns) {
  Rcpp::List list(columns.size());
  Rcpp::CharacterVector names(columns.size());
  R_xlen_t place = 0;
  for (const auto& [name, column] : columns) {
    names[place] = name;
    list[place++] = column;
  }
  list.names() = names;
  return list;
}

int from_one(bc::Index index) { return index == bc::kNone ? NA_INTEGER : index + 1; }

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP run_open(const Rcpp::List& setup, const Rcpp::List& state) {
  auto run = std::make_unique<Run>(setup);
  if (state.size() > 0) {
    bc::Columns columns;
    const Rcpp::CharacterVector names = state.names();
    for (R_xlen_t place = 0; place < names.size(); ++place) {
      columns[Rcpp::as<std::string>(names[place])] = Rcpp::as<std::vector<double>>(state[place]);
    }
    run->driver.persist(bc::Archive(columns, bc::Archive::Mode::read));
  }
  return Rcpp::XPtr<Run>(run.release());
}

// R's collector does not see this memory, so it is freed as soon as the run is over.
// [[Rcpp::export(rng = false)]]
void run_close(SEXP pointer) { Rcpp::XPtr<Run>(pointer).release(); }

// Runs on a built-in bandit for about `seconds`. Returns the queries so far, or NA at the end.
// [[Rcpp::export(rng = false)]]
double run_advance(SEXP pointer, double seconds) {
  Run& run = run_at(pointer);
  const auto until = Clock::now() + std::chrono::duration<double>(seconds);
  while (run.ask()) {
    run.driver.answer_from(*run.job.bandit);
    if (Clock::now() > until) return static_cast<double>(run.driver.ledger().queries);
  }
  return NA_REAL;
}

// The cells that the next round needs; none at the end.
// [[Rcpp::export(rng = false)]]
Rcpp::List run_ask(SEXP pointer) {
  Run& run = run_at(pointer);
  run.ask();
  std::vector<int> experts;
  std::vector<int> tasks;
  std::vector<double> counts;
  for (const bc::Request& cell : run.driver.pending_cells()) {
    experts.push_back(cell.expert + 1);
    tasks.push_back(cell.task + 1);
    counts.push_back(static_cast<double>(cell.count));
  }
  return Rcpp::List::create(Rcpp::Named("expert") = experts, Rcpp::Named("task") = tasks,
                            Rcpp::Named("n") = counts);
}

// [[Rcpp::export(rng = false)]]
void run_tell(SEXP pointer, std::vector<double> values) {
  run_at(pointer).driver.answer_with(std::move(values));
}

// [[Rcpp::export(rng = false)]]
void run_drop(SEXP pointer, const std::vector<int>& experts) {
  for (const int expert : experts) run_at(pointer).driver.drop(expert - 1);
}

// [[Rcpp::export(rng = false)]]
void run_reopen(SEXP pointer) { run_at(pointer).driver.reopen(); }

// [[Rcpp::export(rng = false)]]
Rcpp::List run_state(SEXP pointer) {
  bc::Columns columns;
  run_at(pointer).driver.persist(bc::Archive(columns, bc::Archive::Mode::write));
  return list_from(columns);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List run_report(SEXP pointer) {
  using Rcpp::Named;
  const bc::Driver& driver = run_at(pointer).driver;
  const bc::Outcome outcome = driver.outcome();
  const bc::Ledger& ledger = driver.ledger();
  return Rcpp::List::create(
      Named("groups") = bc::groups_from(outcome.labels),
      Named("status") = bc::name_of(driver.status(outcome)),
      Named("step") = static_cast<int>(driver.step()) + 1, Named("task") = from_one(outcome.task),
      Named("representatives") = std::vector<int>{from_one(outcome.representatives[0]),
                                                  from_one(outcome.representatives[1])},
      Named("details") = list_from(outcome.details),
      Named("queries") = static_cast<double>(ledger.queries),
      Named("rounds") = static_cast<double>(ledger.rounds),
      Named("requests") = static_cast<double>(ledger.requests),
      Named("by_step") = std::vector<double>(ledger.by_step.begin(), ledger.by_step.end()),
      Named("by_expert") = ledger.by_expert, Named("by_task") = ledger.by_task,
      Named("squares") = ledger.squares, Named("freedom") = ledger.freedom);
}
