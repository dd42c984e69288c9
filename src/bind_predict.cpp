// What R does with a fit's `model`, and with `answers` (`expert`, `task`, `value`) of so many
// `experts`. `categorical` is by task.
#include "bind.h"
#include "core/design/form_errors.h"
#include "core/model/observations.h"

namespace bc = banditclust;

namespace {

bc::Mixture mixture_from(const Rcpp::List& model, bc::Index tasks) {
  bc::Columns columns = bc::columns_from(model);
  bc::Mixture mixture;
  mixture.persist(bc::Archive(columns, bc::Archive::Mode::read), tasks);
  return mixture;
}

struct Applied {
  Applied(const Rcpp::List& model, const Rcpp::List& answers, int experts,
          const std::vector<double>& categorical)
      : mixture(mixture_from(model, bc::size_of(categorical))) {
    bc::Columns columns = bc::columns_from(answers);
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
  const bc::Prediction found = mixture.predict(rows, bc::paced_poll());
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
// TestForm::extend().
// [[Rcpp::export(rng = false)]]
Rcpp::List model_items(const Rcpp::List& model, const Rcpp::List& answers, const Rcpp::List& asked,
                       const std::vector<double>& categorical, const std::vector<double>& prices,
                       int size, int imagined) {
  const auto [mixture, rows] = Applied(model, answers, bc::size_of(asked), categorical);
  const bc::TestForm form(mixture, prices);
  const bc::Poll poll = bc::paced_poll();
  bc::Frame items{{}, {{"expert", {}}, {"task", {}}}};
  for (bc::Index expert = 0; expert < bc::size_of(rows); ++expert) {
    const auto tasks = bc::from_zero(Rcpp::as<std::vector<int>>(asked[expert]));
    for (const auto& item : form.extend(rows[expert], tasks, size, imagined, {}, poll))
      items.add_row({{"expert", expert}, {"task", item.task}}, {});
  }
  return bc::table_from(items);
}

// `state` is that of the fit's run, or empty if it was not kept. `tick` shows progress.
// [[Rcpp::export(rng = false)]]
Rcpp::List model_form(const Rcpp::List& model, const Rcpp::List& state,
                      const std::vector<double>& categorical, const std::vector<double>& prices,
                      const std::vector<int>& barred, int size, bool wants_errors,
                      const Rcpp::Function& tick) {
  bc::Columns columns = bc::columns_from(state);
  bc::Observations read(bc::size_of(columns["ledger.by_expert"]), categorical);
  if (state.size() > 0) read.persist(bc::Archive(columns, bc::Archive::Mode::read).scope("method"));
  bc::Frame items{{{"error", {}}}, {{"task", {}}}};
  for (const auto [task, error] :
       bc::short_form(mixture_from(model, bc::size_of(categorical)), read,
                      {prices, bc::from_zero(barred), size, wants_errors},
                      bc::paced_poll([&tick] { tick(); })))
    items.add_row({{"task", task}}, {{"error", error}});
  return bc::table_from(items);
}
