// What R does with one run. Experts, tasks and labels cross over counted from 1, except in stored
// state.
#include <chrono>

#include "bind.h"

namespace bc = banditclust;
using bc::Run;
using Clock = std::chrono::steady_clock;

namespace {

template <class Item, class Convert>
Rcpp::List list_from(const std::map<std::string, Item>& items, Convert convert) {
  Rcpp::List list(items.size());
  Rcpp::CharacterVector names(items.size());
  R_xlen_t place = 0;
  for (const auto& [name, item] : items) {
    names[place] = name;
    list[place++] = convert(item);
  }
  list.names() = names;
  return list;
}

bc::Frame frame_of(const std::vector<bc::TaskLimits>& all) {
  bc::Frame frame;
  for (const auto& [task, label, draws, lower, upper, scale] : all) {
    frame.add_row({{"task", task}, {"label", label}}, {{"draws", draws.count},
                                                       {"mean", draws.mean},
                                                       {"squares", draws.squares},
                                                       {"lower", lower},
                                                       {"upper", upper},
                                                       {"scale", scale}});
  }
  return frame;
}

Rcpp::RObject table_of(const std::vector<bc::Finding>& findings) {
  if (findings.empty()) return R_NilValue;
  bc::Frame frame;
  std::vector<std::string> kinds;
  for (const auto& [kind, expert, other, task] : findings) {
    kinds.emplace_back(bc::Finding::kNames.at(static_cast<std::size_t>(kind)));
    frame.add_row({{"expert", expert}, {"other", other}, {"task", task}});
  }
  Rcpp::List table = table_from(frame);
  table.push_back(Rcpp::wrap(kinds), "kind");
  return table;
}

// The labels as they first appear, and then any that nobody has, up to at least two.
std::vector<bc::Label> in_order_of_appearance(const std::vector<bc::Label>& labels) {
  std::vector<bool> seen(std::max(2, *std::max_element(labels.begin(), labels.end()) + 1));
  std::vector<bc::Label> order;
  const auto note = [&](bc::Label label) {
    if (label == bc::kUndecided || seen[label]) return;
    seen[label] = true;
    order.push_back(label);
  };
  std::for_each(labels.begin(), labels.end(), note);
  for (bc::Label label = 0; label < bc::size_of(seen); ++label) note(label);
  return order;
}

// From a list with each cell's `expert` and `task`.
bc::Batch cells_from(const Rcpp::List& listed) {
  const Rcpp::IntegerVector experts = listed["expert"];
  const Rcpp::IntegerVector tasks = listed["task"];
  bc::Batch cells;
  for (R_xlen_t row = 0; row < experts.size(); ++row)
    cells.push_back({experts[row] - 1, tasks[row] - 1, 1});
  return cells;
}

}  // namespace

Rcpp::List bc::table_from(const Frame& frame) {
  std::map<std::string, Rcpp::RObject> columns;
  for (const auto& [name, numbers] : frame.numbers) columns[name] = Rcpp::wrap(numbers);
  for (const auto& [name, places] : frame.places) columns[name] = from_one(places);
  return list_from(columns, [](const Rcpp::RObject& column) { return column; });
}

// [[Rcpp::export(rng = false)]]
SEXP run_open(const Rcpp::List& setup, const Rcpp::List& state) {
  auto run = std::make_unique<Run>(setup);
  if (state.size() > 0) {
    bc::Columns columns = bc::columns_from(state);
    run->driver.restore(columns, run->poll);
  }
  return Rcpp::XPtr<Run>(run.release());
}

// R's collector does not see this memory, so it is freed as soon as the run is over.
// [[Rcpp::export(rng = false)]]
void run_close(SEXP pointer) { Rcpp::XPtr<Run>(pointer).release(); }

// Runs on a built-in bandit for about `seconds`. Returns the queries so far, or NA at the end.
// [[Rcpp::export(rng = false)]]
double run_advance(SEXP pointer, double seconds) {
  Run& run = Run::at(pointer);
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
  Run& run = Run::at(pointer);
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
  Run::at(pointer).driver.answer_with(std::move(values));
}

// [[Rcpp::export(rng = false)]]
bool run_in_outage(SEXP pointer) { return Run::at(pointer).driver.in_outage(); }

