// The queries and the result of a method that is written in R.
#include "bind.h"
#include "core/methods/relay.h"

namespace bc = banditclust;

namespace {

bc::Relay& relay_at(SEXP pointer) {
  return dynamic_cast<bc::Relay&>(bc::Run::at(pointer).driver.method());
}

}  // namespace

// Makes these requests the next round, unless they would pass the budget. R has checked them.
// [[Rcpp::export(rng = false)]]
bool relay_queue(SEXP pointer, const std::vector<int>& experts, const std::vector<int>& tasks,
                 const std::vector<double>& counts) {
  bc::Driver& driver = bc::Run::at(pointer).driver;
  bc::Batch batch(experts.size());
  double left = driver.budget_left();
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    batch[entry] = {experts[entry] - 1, tasks[entry] - 1, bc::whole_draws(counts[entry])};
    const auto [expert, task, count] = batch[entry];
    if (driver.cells().open(expert, task))
      left -= static_cast<double>(count) * driver.prices()[task];
    if (left < 0) return false;
  }
  relay_at(pointer).queue(std::move(batch));
  driver.reopen();
  return true;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector relay_means(SEXP pointer) { return bc::means_of(relay_at(pointer).answers()); }

// `labels` count from 1, with NA for none.
// [[Rcpp::export(rng = false)]]
void relay_conclude(SEXP pointer, std::vector<int> labels, const std::string& status) {
  relay_at(pointer).conclude(bc::from_zero(std::move(labels)), status);
  bc::Run::at(pointer).ask();
}
