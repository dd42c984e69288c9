#include "core/model/fit.h"

#include <algorithm>
#include <utility>

#include "core/model/components.h"
#include "core/threads.h"

namespace banditclust {
namespace {

// The priors' variances below are in standard scores. Each is a guess, which the columns then move.

// Log odds vary so many times as much as standard scores do.
constexpr double kLogOddsVariance = 2;
// This is the variance of a group's gap. A smaller guess loses small groups in the first rounds.
constexpr double kGapVariance = 1.2;
// Groups differ only a little in their log precisions.
constexpr double kPrecisionGapVariance = 0.2;
// Loadings vary little about their mean, so that a general ability costs little.
constexpr double kLoadingVariance = 0.02;
// Groups nearly share their loadings.
constexpr double kLoadingGapVariance = 0.003;
// Each group's share is counted as if it had so many members more, so that none falls to zero.
constexpr double kPriorMembers = 3;

// So many power steps start the factors, which the sweeps then improve.
constexpr int kFactorSteps = 6;
// A longer row gains more in a sweep, so each so many of its cells count as one expert.
constexpr double kCellsAnExpert = 10;
// Most sweeps skip a group that was behind by these log odds for an expert.
constexpr double kHopelessOdds = 14;
// After the first, even a full sweep skips one that was behind by these.
constexpr double kLostOdds = 80;
// A fit that has not converged by then is used as it is.
constexpr int kMostSweeps = 200;
// A band has so many columns, however many threads there are.
constexpr Index kBandColumns = 256;
// Updating a coefficient takes as long as so many visits of a cell.
constexpr double kVisitsACoefficient = 10;

double pooled_log_odds(const Column& column) {
  return std::log((column.share * column.cells + 0.5) / ((1 - column.share) * column.cells + 0.5));
}

// A group may do better on all tasks of amounts, or heed their difficulty less, as guessers do.
std::vector<Traits> traits_of(const std::vector<Column>& columns) {
  Tally usual;
  for (const Column& column : columns) {
    if (column.kind == Column::Kind::two_valued) usual.add(column.cells, pooled_log_odds(column));
  }
  std::vector<Traits> traits(columns.size());
  for (std::size_t place = 0; place < columns.size(); ++place) {
    const Column& column = columns[place];
    if (column.kind != Column::Kind::option)
      traits[place] = {1, column.is_graded() ? 0 : pooled_log_odds(column) - usual.mean};
  }
  return traits;
}

}  // namespace

Fit::Fit(const Data& data, Memberships start, Index factors, const Poll& poll)
    : data_(&data),
      mixture_{data.columns, 0, kUsualFreedom, 1, std::vector<double>(start.groups()), {}, {}},
      memberships_(std::move(start)),
      naming_(data, memberships_),
      is_full_(full_rows(data)),
      slices_(slices_of(data.rows)),
      traits_(traits_of(data.columns)) {
  mixture_.gap_variances.resize(data.columns.size());
  mixture_.coefficients.resize(mixture_.place(size_of(data.columns), 0));
  for (Index column = 0; column < size_of(data.columns); ++column) {
    for (Label label = 0; label < mixture_.groups() && !data.columns[column].is_graded(); ++label)
      mixture_.coefficients[mixture_.place(column, label)].mean =
          pooled_log_odds(data.columns[column]);
  }
  for (Slice& slice : slices_) {
    for (Index expert = slice.first; expert < slice.end; ++expert) {
      for (Label label = 0; label < mixture_.groups() && !data.rows[expert].empty(); ++label) {
        const double share = memberships_.chance(expert, label);
        if (share > kLeastMembership) slice.members.push_back({expert, label, share, {}});
      }
    }
  }
  start_coefficients(0, poll);
  if (factors > 0) start_factors(factors, poll);
}

Fit::Fit(const Data& data, Fit sample) : Fit(std::move(sample)) {
  data_ = &data;
  naming_.apply_to(data);
  memberships_ = {size_of(data.rows), mixture_.groups()};
  is_full_ = full_rows(data);
  slices_ = slices_of(data.rows);
}

void Fit::start_coefficients(Index factors, const Poll& poll) {
  const std::vector<Normal> before = std::move(mixture_.coefficients);
  const Index width = kLoadings + std::exchange(mixture_.factors, factors);
  mixture_.temper = factors > 0 ? kTemper : 1;
  mixture_.coefficients.assign(mixture_.place(size_of(data_->columns), 0), {});
  for (std::size_t law = 0; law < before.size() / width; ++law)
    std::copy_n(&before[law * width], kLoadings,
                &mixture_.coefficients[law * (kLoadings + factors)]);
  const Index groups = mixture_.groups();
  priors_.resize(3);
  for (std::size_t kind = 0; kind < priors_.size(); ++kind) {
    const double unit = kind == 0 ? 1 : kLogOddsVariance;
    if (factors == 0)
      priors_[kind] = {{groups, unit, unit * kGapVariance, unit * kGapVariance},
                       {groups, 1, kPrecisionGapVariance, kPrecisionGapVariance}};
    priors_[kind].resize(
        kLoadings + factors,
        {groups, unit * kLoadingVariance, unit * kLoadingGapVariance, unit * 2 * kLoadingVariance});
  }
  priors_[static_cast<int>(Column::Kind::graded)][kMean].keep_levels_wide();
  const std::vector<Lessons> of_kind(kLoadings + factors, Lessons(groups));
  const Band band{std::vector(priors_.size(), of_kind), 0, std::vector<Site>(groups),
                  std::vector<Normal>(groups)};
  bands_.assign(std::max(1, (size_of(data_->columns) + kBandColumns - 1) / kBandColumns), band);
  laws_ = mixture_.laws();
  for (int step = 0; step < 2; ++step) update_coefficients(poll);
}

// The principal components of what the groups leave unexplained.
void Fit::start_factors(Index factors, const Poll& poll) {
  Stream random(0, Role::method);
  const std::vector<Component> components = principal_components(
      residuals(), size_of(data_->columns), factors, kFactorSteps, random, poll);
  for (Slice& slice : slices_) {
    for (Member& member : slice.members) {
      for (Index factor = 0; factor < factors; ++factor) {
        member.latent.factors[factor] =
            components[factor].scores[member.expert] * std::sqrt(size_of(data_->rows));
        member.latent.covariance[factor][factor] = 0.5;
      }
    }
  }
  start_coefficients(factors, poll);
}

Rows Fit::residuals() const {
  Rows rows = data_->rows;
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    const std::vector<Law>& laws = laws_[memberships_.likeliest(expert)];
    for (Entry& cell : rows[expert]) {
      const Law& law = laws[cell.task];
      cell.value = law.precision > 0 ? (cell.value - law.mean) * std::sqrt(law.precision)
                                     : 2 * (cell.value - law.chance);
      if (cell.weight < 1) cell.value *= cell.weight;
    }
  }
  return rows;
}

