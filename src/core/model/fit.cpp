#include "core/model/fit.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/model/components.h"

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

// Student's tails change by this factor in a sweep, and get no heavier than with so few degrees.
constexpr double kFreedomStep = 1.5;
constexpr double kLeastFreedom = 4;
// A longer row gains more in a sweep, so each so many of its cells count as one expert.
constexpr double kCellsAnExpert = 10;
// A fit that has not converged by then is used as it is.
constexpr int kMostSweeps = 200;
// An interrupt is noticed after at most so many experts.
constexpr int kPollEvery = 256;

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
      traits_(traits_of(data.columns)),
      sites_(mixture_.groups()),
      posterior_(mixture_.groups()) {
  mixture_.gap_variances.resize(data.columns.size());
  mixture_.coefficients.resize(mixture_.place(size_of(data.columns), 0));
  for (Index column = 0; column < size_of(data.columns); ++column) {
    for (Label label = 0; label < mixture_.groups() && !data.columns[column].is_graded(); ++label)
      mixture_.coefficients[mixture_.place(column, label)].mean =
          pooled_log_odds(data.columns[column]);
  }
  for (Index expert = 0; expert < size_of(data.rows); ++expert) {
    for (Label label = 0; label < mixture_.groups() && !data.rows[expert].empty(); ++label) {
      const double share = memberships_.chance(expert, label);
      if (share > kLeastMembership) members_.push_back({expert, label, share, {}});
    }
  }
  start_coefficients(0);
  if (factors > 0) start_factors(factors, poll);
}

void Fit::start_coefficients(Index factors) {
  const Mixture before = mixture_;
  mixture_.factors = factors;
  mixture_.temper = factors > 0 ? kTemper : 1;
  mixture_.coefficients.assign(mixture_.place(size_of(data_->columns), 0), {});
  for (Index column = 0; column < size_of(data_->columns); ++column) {
    for (Label label = 0; label < mixture_.groups(); ++label) {
      std::copy_n(&before.coefficients[before.place(column, label)], kLoadings,
                  &mixture_.coefficients[mixture_.place(column, label)]);
    }
  }
  priors_.resize(3);
  for (std::size_t kind = 0; kind < priors_.size(); ++kind) {
    const double unit = kind == 0 ? 1 : kLogOddsVariance;
    const Index groups = mixture_.groups();
    if (factors == 0)
      priors_[kind] = {{groups, unit, unit * kGapVariance, unit * kGapVariance},
                       {groups, 1, kPrecisionGapVariance, kPrecisionGapVariance}};
    priors_[kind].resize(
        kLoadings + factors,
        {groups, unit * kLoadingVariance, unit * kLoadingGapVariance, unit * 2 * kLoadingVariance});
  }
  laws_ = mixture_.laws();
  for (int step = 0; step < 2; ++step) update_coefficients();
}

// The principal components of what the groups leave unexplained.
void Fit::start_factors(Index factors, const Poll& poll) {
  Stream random(0, Role::method);
  const std::vector<Component> components = principal_components(
      residuals(), size_of(data_->columns), factors, kStartingSteps, random, poll);
  for (Member& member : members_) {
    for (Index factor = 0; factor < factors; ++factor) {
      member.latent.factors[factor] =
          components[factor].scores[member.expert] * std::sqrt(size_of(data_->rows));
      member.latent.covariance[factor][factor] = 0.5;
    }
  }
  start_coefficients(factors);
}

