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
