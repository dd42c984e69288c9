#include "core/methods/batched/round_plan.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "core/methods/batched/bet_sizes.h"
#include "core/methods/batched/spare_scores.h"

namespace banditclust {
namespace {

// The last round's margin yields to the budget only down to this, and then fewer experts are
// served.
constexpr double kLeastLastMargin = 0.5;
// More budget would be of use if some expert's cap allows its bets at this margin.
constexpr double kHopefulMargin = -2;

// A round other than the last may take this share of the remaining budget.
constexpr double kRoundShare = 0.75;
// The last round has so many candidates for each group, in case one falls short.
constexpr std::size_t kLastCandidates = 2;
// Scouting sets groups apart by this squared separation, with each gap taken at so many standard
// errors less.
constexpr double kScoutingSeparation = 9;
constexpr double kScoutingErrors = 1;
// In the last round but one, it is so many times as careful, lest the last bets rest on a wrong
// guess.
constexpr double kLastCare = 3;

// Early rounds are lean, since only those who fall short need another.
double usual_margin(double rounds_left) {
  return rounds_left <= 1 ? kLastMargin : std::max(0.0, kUsualMargin - (rounds_left - 2));
}

class Planner {
 public:
  Planner(Certifier& certifier, const Table& table, const Resources& resources,
          const Context& context)
      : certifier_(certifier),
        cores_(certifier.cores()),
        centres_(certifier.centres()),
        positions_(centres_, cores_.scores(), table),
        table_(table),
        resources_(resources),
        cells_(context.cells),
        sizes_(certifier, positions_, resources),
        orders_(context.cells.experts()) {
    for (Index expert = 0; expert < size_of(orders_); ++expert) orders_[expert].expert = expert;
  }

  void add_trial(Index trial);
  void add_candidates(Label group);
  bool fill(Batch& batch);

 private:
  std::vector<PlannedBet> faces(Index expert, Label group, const std::vector<double>& lacking,
                                Index scores) const;
  Index reach(Index expert, const std::vector<double>& lacking) const;
  Batch scouting(Index expert, const std::vector<Label>& groups, double separation) const;
  Batch second_look(Index expert, Label group) const;

