#include "core/methods/sequential/task_choice.h"

#include <algorithm>

namespace banditclust {
namespace {

// The part of a gap that a trial cannot use, against a sample of so many draws.
double margin_of(double gap, double draws, const GroupTable& table) {
  return (table.margin() + table.noise().scale_doubt() * gap) / std::sqrt(draws);
}

}  // namespace

Likelihoods::Likelihoods(const GroupTable& table) : groups_(table.groups()), noise_(table.noise()) {
  for (Index column = 0; column < table.width(); ++column) {
    Tally all;
    for (Label group = 0; group < groups_; ++group) all.add(table.seen(group, column));
    const double gap = table.scale(column);
    for (Label group = 0; group < groups_; ++group) {
      // A group that could not be asked is taken to lie anywhere among the others.
      const Tally& seen = table.seen(group, column);
      seen_.push_back(seen.count >= noise_.least_draws() ? seen : all);
      variances_.push_back(seen.count > 0 ? 1 / seen.count : gap * gap);
    }
  }
}

void Likelihoods::add(Index column, const Tally& draws, double* sums) const {
  if (draws.count <= 0) return;
  const double own_variance = 1 / draws.count;
  const std::size_t first = static_cast<std::size_t>(column) * groups_;
  for (Label group = 0; group < groups_; ++group) {
    sums[group] -= noise_.divergence(draws.mean, seen_[first + group]) /
                   (own_variance + variances_[first + group]);
  }
}

Drifts::Choice Drifts::choose(Label own, const std::vector<double>& needed,
                              const std::vector<char>& open) {
  Label obstacle = kUndecided;
  for (Label rival = 0; rival < groups_; ++rival) {
    weights_[rival] = 0;
    if (rival == own || needed[rival] <= 0) continue;
    double most = open.empty() ? best(own, rival) : 0;
    for (Index column = 0; column < size_of(open); ++column) {
      if (open[column] != 0) most = std::max(most, yield(own, rival, column));
    }
    if (most > 0) {
      weights_[rival] = needed[rival] / (most * most);
    } else {
      obstacle = rival;
    }
  }
  const Choice choice = best_for(own, weights_, open);
  return choice.column != kNone ? choice : Choice{kNone, obstacle};
}

Drifts::Choice Drifts::best_for(Label own, const std::vector<double>& weights,
                                const std::vector<char>& open) {
  std::fill(values_.begin(), values_.end(), 0);
  for (Label rival = 0; rival < groups_; ++rival) {
    const double weight = weights[rival];
    if (weight == 0 || rival == own) continue;
    const double* yields = &yields_[index(own, rival, 0)];
    const std::size_t pair = static_cast<std::size_t>(own) * groups_ + rival;
    for (std::size_t entry = starts_[pair]; entry < starts_[pair + 1]; ++entry)
      values_[useful_[entry]] += weight * yields[useful_[entry]];
  }
  for (Index column = 0; column < size_of(open); ++column) values_[column] *= open[column];
  const auto most = std::max_element(values_.begin(), values_.end());
  if (most == values_.end() || !(*most > 0)) return {};
  Choice choice{static_cast<Index>(most - values_.begin())};
  double most_gain = 0;
  for (Label rival = 0; rival < groups_; ++rival) {
    const double gain = weights[rival] * at(own, rival, choice.column);
    if (gain <= most_gain) continue;
    most_gain = gain;
    choice.rival = rival;
  }
  return choice;
}

Drifts::Course Drifts::course(Label own, double evidence, Label spared) {
  Course course;
  std::vector<double> needed(groups_, evidence);
  if (spared != kUndecided) needed[spared] = 0;
  std::vector<double> draws(width_);
  std::vector<Index> settled_on(groups_, kNone);
  for (Choice choice; (choice = choose(own, needed, {})).column != kNone;) {
    const double more = needed[choice.rival] / at(own, choice.rival, choice.column);
    draws[choice.column] += more;
    for (Label rival = 0; rival < groups_; ++rival) {
      const double gain = more * at(own, rival, choice.column);
      if (needed[rival] <= 0 || gain <= 0) continue;
      if (gain > 0.3 * evidence || settled_on[rival] == kNone) settled_on[rival] = choice.column;
      needed[rival] = rival == choice.rival ? 0 : needed[rival] - gain;
    }
  }
  // The rivals that a task settles last are those whose samples decide its draws.
  const auto tightness = [&](Label rival) {
    const Index column = settled_on[rival];
    return std::pow(std::min(1.0, evidence / (draws[column] * at(own, rival, column))), 3);
  };
  std::vector<double> totals(width_);
  for (Label rival = 0; rival < groups_; ++rival) {
    if (settled_on[rival] != kNone) totals[settled_on[rival]] += tightness(rival);
  }
  for (Label rival = 0; rival < groups_; ++rival) {
    const Index column = settled_on[rival];
    if (column == kNone) continue;
    course.uses.push_back(
        {rival, column, tightness(rival) / std::max(1.0, std::pow(totals[column], 0.5))});
  }
  for (Index column = 0; column < width_; ++column) {
    if (draws[column] <= 0) continue;
    course.cost += std::max(1.0, draws[column]) * prices_[column];
    ++course.tasks;
  }
  return course;
}

Drifts planned_drifts(const GroupTable& table) {
  return {table, [&table](Label own, Label rival, Index column) {
            const double gap = table.gap(own, rival, column, 0.7);
            const double margin = margin_of(gap, table.effective_draws(rival, column), table);
            return table.gap(own, rival, column, 2) > 0 ? gap - std::min(margin, 0.1 * gap) : 0;
          }};
}

Wanted wanted_for(const GroupTable& table, const std::vector<double>& experts) {
  const double evidence = table.evidence();
  struct Demand {
    double experts;
    double gap;
  };
  Wanted wanted(table);
  std::vector<std::vector<Demand>> demands(wanted.inference.size());
  Drifts drifts = planned_drifts(table);
  for (Label own = 0; own < table.groups(); ++own) {
    if (experts[own] <= 0) continue;
    for (const auto& [rival, column, share] : drifts.course(own, evidence).uses) {
      const bool doubtful =
          table.gap(own, rival, column) * std::sqrt(table.seen(own, column).count) < 4;
      if (doubtful) wanted.planning.emplace(own, column);
      demands[static_cast<std::size_t>(rival) * table.width() + column].push_back(
          {experts[own] * share, table.gap(own, rival, column)});
    }
  }
  // A trial takes 2 evidence / (gap - margin)^2 draws. A sample should grow while one more draw in
  // it saves more than one in the trials.
  const auto saving = [&](const std::vector<Demand>& on_sample, double draws) {
    double saved = 0;
    for (const auto& [users, gap] : on_sample) {
      const double margin = margin_of(gap, draws, table);
      const double usable = std::max(gap - margin, 0.25 * gap);
      const bool one_draw = 2 * evidence < 0.6 * usable * usable;
      saved += one_draw ? 0 : users * 2 * evidence * margin / (draws * usable * usable * usable);
    }
    return saved;
  };
  for (std::size_t sample = 0; sample < demands.size(); ++sample) {
    if (demands[sample].empty()) continue;
    for (wanted.inference[sample] = 1;
         saving(demands[sample], wanted.inference[sample]) > 1 && wanted.inference[sample] < 1e15;)
      wanted.inference[sample] *= 1.15;
  }
  return wanted;
}

double projected_cost(const GroupTable& table, const std::vector<double>& experts) {
  const std::vector<double> samples = wanted_for(table, experts).inference;
  double cost = 0;
  for (Index sample = 0; sample < size_of(samples); ++sample)
    cost += samples[sample] * table.price(sample % table.width());
  Drifts drifts = planned_drifts(table);
  for (Label own = 0; own < table.groups(); ++own)
    cost += experts[own] * drifts.course(own, table.evidence()).cost;
  return cost;
}

}  // namespace banditclust
