#include "core/design/form_errors.h"

#include <algorithm>
#include <utility>

#include "core/model/fit.h"
#include "core/threads.h"

namespace banditclust {
namespace {

// A form is chosen by so many experts. Those whom the whole rows do not supply are drawn from the
// model, as are at least that many.
constexpr Index kChoosing = 500;
constexpr Index kFewestImagined = 100;
// The whole rows are held out in so many parts, but no further part once so many rows have been.
constexpr Index kFolds = 8;
constexpr Index kEnoughJudged = 300;
// The model's own figure counts as so many rows, so that a few rows with no mistake promise little.
constexpr double kModelWorth = 8;

Rows rows_of(const Rows& rows, const std::vector<Index>& experts) {
  Rows some;
  some.reserve(experts.size());
  for (const Index expert : experts) some.push_back(rows[expert]);
  return some;
}

// The same groups, with the coefficients that the rows in `data` give them.
Mixture refitted(const Mixture& mixture, const Data& data, const Poll& poll) {
  Fit fit(data, {data.names, mixture.groups(), kCertainOdds}, mixture.factors, poll);
  fit.converge(kRoughGain, poll);
  Mixture found = fit.mixture();
  found.shares = mixture.shares;
  return found;
}

}  // namespace

// By cross-validation: each part is tested by a model and a form that come from the other rows.
std::vector<TestForm::Item> short_form(const Mixture& mixture, const Observations& read,
                                       const FormRequest& request, const Poll& poll) {
  Data all{read.weighted_rows(mixture.columns), mixture.columns};
  const std::vector<Index> whole = read.whole_rows();
  const auto choose = [&](const TestForm& form, const std::vector<Index>& from, const Poll& own) {
    const Index imagined = std::max(kFewestImagined, kChoosing - size_of(from));
    return form.extend({}, request.barred, request.size, imagined, rows_of(all.rows, from), own);
  };
  std::vector<TestForm::Item> items = choose({mixture, request.prices}, whole, poll);
  if (!request.wants_errors || size_of(whole) < kFolds) return items;

  all.names = mixture.predict(all.rows, poll).chances.labels();
  const Index folds = std::clamp(kFolds * kEnoughJudged / size_of(whole), 1, kFolds);
  const auto edge = [&](Index fold) { return whole.begin() + size_of(whole) * fold / kFolds; };
  std::vector<std::vector<double>> mistakes(folds);
  const auto judge = [&](Index fold, const Poll& own) {
    const std::vector<Index> held(edge(fold), edge(fold + 1));
    std::vector<Index> others(whole.begin(), edge(fold));
    others.insert(others.end(), edge(fold + 1), whole.end());
    Data rest = all;
    for (const Index expert : held) rest.rows[expert].clear();
    const Mixture theirs = refitted(mixture, rest, own);
    const TestForm form(theirs, request.prices);
    mistakes[fold] = form.mistakes(choose(form, others, own), rows_of(all.rows, held), own);
  };
  share_work(folds, HUGE_VAL, judge, poll);
  const auto judged = static_cast<double>(edge(folds) - whole.begin());
  for (std::size_t place = 0; place < items.size(); ++place) {
    double wrong = kModelWorth * items[place].error;
    for (const std::vector<double>& fold : mistakes) wrong += fold.at(place);
    items[place].error = wrong / (judged + kModelWorth);
  }
  return items;
}

}  // namespace banditclust
