#include "core/model/mixture.h"

#include <algorithm>
#include <optional>

#include "core/threads.h"

namespace banditclust {
namespace {

// A coefficient keeps at least this share of its precision when an expert is taken out.
constexpr double kLeastLeft = 0.4;
// A column speaks against an expert only if it has so many cells for each group.
constexpr double kTellingCells = 3;
// Among so many cells of a group, one answer has no say worth taking out.
constexpr double kSlightCells = 500;
// Judging a cell takes as long as so many visits in a sweep.
constexpr double kVisitsAJudgement = 8;

// Takes a site out of a normal posterior. The variance grows by a bounded factor, since the
// posterior is not quite normal.
void remove(Normal& known, double precision, double slope) {
  known.variance /= std::max(kLeastLeft, 1 - known.variance * precision);
  known.mean -= known.variance * slope;
}

// A group's law on a cell's column, as it would be without the `share` of that cell that it had.
Law without(const Mixture& mixture, Label label, const Law& law, const Entry& cell,
            const Latent& latent, double share) {
  std::array<Normal, kLoadings + kFactorCapacity> coefficients;
  std::copy_n(&mixture.coefficients[mixture.place(cell.task, label)], kLoadings + mixture.factors,
              coefficients.begin());
  const Normal line = law.at(latent, mixture.factors);
  const Site site = law.site(cell, line, latent.scale);
  const double weight = share * (law.precision > 0 ? law.precision : 1);
  const double precision = weight * site.precision;
  const double slope = weight * site.pull - precision * line.mean;
  remove(coefficients[kMean], precision, slope);
  for (Index factor = 0; factor < mixture.factors; ++factor) {
    const double value = latent.factors[factor];
    double covariance = 0;  // the covariance of the factor with the line
    for (Index other = 0; other < mixture.factors; ++other)
      covariance += latent.covariance[factor][other] * law.loadings[other];
    remove(coefficients[kLoadings + factor], precision * value * value,
           slope * value - precision * covariance);
  }
  const double squares = precision * (std::pow(cell.value - line.mean, 2) + line.variance);
  if (law.precision > 0) remove(coefficients[kLogPrecision], share / 2, (share - squares) / 2);
  return {mixture.columns[cell.task], coefficients.data(), mixture.factors};
}

// Compares rows with each group, one row at a time.
class Judge {
 public:
  // The laws are by group and column: as fitted, and for one answer of a new expert.
  using Laws = std::vector<std::vector<Law>>;
  Judge(const Mixture& mixture, const Laws& fitted, const Laws& usual)
      : mixture_(mixture), fitted_(fitted), usual_(usual), own_(usual), latents_(mixture.groups()) {
    // A column of few cells is there because one of them differs, and would speak against it.
    for (const Column& column : mixture.columns)
      enough_ = std::max(enough_, std::min(kTellingCells * mixture.groups(), column.cells / 2));
  }

  // The row's log density in each group. It had the `log_chances` in the fit, or no part in that.
  void weigh(const Row& row, const double* log_chances, std::vector<double>& densities) {
    double best = -HUGE_VAL;
    for (Label label = 0; label < mixture_.groups(); ++label) {
      take_out(row, label, log_chances != nullptr ? std::exp(log_chances[label]) : 0);
      latents_[label] = {};
      explain(latents_[label], row, own_[label], mixture_.factors, mixture_.freedom,
              best - kCertainOdds);
      densities[label] = latents_[label].log_density;
      best = std::max(best, densities[label]);
    }
  }

  // Of the row that was weighed last.
  Straying straying(const Row& row, Label nearest, Label next) {
    telling_.clear();
    std::copy_if(row.begin(), row.end(), std::back_inserter(telling_), [this](const Entry& cell) {
      return mixture_.columns[cell.task].cells >= enough_;
    });
    return {telling_, own_, nearest, next, latents_[nearest], mixture_.freedom};
  }

 private:
  void take_out(const Row& row, Label label, double share) {
    std::optional<Latent> latent;
    for (const Entry& cell : row) {
      const Law& law = fitted_[label][cell.task];
      Law& own = own_[label][cell.task];
      const bool is_slight =
          kSlightCells * cell.weight < mixture_.shares[label] * mixture_.columns[cell.task].cells;
      if (!is_slight && share > kLeastMembership) {
        if (!latent)
          explain(latent.emplace(), row, fitted_[label], mixture_.factors, mixture_.freedom);
        own = without(mixture_, label, law, cell, *latent, share).predictive(cell.weight);
      } else if (!is_slight && cell.weight > 1 && law.precision > 0) {
        own = law.predictive(cell.weight);
      } else {
        own = usual_[label][cell.task];
      }
    }
  }

