#include "core/design/task_summaries.h"

#include <algorithm>

#include "core/design/shortlist.h"

namespace banditclust {
namespace {

// A task that has not varied in so few cells may yet.
constexpr double kFewCells = 3;

}  // namespace

std::vector<TaskSummary> task_summaries(const Mixture& mixture, const Table& table,
                                        const std::vector<double>& units) {
  std::vector<TaskSummary> summaries;
  const double correlation =
      mixture.columns.empty() ? kUsualCorrelation : mixture.columns.front().correlation;
  for (const Tally& cells : table.columns()) {
    summaries.push_back({cells.count, 0,
                         cells.count > kFewCells ? 0 : std::sqrt(2 * mixture.unread_gap_variance),
                         correlation});
  }
  for (const Column& column : mixture.columns) summaries[column.task].error = 0;
  for (Index place = 0; place < size_of(mixture.columns); ++place) {
    const Column& column = mixture.columns[place];
    Tally means;
    double variance = 0;
    for (Label label = 0; label < mixture.groups(); ++label) {
      const Normal answer = mixture.answer(place, label);
      means.add(1, answer.mean);
      variance += mixture.shares[label] * answer.variance;
    }
    TaskSummary& summary = summaries[column.task];
    const double squares = 2 * means.squares / std::max(1.0, means.count - 1) / variance;
    summary.separation = std::hypot(summary.separation, std::sqrt(column.reach * squares));
    summary.error =
        std::max(summary.error, std::sqrt(2 * column.reach * mixture.gap_variances[place]));
    summary.correlation = column.correlation;
  }
  if (units.empty()) return summaries;
  const std::vector<double> variances = relative_variances(table, units);
  const double most = variances[place_of_most(variances)];
  for (std::size_t task = 0; task < summaries.size() && most > 0; ++task)
    summaries[task].error *= std::sqrt(variances[task] / most);
  return summaries;
}

// Factors are judged for an expert who has the usual cells, and lies halfway between the groups.
// A task then gains by showing what those cells have left in doubt, and not by repeating them.
std::vector<double> divergences(const Mixture& mixture, const Table& table, Label one,
                                Label other) {
  Row halfway;
  for (Index place = 0; place < size_of(mixture.columns) && mixture.factors > 0; ++place)
    halfway.push_back({place,
                       static_cast<float>(mixture.columns[place].cells / size_of(table.rows())),
                       (mixture.answer(place, one).mean + mixture.answer(place, other).mean) / 2});
  const auto answers = [&](Label label) {
    std::vector<Law> laws;
    laws.reserve(mixture.columns.size());
    for (Index place = 0; place < size_of(mixture.columns); ++place)
      laws.push_back(mixture.law(place, label));
    Latent latent;
    explain(latent, halfway, laws, mixture.factors, mixture.freedom);
    std::vector<Normal> each;
    each.reserve(laws.size());
    for (const Law& law : laws) each.push_back(law.answer(latent, mixture.factors));
    return each;
  };
  const std::vector<Normal> firsts = answers(one);
  const std::vector<Normal> seconds = answers(other);
  std::vector<double> found(table.tasks());
  for (Index place = 0; place < size_of(mixture.columns); ++place) {
    const Column& column = mixture.columns[place];
    const Normal first = firsts[place];
    const Normal second = seconds[place];
    if (column.copy_of != kNone) continue;
    found[column.task] +=
        column.reach * std::pow(first.mean - second.mean, 2) / (first.variance + second.variance);
  }
  return found;
}

}  // namespace banditclust