double Fit::between() const {
  double squares = 0;
  for (Index column = 0; column < size_of(data_->columns); ++column) {
    Tally means;
    for (Label label = 0; label < mixture_.groups(); ++label)
      means.add(mixture_.shares[label], mixture_.answer(column, label).mean);
    const Column& own = data_->columns[column];
    if (own.copy_of == kNone) squares += own.cells * means.squares / std::pow(own.spread(), 2);
  }
  return squares;
}

void Fit::update_slice(Slice& slice, double farthest, const std::vector<FullRow>& full) {
  const Index groups = mixture_.groups();
  // With factors, each member starts from where it was.
  const std::vector<Member> earlier = mixture_.factors > 0 ? slice.members : std::vector<Member>();
  auto known = earlier.begin();
  slice.members.clear();
  Tails tails(mixture_.freedom);
  double score = 0;
  std::vector<double> log_shares = mixture_.shares;
  for (double& share : log_shares) share = std::log(share);
  std::vector<Latent> latents(groups);
  std::vector<double> densities(groups);
  std::vector<double> chances(groups);
  for (Index expert = slice.first; expert < slice.end; ++expert) {
    const Row& row = data_->rows[expert];
    if (row.empty()) continue;
    if (mixture_.factors > 0) std::fill(latents.begin(), latents.end(), Latent{});
    for (; known != earlier.end() && known->expert == expert; ++known)
      latents[known->label] = standard_.of(*known);
    const Label first = memberships_.likeliest(expert);
    const auto explain_by = [&](Label label, double negligible) {
      explain(latents[label], row, laws_[label], mixture_.factors, mixture_.freedom, negligible,
              is_full_[expert] != 0 && !full.empty() ? &full[label] : nullptr);
      return latents[label].log_density + naming_.log_prior(expert, label, log_shares[label]);
    };
    const double lead = densities[first] = explain_by(first, -HUGE_VAL);
    for (Label label = 0; label < groups; ++label) {
      if (label == first) continue;
      const double behind = memberships_.of(expert)[first] - memberships_.of(expert)[label];
      densities[label] = behind > farthest ? lead - behind : explain_by(label, lead - kCertainOdds);
    }
    score += memberships_.set(expert, densities, chances);
    for (Label label = 0; label < groups; ++label) {
      if (chances[label] <= kLeastMembership) continue;
      slice.members.push_back({expert, label, chances[label], latents[label]});
      tails.add(slice.members.back());
    }
  }
  slice.score = score;
  slice.tails = std::move(tails);
}

