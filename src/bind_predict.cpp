// What R does with a fit's `model`, and with `answers` (`expert`, `task`, `value`) of so many
// `experts`. `categorical` is by task.
#include "bind.h"
#include "core/design/test_form.h"
#include "core/model/observations.h"

namespace bc = banditclust;

namespace {

struct Applied {
  Applied(const Rcpp::List& model, const Rcpp::List& answers, int experts,
          const std::vector<double>& categorical) {
    bc::Columns columns = bc::columns_from(model);
    mixture.persist(bc::Archive(columns, bc::Archive::Mode::read), bc::size_of(categorical));
    columns = bc::columns_from(answers);
    bc::Observations observations(experts, categorical);
    for (std::size_t row = 0; row < columns["value"].size(); ++row)
      observations.add(static_cast<bc::Index>(columns["expert"][row]) - 1,
                       static_cast<bc::Index>(columns["task"][row]) - 1, 1, columns["value"][row]);
    rows = observations.weighted_rows(mixture.columns);
  }

  bc::Mixture mixture;
  bc::Rows rows;
};

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List model_predict(const Rcpp::List& model, const Rcpp::List& answers, int experts,
                         const std::vector<double>& categorical) {
  const auto [mixture, rows] = Applied(model, answers, experts, categorical);
  const bc::Prediction found = mixture.predict(rows, bc::poll_r);
  std::vector<bc::Index> unread;  // with no cell on a column that varies
  for (bc::Index place = 0; place < experts; ++place) {
    if (rows[place].empty()) unread.push_back(place);
  }
  Rcpp::NumericMatrix log_chances(found.chances.groups(), experts, found.chances.of(0));
  return Rcpp::List::create(
      Rcpp::Named("log_chances") = log_chances, Rcpp::Named("unread") = bc::from_one(unread),
      Rcpp::Named("misfits") = bc::from_one(found.misfits(mixture.misfit_threshold)));
}

// `asked` has each expert's tasks so far, ascending. `size` and `imagined` are as for
// TestForm::extend(). `state` may be that of the fit's run.
// [[Rcpp::export(rng = false)]]
Rcpp::List model_items(const Rcpp::List& model, const Rcpp::List& answers, const Rcpp::List& asked,
                       const std::vector<double>& categorical, const std::vector<double>& prices,
                       int size, int imagined, const Rcpp::List& state) {
  const auto [mixture, rows] = Applied(model, answers, bc::size_of(asked), categorical);
  const bc::TestForm form(mixture, prices);
  bc::Rows whole;
  if (state.size() > 0) {
    bc::Columns columns = bc::columns_from(state);
    bc::Observations read(bc::size_of(columns["ledger.by_expert"]), categorical);
    read.persist(bc::Archive(columns, bc::Archive::Mode::read).scope("method"));
    whole = read.whole_rows(mixture.columns);
  }
  const bc::Poll poll = bc::paced_poll();
  bc::Frame items{{{"error", {}}}, {{"expert", {}}, {"task", {}}}};
  for (bc::Index expert = 0; expert < bc::size_of(rows); ++expert) {
    const auto tasks = bc::from_zero(Rcpp::as<std::vector<int>>(asked[expert]));
    for (const auto [task, error] : form.extend(rows[expert], tasks, size, imagined, whole, poll)) {
      items.add_row({{"expert", expert}, {"task", task}}, {{"error", error}});
    }
  }
  return bc::table_from(items);
}
