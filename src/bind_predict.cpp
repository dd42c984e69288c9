#include "bind.h"
#include "core/model/mixture.h"
#include "core/model/observations.h"

namespace bc = banditclust;

// Applies a mixture's `model` to `answers` (`expert`, `task`, `value`). `categorical` is by task.
// [[Rcpp::export(rng = false)]]
Rcpp::List model_predict(const Rcpp::List& model, const Rcpp::List& answers, int experts,
                         const std::vector<double>& categorical) {
  bc::Columns columns = bc::columns_from(model);
  bc::Mixture stored;
  stored.persist(bc::Archive(columns, bc::Archive::Mode::read), bc::size_of(categorical));
  const Rcpp::IntegerVector expert = answers["expert"];
  const Rcpp::IntegerVector task = answers["task"];
  const Rcpp::NumericVector value = answers["value"];
  bc::Observations observations(experts, categorical);
  for (R_xlen_t row = 0; row < value.size(); ++row)
    observations.add(expert[row] - 1, task[row] - 1, 1, value[row]);
  const bc::Rows rows = observations.weighted_rows(stored.columns);
  const bc::Prediction found = stored.predict(rows, bc::poll_r);
  const std::vector<bc::Index> misfits = found.misfits(stored.misfit_threshold);
  std::vector<bc::Index> unread;  // with no cell on a column that varies
  for (bc::Index place = 0; place < experts; ++place) {
    if (rows[place].empty()) unread.push_back(place);
  }
  Rcpp::NumericMatrix log_chances(found.chances.groups(), experts, found.chances.of(0));
  return Rcpp::List::create(Rcpp::Named("log_chances") = log_chances,
                            Rcpp::Named("misfits") = bc::from_one(misfits),
                            Rcpp::Named("unread") = bc::from_one(unread));
}