double Fit::update_experts(double farthest, const Poll& poll) {
  std::vector<FullRow> full;
  if (mixture_.factors > 0 && std::count(is_full_.begin(), is_full_.end(), 1) > 0)
    full = std::vector<FullRow>(laws_.begin(), laws_.end());
  const auto update = [&](Index place, const Poll& own) {
    own();
    update_slice(slices_[place], farthest, full);
  };
  share_work(size_of(slices_), count_cells(data_->rows) * mixture_.groups(), update, poll);
  double score = 0;
  for (const Slice& slice : slices_) score += slice.score;
  return score;
}

// Each coefficient in turn, for all the groups at once.
void Fit::update_column(Index column, Band& band) {
  const Column& own = data_->columns[column];
  const Index terms = mixture_.factors + 1;
  const auto coefficient = [&](Label label, Index which) -> Normal& {
    return mixture_.coefficients[mixture_.place(column, label) + which];
  };
  const auto of_term = [](Index term) { return term == 0 ? kMean : kLoadings + term - 1; };
  const auto update = [&](Index which, double longest_step) {
    const auto kind = static_cast<int>(own.kind);
    const Prior::Posterior found = priors_[kind][which].posterior(
        band.sites, traits_[column], band.posterior, band.lessons[kind][which]);
    band.penalty += found.divergence;
    for (Label label = 0; label < mixture_.groups(); ++label) {
      auto& [mean, variance] = coefficient(label, which);
      mean = std::clamp(band.posterior[label].mean, mean - longest_step, mean + longest_step);
      variance = band.posterior[label].variance;
    }
    return found.gap_variance;
  };
  // The pull on a term, less what the other terms take of it.
  const auto pull_on = [&](Label label, Index term) {
    const Sums::Regression sums = sums_.on(column, label);
    double pull = sums.pull(term);
    for (Index other = 0; other < terms; ++other) {
      if (other != term)
        pull -= sums.product(term, other) * coefficient(label, of_term(other)).mean;
    }
    return Site{sums.product(term, term), pull};
  };

  for (Index term = 0; term < terms; ++term) {
    for (Label label = 0; label < mixture_.groups(); ++label) {
      const double weight = own.is_graded() ? laws_[label][column].precision : 1;
      const auto [precision, pull] = pull_on(label, term);
      band.sites[label] = {weight * precision, weight * pull};
    }
    const double gap_variance = update(of_term(term), own.is_graded() ? HUGE_VAL : kLongestStep);
    if (term == 0) mixture_.gap_variances[column] = gap_variance * std::pow(own.spread(), 2);
  }
  if (!own.is_graded()) return;
  for (Label label = 0; label < mixture_.groups(); ++label) {
    const Sums::Regression sums = sums_.on(column, label);
    double squares = sums.squares() + own.rounding * sums.product(0, 0);
    for (Index term = 0; term < terms; ++term) {
      const auto [mean, variance] = coefficient(label, of_term(term));
      const auto [precision, pull] = pull_on(label, term);
      squares += precision * (mean * mean + variance) - mean * (sums.pull(term) + pull);
    }
    // Far below its peak the log likelihood is nearly a line, so the peak's curvature is the least.
    const double half = std::max(0.0, squares) * laws_[label][column].precision / 2;
    const double precision = std::max(half, sums.members() / 2);
    band.sites[label] = {
        precision, precision * coefficient(label, kLogPrecision).mean + sums.members() / 2 - half};
  }
  update(kLogPrecision, kLongestStep);
}