  const Mixture& mixture_;
  const Laws& fitted_;
  const Laws& usual_;
  Laws own_;  // on the row's columns, for its cells
  std::vector<Latent> latents_;
  double enough_ = 0;
  Row telling_;
};

}  // namespace

std::vector<Index> Prediction::misfits(double threshold) const {
  std::vector<Index> experts;
  for (Index expert = 0; expert < size_of(misfit_odds); ++expert) {
    if (misfit_odds[expert] > threshold) experts.push_back(expert);
  }
  return experts;
}

std::vector<std::vector<Law>> Mixture::laws() const {
  std::vector<std::vector<Law>> laws(groups(), std::vector<Law>(columns.size()));
  for (Index column = 0; column < size_of(columns); ++column) {
    for (Label label = 0; label < groups(); ++label) laws[label][column] = law(column, label);
  }
  return laws;
}

std::vector<std::vector<Law>> Mixture::predictive_laws() const {
  std::vector<std::vector<Law>> all = laws();
  for (std::vector<Law>& group : all) {
    for (Law& law : group) law = law.predictive(1);
  }
  return all;
}

Normal Mixture::answer(Index column, Label label) const {
  Law own = law(column, label);
  double shared = 0;
  for (const float loading : own.loadings) shared += loading * loading;
  if (own.precision > 0) return {own.mean, 1 / own.precision + shared};
  own.uncertainty += shared;
  const double chance = own.predictive(1).chance;
  return {chance, chance * (1 - chance)};
}

Prediction Mixture::predict(const Rows& rows, const Poll& poll, const Memberships* fitted,
                            const Naming& naming) const {
  const Judge::Laws laws = this->laws();
  const Judge::Laws usual = predictive_laws();
  std::vector<double> log_shares = shares;
  for (double& share : log_shares) share = std::log(share);
  Prediction found{{size_of(rows), groups()}, std::vector<double>(rows.size(), -HUGE_VAL)};
  std::vector<Straying> all(rows.size());
  const auto judge_some = [&](Index first, Index end, const Poll& own) {
    Judge judge(*this, laws, usual);
    std::vector<double> densities(groups());
    std::vector<double> posterior(groups());
    for (Index expert = first; expert < end; ++expert) {
      if (rows[expert].empty()) continue;
      own();
      judge.weigh(rows[expert], fitted != nullptr ? fitted->of(expert) : nullptr, densities);
      for (Label label = 0; label < groups(); ++label) {
        posterior[label] =
            temper * densities[label] + naming.log_prior(expert, label, temper * log_shares[label]);
        densities[label] += log_shares[label];
      }
      found.chances.set(expert, posterior);
      // A false name must not make a misfit.
      const Label nearest = place_of_most(densities);
      densities[nearest] = -HUGE_VAL;
      all[expert] = judge.straying(rows[expert], nearest, place_of_most(densities));
    }
  };
  share_range(size_of(rows), kVisitsAJudgement * groups() * count_cells(rows), judge_some, poll);

  std::vector<Index> read;
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    if (rows[expert].empty()) continue;
    all[read.size()] = all[expert];
    read.push_back(expert);
  }
  all.resize(read.size());
  found.member_weights = fitted != nullptr ? Straying::learn(all) : member_weights;
  for (std::size_t place = 0; place < read.size(); ++place)
    found.misfit_odds[read[place]] = all[place].misfit_odds(found.member_weights);
  return found;
}

double Mixture::log_density(const Rows& rows, const Poll& poll) const {
  const Judge::Laws fitted = laws();
  const Judge::Laws usual = predictive_laws();
  Judge judge(*this, fitted, usual);
  std::vector<double> densities(groups());
  double sum = 0;
  for (const Row& row : rows) {
    poll();
    judge.weigh(row, nullptr, densities);
    for (Label label = 0; label < groups(); ++label) densities[label] += std::log(shares[label]);
    const auto is_graded = [this](const Entry& cell) { return columns[cell.task].is_graded(); };
    const auto graded = static_cast<Index>(std::count_if(row.begin(), row.end(), is_graded));
    sum += log_sum(densities.data(), groups()) + log_tails_constant(freedom, graded);
  }
  return sum;
}

void Mixture::persist(const Archive& archive, Index tasks) {
  const Archive scope = archive.scope("columns");
  scope.length("task", columns);
  scope.field("task", columns, &Column::task, below(tasks));
  scope.field("kind", columns, &Column::kind, {0, static_cast<int>(Column::Kind::option)});
  scope.field("cells", columns, &Column::cells, kCounts);
  scope.field("origin", columns, &Column::origin, kFinite);
  scope.field("unit", columns, &Column::unit, kPositive);
  scope.field("low", columns, &Column::low);
  scope.field("high", columns, &Column::high);
  scope.field("rounding", columns, &Column::rounding, {0, kFinite.high});
  scope.field("noise", columns, &Column::noise, {0});
  scope.field("correlation", columns, &Column::correlation, {0, 1});
  scope.field("option", columns, &Column::option);
  scope.field("reach", columns, &Column::reach, {0, 1});
  scope.field("copy_of", columns, &Column::copy_of, none_or_below(size_of(columns)));
  for (const Column& column : columns) scope.require(column.low <= column.high, "low");
  gap_variances.resize(columns.size());
  scope.fixed("gap_variance", gap_variances, {0});

  archive.value("factors", factors, {0, kFactorCapacity});
  archive.value("freedom", freedom, kPositive);
  archive.value("temper", temper, {kPositive.low, 1});
  archive.list("share", shares, kPositive);
  archive.require(!shares.empty(), "share");
  archive.length("mean", coefficients);
  archive.require(coefficients.size() == place(size_of(columns), 0), "mean");
  archive.field("mean", coefficients, &Normal::mean, kFinite);
  archive.field("variance", coefficients, &Normal::variance, {0, kFinite.high});
  archive.value("unread_gap_variance", unread_gap_variance, {0});
  archive.value("misfit_threshold", misfit_threshold, {0});
  if (!archive.lacks("member_weight"))
    archive.fixed("member_weight", member_weights, {kPositive.low, 1});
}

}  // namespace banditclust
