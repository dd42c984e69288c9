#include "core/model/mixture.h"

#include <algorithm>

namespace banditclust {
namespace {

// Takes a site out of a normal posterior. The variance grows by a bounded factor, since the
// posterior is not quite normal.
void remove(Normal& known, double precision, double slope) {
  known.variance /= std::max(kLeastLeft, 1 - known.variance * precision);
  known.mean -= known.variance * slope;
}

// A group's law on a cell's column, as it would be without the `share` of that cell that it had.
Law without(const Mixture& mixture, Label label, const Law& law, const Entry& cell,
            const Latent& latent, double share) {
  std::array<Normal, kLoadings + kMostFactors> coefficients;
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

// The log density of a row for an expert who is in no group. On each column its own mean lies about
// the groups', with their scatter. It may be `unlike` one of them, or `stray` further still.
double outsider_density(const Row& row, const std::vector<std::vector<Law>>& groups, double freedom,
                        Label unlike, double stray, std::vector<Law>& scratch) {
  Row graded;
  double coins = 0;
  for (const auto& [column, weight, value] : row) {
    Tally all;
    Tally like;
    double variance = 0;
    for (Label label = 0; label < size_of(groups); ++label) {
      const Law& law = groups[label][column];
      all.add(1, law.precision > 0 ? law.mean : law.chance);
      if (label != unlike || size_of(groups) == 1)
        like.add(1, law.precision > 0 ? law.mean : law.chance);
      if (law.precision > 0) variance += 1 / law.precision;
      for (const float loading : law.loadings) variance += loading * loading;
    }
    const double scatter = all.squares / std::max(1.0, all.count - 1);
    if (groups[0][column].precision > 0) {
      variance = variance / all.count * (1 + weight * stray / (1 - stray)) + weight * scatter;
      scratch[column] = {{}, std::array<Normal, 2>{{{like.mean}, {-std::log(variance)}}}.data(), 0};
      graded.push_back({column, weight, value});
      continue;
    }
    // Repeats of one chance that has a beta law.
    const double chance =
        std::clamp(like.mean + stray * (0.5 - like.mean), kTolerance, 1 - kTolerance);
    const double count = 1 / (scatter / chance / (1 - chance) + stray + kTolerance);
    const double highs = count * chance;
    coins += weight <= 1
                 ? weight * std::log(value > 0.5 ? chance : 1 - chance)
                 : log_rising(highs, weight * value) +
                       log_rising(count - highs, weight * (1 - value)) - log_rising(count, weight);
  }
  return coins + explain(graded, scratch, 0, freedom).log_density;
}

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

Normal Mixture::answer(Index column, Label label) const {
  Law own = law(column, label);
  double shared = 0;
  for (const float loading : own.loadings) shared += loading * loading;
  if (own.precision > 0) return {own.mean, 1 / own.precision + shared};
  own.uncertainty += shared;
  const double chance = own.predictive(1).chance;
  return {chance, chance * (1 - chance)};
}

Prediction Mixture::predict(const Rows& rows, const Poll& poll, const Memberships* fitted) const {
  const std::vector<std::vector<Law>> laws = this->laws();
  std::vector<std::vector<Law>> usual = laws;
  for (std::vector<Law>& group : usual) {
    for (Law& law : group) law = law.predictive(1);
  }
  std::vector<std::vector<Law>> own = usual;
  std::vector<Law> scratch(columns.size());

  Prediction found{{size_of(rows), groups()}, std::vector<double>(rows.size(), -HUGE_VAL)};
  std::vector<double> densities(groups());
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    const Row& row = rows[expert];
    if (row.empty()) continue;
    poll();
    double best = -HUGE_VAL;
    for (Label label = 0; label < groups(); ++label) {
      const double share = fitted != nullptr ? fitted->chance(expert, label) : 0;
      const Latent latent =
          share > kTolerance ? explain(row, laws[label], factors, freedom) : Latent{};
      for (const Entry& cell : row) {
        const Law& law = laws[label][cell.task];
        own[label][cell.task] =
            share > kTolerance
                ? without(*this, label, law, cell, latent, share).predictive(cell.weight)
            : cell.weight > 1 ? law.predictive(cell.weight)
                              : usual[label][cell.task];
      }
      densities[label] = explain(row, own[label], factors, freedom, best - kNegligible).log_density;
      best = std::max(best, densities[label]);
      densities[label] += std::log(shares[label]);
    }
    for (double& density : densities) density *= temper;
    found.chances.set(expert, densities);
    // Heavy tails would explain a misfit away. One who merely lies between the groups is none.
    const double light = std::max(freedom, 3 * kFreedom);
    const Label nearest = found.chances.likeliest(expert);
    const double member = explain(row, own[nearest], factors, light).log_density;
    const auto outsider = [&](Label unlike, double stray) {
      return outsider_density(row, own, light, unlike, stray, scratch);
    };
    found.misfit_odds[expert] =
        std::max(outsider(nearest, 0) - member,
                 outsider(kNone, kStray) - std::max(member, outsider(kNone, 0)));
  }
  return found;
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

  archive.value("factors", factors, {0, kMostFactors});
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
}

}  // namespace banditclust