// [[Rcpp::export(rng = false)]]
void run_remember(SEXP pointer, const Rcpp::IntegerVector& expert, const Rcpp::IntegerVector& task,
                  const Rcpp::NumericVector& value) {
  bc::Batch cells;
  bc::Answers answers;
  for (R_xlen_t row = 0; row < value.size(); ++row) {
    cells.push_back({expert[row] - 1, task[row] - 1, 1});
    answers.push_back({1, value[row]});
  }
  Run::at(pointer).driver.remember(cells, answers, bc::poll_r);
}

// [[Rcpp::export(rng = false)]]
void run_drop(SEXP pointer, const std::vector<int>& experts) {
  for (const int expert : experts) Run::at(pointer).driver.drop(expert - 1);
}

// [[Rcpp::export(rng = false)]]
void run_give_up(SEXP pointer, const Rcpp::List& cells) {
  Run::at(pointer).driver.give_up(cells_from(cells));
}

// `accounts` are named as in a report.
// [[Rcpp::export(rng = false)]]
void run_take_over(SEXP pointer, const Rcpp::List& accounts, const Rcpp::List& lost) {
  bc::Driver& driver = Run::at(pointer).driver;
  bc::Columns columns = bc::columns_from(accounts);
  bc::Ledger ledger = driver.ledger();
  columns["squares"] = columns["freedom"] = ledger.squares;
  ledger.persist(bc::Archive(columns, bc::Archive::Mode::read));
  driver.take_over(std::move(ledger), cells_from(lost));
}

// The `dropped` experts of a stored state, and the `expert` and `task` of each cell that is lost.
// It is `absent` (1) or only given up (0).
// [[Rcpp::export(rng = false)]]
Rcpp::List state_closed_cells(const Rcpp::List& state, int experts, int tasks) {
  bc::Columns columns = bc::columns_from(
      state[Rcpp::CharacterVector{"cells.lost", "cells.given_up", "cells.dropped"}]);
  bc::Cells cells(experts, tasks);
  cells.persist(bc::Archive(columns, bc::Archive::Mode::read).scope("cells"), experts);
  bc::Frame frame{{}, {{"dropped", cells.dropped()}, {"expert", {}}, {"task", {}}}};
  std::vector<double>& absent = frame.numbers["absent"];
  for (const bc::Request& cell : cells.lost_cells()) {
    frame.add_row({{"expert", cell.expert}, {"task", cell.task}});
    absent.push_back(cells.absent(cell.expert, cell.task) ? 1 : 0);
  }
  return table_from(frame);
}

// [[Rcpp::export(rng = false)]]
void run_reopen(SEXP pointer) { Run::at(pointer).driver.reopen(); }

// [[Rcpp::export(rng = false)]]
Rcpp::List run_state(SEXP pointer) {
  bc::Columns columns;
  Run::at(pointer).driver.store(columns);
  return list_from(columns, [](const std::vector<double>& column) { return Rcpp::wrap(column); });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List run_cells(SEXP pointer) {
  return table_from(Run::at(pointer).driver.method().cells_read());
}

// [[Rcpp::export(rng = false)]]
Rcpp::List run_report(SEXP pointer) {
  using Rcpp::Named;
  const bc::Driver& driver = Run::at(pointer).driver;
  bc::Outcome outcome = driver.outcome();
  if (!outcome.limits.empty()) outcome.tables["limits"] = frame_of(outcome.limits);
  const bc::Ledger& ledger = driver.ledger();
  return Rcpp::List::create(
      Named("groups") = bc::from_one(outcome.labels), Named("status") = driver.status(outcome),
      Named("labels") = bc::from_one(in_order_of_appearance(outcome.labels)),
      Named("step") = driver.step() + 1, Named("task") = bc::from_one({outcome.task}),
      Named("representatives") = bc::from_one(outcome.representatives),
      Named("tables") = list_from(outcome.tables, bc::table_from),
      Named("findings") = table_of(outcome.findings),
      Named("queries") = static_cast<double>(ledger.queries),
      Named("rounds") = static_cast<double>(ledger.rounds),
      Named("rounds_left") = driver.allowance().rounds_left(),
      Named("by_step") = bc::named_by_step(ledger.by_step, driver.method().steps()),
      Named("cost_by_step") = bc::named_by_step(ledger.cost_by_step, driver.method().steps()),
      Named("by_expert") = ledger.by_expert, Named("by_task") = ledger.by_task,
      Named("lost") = driver.cells().lost(), Named("squares") = ledger.squares,
      Named("freedom") = ledger.freedom);
}