  Certifier& certifier_;
  Cores& cores_;
  const Centres& centres_;
  Positions positions_;
  const Table& table_;
  const Resources& resources_;
  const Cells& cells_;
  BetSizes sizes_;
  std::vector<ExpertPlan> orders_;
  std::vector<Label> guesses_;           // by expert, once candidates are sought
  std::optional<Batch> first_scouting_;  // of an expert who has had nothing
};

// Enough draws to guess among several groups, with no bet.
Batch Planner::scouting(Index expert, const std::vector<Label>& groups, double separation) const {
  std::map<Index, double> counts;
  for (Index second = 1; second < size_of(groups); ++second) {
    for (Index first = 0; first < second; ++first) {
      const auto square = [&](Index task) {
        return std::pow(std::max(0.0, centres_.separation(task, groups[first], groups[second],
                                                          kScoutingErrors)),
                        2);
      };
      double lacking = separation;
      for (const auto& [task, count] : counts) lacking -= count * square(task);
      std::vector<Index> tasks;
      double each_pass = 0;
      for (const Score::Term& term :
           cores_.scores()[pair_index(groups[first], groups[second])].terms) {
        if (!cells_.open(expert, term.task)) continue;
        tasks.push_back(term.task);
        each_pass += square(term.task);
      }
      const double passes = std::ceil(lacking / each_pass);
      for (auto task = tasks.begin(); task != tasks.end() && lacking > 0 && each_pass > 0; ++task) {
        counts[*task] += passes;
        lacking -= passes * square(*task);
      }
    }
  }
  Batch requests;
  for (const auto& [task, count] : counts) requests.push_back({expert, task, whole_draws(count)});
  return requests;
}

// As many draws again as the expert has on the group's scores, with no bet.
Batch Planner::second_look(Index expert, Label group) const {
  Batch requests;
  for (const Score& score : cores_.scores()) {
    for (const Score::Term& term : score.terms) {
      if (score.concerns(group) && cells_.open(expert, term.task))
        requests.push_back({expert, term.task, whole_draws(table_.draws(expert, term.task))});
    }
  }
  return requests;
}

void Planner::add_trial(Index trial) {
  const Trials& trials = certifier_.trials();
  const Index expert = trials.expert(trial);
  const std::vector<double> logs = positions_.log_likelihoods(expert);
  const std::vector<Label> groups = open_groups(trials, trial, logs);
  if (cells_.dropped(expert)) return;
  if (positions_.is_outside(expert, groups[0])) {
    if (resources_.looks_again) orders_[expert].scouting = second_look(expert, groups[0]);
    return;
  }
  const auto within = [&](double odds) {
    std::vector<Label> some = groups;
    while (logs[some.back()] < logs[groups[0]] - odds) some.pop_back();
    return some;
  };
  const std::vector<Label> plausible = within(kClearOdds);

  ExpertPlan& order = orders_[expert];
  const double care = resources_.rounds == 2 ? kLastCare : 1;
  if (const auto scouted = within(care * kClearOdds); scouted.size() > 2 && resources_.rounds > 1) {
    const bool is_usual = table_.rows()[expert].empty() && cells_.all_open();
    if (is_usual && !first_scouting_)
      first_scouting_ = scouting(expert, scouted, care * kScoutingSeparation);
    order.scouting =
        is_usual ? *first_scouting_ : scouting(expert, scouted, care * kScoutingSeparation);
    if (plausible.size() > 2 && !order.scouting.empty()) return;
  }
  for (Index place = 1; place < size_of(groups); ++place) {
    const Index score = usable_score(cores_.scores(), groups[0], groups[place], expert, cells_);
    if (score == kNone) continue;
    order.bets.push_back(
        sizes_.plan(expert, score, groups[place], groups[0], trials.lacking(trial, groups[place])));
    if (place > 1 || plausible.size() == 1) continue;
    // The same draws can serve both ways, but an e-value takes only one bet a round.
    const Score& own = cores_.scores()[score];
    const Bet other_way{score, own.face(groups[0]), own.centre(groups[place]),
                        trials.lacking(trial, groups[0])};
    order.bets.push_back({{expert, groups[0], kNone, other_way}, 0, 0});
  }
}

// Those of the first so many `scores`.
std::vector<PlannedBet> Planner::faces(Index expert, Label group,
                                       const std::vector<double>& lacking, Index scores) const {
  std::vector<PlannedBet> bets;
  for (Index score = 0; score < scores; ++score) {
    if (lacking[score] > 0)
      bets.push_back(sizes_.plan(expert, score, group, group, lacking[score]));
  }
  return bets;
}

// How many scores, from the first on, a candidate has passed or still can.
Index Planner::reach(Index expert, const std::vector<double>& lacking) const {
  Index score = 0;
  while (score < size_of(lacking) &&
         (lacking[score] == 0 ||
          (std::isfinite(lacking[score]) && can_take(cores_.scores()[score], expert, cells_))))
    ++score;
  return score;
}

// Those who would get furthest, and then most cheaply, be they candidates already or not.
void Planner::add_candidates(Label group) {
  struct Option {
    std::pair<Index, double> cost;  // the scores out of reach, and that of the others
    Index expert;
    Index candidate;
    std::vector<PlannedBet> bets;
  };
  const std::size_t wanted = resources_.rounds <= 1 ? kLastCandidates : 1;
  const Index passed = cores_.passed(group);
  if (passed == size_of(cores_.scores())) return;
  std::vector<Option> best;
  const auto consider = [&](Index expert, Index candidate, const std::vector<double>& lacking) {
    const Index scores = reach(expert, lacking);
    const ExpertPlan order{expert, faces(expert, group, lacking, scores), {}, false};
    if (scores <= passed || order.bets.empty() || orders_[expert].of_candidate) return;
    if (sizes_.requests(order, 0, nullptr).queries > resources_.room[expert]) return;
    const std::vector<double> logs = positions_.log_likelihoods(expert);
    double odds = 0;
    for (const double each : logs) odds += std::exp(each - logs[group]);
    Option option{{size_of(lacking) - scores,
                   sizes_.requests(order, kUsualMargin, nullptr).cost * odds * odds},
                  expert,
                  candidate,
                  order.bets};
    const auto dearer = [&option](const Option& other) { return other.cost > option.cost; };
    best.insert(std::find_if(best.begin(), best.end(), dearer), std::move(option));
    if (best.size() > wanted) best.pop_back();
  };
  std::vector<char> nominated(orders_.size());
  for (Index place = 0; place < size_of(cores_.candidates()); ++place) {
    const Cores::Candidate& candidate = cores_.candidates()[place];
    if (candidate.group != group) continue;
    nominated[candidate.expert] = 1;
    consider(candidate.expert, place, candidate.lacking);
  }
  std::vector<double> lacking;
  for (const Score& score : cores_.scores())
    lacking.push_back(score.concerns(group) ? cores_.next_threshold() : 0);
  if (guesses_.empty())
    guesses_ = positions_.guesses(std::vector<Label>(orders_.size(), kUndecided));
  for (Index expert = 0; expert < size_of(orders_); ++expert) {
    if (nominated[expert] == 0 && guesses_[expert] == group) consider(expert, kNone, lacking);
  }
  for (auto& [cost, expert, candidate, bets] : best) {
    if (candidate == kNone) candidate = cores_.nominate(expert, group);
    orders_[expert].of_candidate = true;
    for (PlannedBet& planned : bets) {
      planned.placed.candidate = candidate;
      planned.placed.bet.lacking = cores_.candidates()[candidate].lacking[planned.placed.bet.score];
      orders_[expert].bets.push_back(planned);
    }
  }
}

bool Planner::fill(Batch& batch) {
  const auto is_idle = [](const ExpertPlan& order) {
    return order.bets.empty() && order.scouting.empty();
  };
  erase_where(orders_, is_idle);
  const bool is_last = resources_.rounds <= 1;
  const double allowed = resources_.budget * (is_last ? 1 : kRoundShare);
  std::vector<double> costs(orders_.size());
  double margin = usual_margin(resources_.rounds);
  if (resources_.closing) margin = std::max(margin, kUsualMargin);
  while (true) {
    for (std::size_t place = 0; place < costs.size(); ++place)
      costs[place] = sizes_.capped_requests(orders_[place], margin, nullptr);
    if (std::accumulate(costs.begin(), costs.end(), 0.0) <= allowed ||
        margin <= (is_last ? kLeastLastMargin : 0))
      break;
    margin -= kMarginStep;
  }

  // If not all can be served, the cheapest are, so that as many as possible get a label.
  std::vector<std::size_t> queue(orders_.size());
  std::iota(queue.begin(), queue.end(), 0);
  std::stable_sort(queue.begin(), queue.end(), [&](std::size_t one, std::size_t other) {
    return std::pair(!orders_[one].of_candidate, costs[one]) <
           std::pair(!orders_[other].of_candidate, costs[other]);
  });
  double spent = 0;
  for (const std::size_t place : queue) {
    const bool comes_first = orders_[place].of_candidate || spent == 0;
    if (spent + costs[place] > (comes_first ? resources_.budget : allowed)) costs[place] = 0;
    spent += costs[place];
  }
  std::vector<ExpertBet> bets;
  for (std::size_t place = 0; place < orders_.size(); ++place) {
    if (costs[place] == 0) continue;
    sizes_.capped_requests(orders_[place], margin, &batch);
    for (const PlannedBet& planned : orders_[place].bets) bets.push_back(planned.placed);
  }
  certifier_.place(std::move(bets));
  return std::any_of(orders_.begin(), orders_.end(), [this](const ExpertPlan& order) {
    return sizes_.requests(order, kHopefulMargin, nullptr).queries <= resources_.room[order.expert];
  });
}

}  // namespace

bool plan_round(Batch& batch, Certifier& certifier, const Table& table, const Resources& resources,
                const Context& context) {
  certifier.prepare();
  add_spare_scores(certifier, table, context.cells);
  Planner planner(certifier, table, resources, context);
  for (const Index trial : certifier.trials().active()) planner.add_trial(trial);
  for (Label group = 0; resources.nominates && group < certifier.cores().groups(); ++group)
    planner.add_candidates(group);
  return planner.fill(batch);
}

}  // namespace banditclust