void Fit::update_band(Index place) {
  Band& band = bands_[place];
  for (std::vector<Lessons>& of_kind : band.lessons) {
    for (Lessons& lessons : of_kind) lessons.forget();
  }
  band.penalty = 0;
  const Index end = std::min(size_of(data_->columns), (place + 1) * kBandColumns);
  for (Index column = place * kBandColumns; column < end; ++column) {
    update_column(column, band);
    for (Label label = 0; label < mixture_.groups(); ++label)
      laws_[label][column] = mixture_.law(column, label);
  }
}

void Fit::update_priors() {
  for (std::size_t kind = 0; kind < priors_.size(); ++kind) {
    for (std::size_t which = 0; which < priors_[kind].size(); ++which) {
      Lessons& all = bands_.front().lessons[kind][which];
      for (std::size_t place = 1; place < bands_.size(); ++place)
        all.add(bands_[place].lessons[kind][which]);
      penalty_ -= priors_[kind][which].learn(all);
    }
  }
}

void Fit::update_coefficients(const Poll& poll) {
  standard_ = {slices_, mixture_.groups(), mixture_.factors};
  sums_.add_up({*data_, is_full_, laws_, slices_, standard_}, mixture_.factors, poll);
  Tails tails(mixture_.freedom);
  for (const Slice& slice : slices_) tails.add(slice.tails);
  penalty_ = -tails.learn(mixture_.freedom);
  const auto update = [this](Index place, const Poll&) { update_band(place); };
  share_work(size_of(bands_), kVisitsACoefficient * size_of(mixture_.coefficients), update, poll);
  for (const Band& band : bands_) penalty_ += band.penalty;
  Tally unread{1, kGapVariance};
  for (const Column& column : data_->columns) {
    const Prior& prior = priors_[static_cast<int>(column.kind)][kMean];
    unread.add(1, prior.gap_variance() * std::pow(column.spread(), 2));
  }
  mixture_.unread_gap_variance = unread.mean;
  update_priors();
  update_shares();
}

void Fit::update_shares() {
  const double groups = mixture_.groups();
  double total = groups * kPriorMembers;
  std::fill(mixture_.shares.begin(), mixture_.shares.end(), kPriorMembers);
  for (const Slice& slice : slices_) {
    for (const Member& member : slice.members) {
      if (naming_.label(member.expert) != kNone) continue;
      mixture_.shares[member.label] += member.share;
      total += member.share;
    }
  }
  for (double& share : mixture_.shares) {
    share /= total;
    penalty_ -= kPriorMembers * std::log(groups * share);
  }
  penalty_ += (groups - 1) * std::log(total / groups / kPriorMembers) / 2;
}

void Fit::converge(double tolerance, const Poll& poll, double enough) {
  double least_gain = 0;
  for (const Row& row : data_->rows)
    least_gain += tolerance * std::max(1.0, size_of(row) / kCellsAnExpert);
  bool is_full = true;
  double last_gain = HUGE_VAL;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const double farthest = is_full ? kLostOdds : kHopelessOdds;
    const double before =
        std::exchange(score_, update_experts(sweep == 0 ? HUGE_VAL : farthest, poll) - penalty_);
    const double gain = sweep == 0 ? HUGE_VAL : score_ - before;
    // A full sweep may only win back what the one before it lost by skipping.
    const bool stalled = std::min(gain, (gain + std::exchange(last_gain, gain)) / 2) < least_gain;
    if ((stalled && is_full) || score_ > enough) break;
    is_full = stalled || sweep == 0;
    update_coefficients(poll);
  }
}

}  // namespace banditclust
