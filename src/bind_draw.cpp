// Draws outside any run.
#include "bind.h"
#include "core/bandits/simulated.h"

namespace bc = banditclust;

// One observation of each cell, or NA where a table has none.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector draw_cells(const Rcpp::List& source, const std::vector<int>& experts,
                               const std::vector<int>& tasks, double seed) {
  const std::unique_ptr<bc::Bandit> bandit = bc::bandit_from(source);
  const bc::Cells cells(Rf_length(source["experts"]), Rf_length(source["tasks"]),
                        bandit->pattern());
  bc::Batch batch(experts.size());
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const bc::Index expert = experts[entry] - 1;
    const bc::Index task = tasks[entry] - 1;
    batch[entry] = {expert, task, cells.open(expert, task) ? 1 : 0};
  }
  bc::Answers answers(batch.size());
  bc::Stream noise(static_cast<std::uint64_t>(seed), bc::Role::noise);
  bandit->draw(batch, answers, noise);
  return bc::means_of(answers);
}

// For bench/speed.R, which compares each method with the generator alone.
// [[Rcpp::export(rng = false)]]
double draw_bare_normals(double draws) {
  bc::Stream noise(1, bc::Role::noise);
  return bc::bare_normal_sum(bc::whole_draws(draws), noise);
}