Rows Fit::residuals() const {
  Rows rows = data_->rows;
  for (const Member& member : members_) {
    if (member.label != memberships_.likeliest(member.expert)) continue;
    for (Entry& cell : rows[member.expert]) {
      const Law& law = laws_[member.label][cell.task];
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

double Fit::update_experts(bool all, const Poll& poll) {
  const std::vector<Member> before = std::exchange(members_, {});
  members_.reserve(before.size());
  auto known = before.begin();
  double score = 0;
  std::vector<double> log_shares = mixture_.shares;
  for (double& share : log_shares) share = std::log(share);
  std::vector<Latent> latents(mixture_.groups());
  std::vector<double> densities(mixture_.groups());
  for (Index expert = 0; expert < size_of(data_->rows); ++expert) {
    const Row& row = data_->rows[expert];
    if (row.empty()) continue;
    if (expert % kPollEvery == 0) poll();
    std::fill(latents.begin(), latents.end(), Latent{});
    for (; known != before.end() && known->expert == expert; ++known)
      latents[known->label] = known->latent;
    const Label first = memberships_.likeliest(expert);
    for (Label turn = 0; turn < mixture_.groups(); ++turn) {
      const Label label = (first + turn) % mixture_.groups();
      const double behind = memberships_.of(expert)[label] - memberships_.of(expert)[first];
      if (!all && behind < -kCertainOdds) {
        densities[label] = densities[first] + behind;
        continue;
      }
      latents[label] =
          explain(row, laws_[label], mixture_.factors, mixture_.freedom,
                  turn == 0 ? -HUGE_VAL : densities[first] - kCertainOdds, latents[label]);
      densities[label] = latents[label].log_density + log_shares[label];
    }
    score += memberships_.set(expert, densities);
    for (Label label = 0; label < mixture_.groups(); ++label) {
      const double share = memberships_.chance(expert, label);
      if (share > kLeastMembership) members_.push_back({expert, label, share, latents[label]});
    }
  }
  return score;
}

// The factors have mean zero in each group, so that none can stand in for a gap between groups.
// Giving them their variance too spares many sweeps (Liu, Rubin and Wu, 1998).
void Fit::standardise_factors() {
  for (Index factor = 0; factor < mixture_.factors; ++factor) {
    std::vector<Tally> groups(mixture_.groups(), {1, 0, 1});
    for (const auto& [expert, label, share, latent] : members_)
      groups[label].add(share, latent.factors[factor], share * latent.covariance[factor][factor]);
    Tally all;
    for (const Tally& group : groups) all.add(group.count, 0, group.squares);
    const double stretch = 1 / spread_of(all);
    for (auto& [expert, label, share, latent] : members_) {
      latent.factors[factor] = stretch * (latent.factors[factor] - groups[label].mean);
      for (Index other = 0; other < mixture_.factors; ++other) {
        latent.covariance[factor][other] *= stretch;
        latent.covariance[other][factor] *= stretch;
      }
    }
  }
}

// A step up or down, under a log-normal prior. The densities leave out a constant that depends on
// it.
void Fit::update_freedom() {
  std::map<double, double> rows;  // by their graded cells
  for (const Member& member : members_) rows[member.latent.graded] += member.share;
  const auto constant = [&rows](double freedom) {
    double sum = -std::pow(std::log(freedom / kUsualFreedom), 2);
    for (const auto& [cells, share] : rows) {
      sum += share * (log_rising(freedom / 2, cells / 2) - cells * std::log(freedom / 2) / 2);
    }
    return sum;
  };
  std::vector<double> tried{mixture_.freedom,
                            std::max(kLeastFreedom, mixture_.freedom / kFreedomStep),
                            mixture_.freedom * kFreedomStep};
  std::vector<double> scores;
  for (const double freedom : tried) {
    double& score = scores.emplace_back(constant(freedom));
    for (const auto& [expert, label, share, latent] : members_)
      score -= share * (freedom + latent.graded) * std::log1p(latent.squares / freedom) / 2;
  }
  mixture_.freedom = tried[place_of_most(scores)];
  penalty_ -= constant(mixture_.freedom);
}

void Fit::add_up() {
  const Index terms = mixture_.factors + 1;
  const std::vector<Member> drawn = members_;
  standardise_factors();
  sums_.assign(data_->columns.size() * mixture_.groups() * width(), 0);
  std::vector<double> products(static_cast<std::size_t>(terms) * terms);
  for (std::size_t place = 0; place < members_.size(); ++place) {
    const auto& [expert, label, share, latent] = members_[place];
    const auto term = [&factors = latent.factors](Index one) {
      return one == 0 ? 1 : factors[one - 1];
    };
    for (Index one = 0; one < terms; ++one) {
      for (Index other = 0; other < terms; ++other) {
        products[one * terms + other] =
            share * (term(one) * term(other) +
                     (one > 0 && other > 0 ? latent.covariance[one - 1][other - 1] : 0));
      }
    }
    for (const Entry& cell : data_->rows[expert]) {
      const Law& law = laws_[label][cell.task];
      const Normal line = law.precision > 0 ? Normal{} : law.at(drawn[place].latent, terms - 1);
      const auto [precision, pull] = law.site(cell, line, latent.scale);
      double* sums = sums_on(cell.task, label);
      sums[0] += share;
      sums[1] += share * pull * cell.value;
      for (Index one = 0; one < terms; ++one) sums[2 + one] += pull * products[one];
      for (Index pair = 0; pair < terms * terms; ++pair)
        sums[2 + terms + pair] += precision * products[pair];
    }
  }
}

// Each coefficient in turn, for all the groups at once.
void Fit::update_column(Index column) {
  const Column& own = data_->columns[column];
  const Index terms = mixture_.factors + 1;
  const auto coefficient = [&](Label label, Index which) -> Normal& {
    return mixture_.coefficients[mixture_.place(column, label) + which];
  };
  const auto of_term = [](Index term) { return term == 0 ? kMean : kLoadings + term - 1; };
  const auto update = [&](Index which, double longest_step) {
    const Prior::Posterior found =
        priors_[static_cast<int>(own.kind)][which].posterior(sites_, traits_[column], posterior_);
    penalty_ += found.divergence;
    for (Label label = 0; label < mixture_.groups(); ++label) {
      auto& [mean, variance] = coefficient(label, which);
      mean = std::clamp(posterior_[label].mean, mean - longest_step, mean + longest_step);
      variance = posterior_[label].variance;
    }
    return found.gap_variance;
  };
  // The pull on a term, less what the other terms take of it.
  const auto pull_on = [&](Label label, Index term) {
    const double* sums = sums_on(column, label) + 2;
    double pull = sums[term];
    for (Index other = 0; other < terms; ++other) {
      if (other != term)
        pull -= sums[terms * (term + 1) + other] * coefficient(label, of_term(other)).mean;
    }
    return Site{sums[terms * (term + 1) + term], pull};
  };

  for (Index term = 0; term < terms; ++term) {
    for (Label label = 0; label < mixture_.groups(); ++label) {
      const double weight = own.is_graded() ? laws_[label][column].precision : 1;
      const auto [precision, pull] = pull_on(label, term);
      sites_[label] = {weight * precision, weight * pull};
    }
    const double gap_variance = update(of_term(term), own.is_graded() ? HUGE_VAL : kLongestStep);
    if (term == 0) mixture_.gap_variances[column] = gap_variance * std::pow(own.spread(), 2);
  }
  if (!own.is_graded()) return;
  for (Label label = 0; label < mixture_.groups(); ++label) {
    const double* sums = sums_on(column, label);
    double squares = sums[1] + own.rounding * sums[2 + terms];
    for (Index term = 0; term < terms; ++term) {
      const auto [mean, variance] = coefficient(label, of_term(term));
      const auto [precision, pull] = pull_on(label, term);
      squares += precision * (mean * mean + variance) - mean * (sums[2 + term] + pull);
    }
    // Far below its peak the log likelihood is nearly a line, so the peak's curvature is the least.
    const double half = std::max(0.0, squares) * laws_[label][column].precision / 2;
    const double precision = std::max(half, sums[0] / 2);
    sites_[label] = {precision,
                     precision * coefficient(label, kLogPrecision).mean + sums[0] / 2 - half};
  }
  update(kLogPrecision, kLongestStep);
}

void Fit::update_coefficients() {
  add_up();
  penalty_ = 0;
  update_freedom();
  for (Index column = 0; column < size_of(data_->columns); ++column) {
    update_column(column);
    for (Label label = 0; label < mixture_.groups(); ++label)
      laws_[label][column] = mixture_.law(column, label);
  }
  Tally unread{1, kGapVariance};
  for (const Column& column : data_->columns) {
    const Prior& prior = priors_[static_cast<int>(column.kind)][kMean];
    unread.add(1, prior.gap_variance() * std::pow(column.spread(), 2));
  }
  mixture_.unread_gap_variance = unread.mean;
  for (std::vector<Prior>& priors : priors_) {
    for (Prior& prior : priors) penalty_ -= prior.learn();
  }

  const double groups = mixture_.groups();
  double total = groups * kPriorMembers;
  std::fill(mixture_.shares.begin(), mixture_.shares.end(), kPriorMembers);
  for (const Member& member : members_) {
    mixture_.shares[member.label] += member.share;
    total += member.share;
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
  bool all = true;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const double before = std::exchange(score_, update_experts(all, poll) - penalty_);
    const bool stalled = sweep > 0 && score_ - before < least_gain;
    if ((stalled && all) || score_ > enough) break;
    all = stalled || sweep == 0;
    update_coefficients();
  }
}

}  // namespace banditclust
