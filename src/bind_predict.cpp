#include "bind.h"
#include "core/methods/mixture/model.h"

namespace bc = banditclust;

// Applies a mixture's `model` to `answers` (`expert`, `task`, `value`). `categorical` is by task.
// [[Rcpp::export(rng = false)]]
Rcpp::List model_predict(const Rcpp::List& model, const Rcpp::List& answers, int experts,
                         const std::vector<double>& categorical) {
  bc::Columns columns = bc::columns_from(model);
  bc::Model stored;
  stored.persist(bc::Archive(columns, bc::Archive::Mode::read), bc::size_of(categorical));
  const Rcpp::IntegerVector expert = answers["expert"];
  const Rcpp::IntegerVector task = answers["task"];
  const Rcpp::NumericVector value = answers["value"];
  bc::Readings readings(experts, categorical);
  for (R_xlen_t row = 0; row < value.size(); ++row)
    readings.add(expert[row] - 1, task[row] - 1, 1, value[row]);
  const auto [chances, misfits, unread] = stored.predict(readings, bc::poll_r);
  Rcpp::NumericMatrix log_chances(chances.classes(), experts, chances.of(0));
  return Rcpp::List::create(Rcpp::Named("log_chances") = log_chances,
                            Rcpp::Named("misfits") = bc::from_one(misfits),
                            Rcpp::Named("unread") = bc::from_one(unread));
}
