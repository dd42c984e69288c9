#include "core/methods/sequential/group_search.h"

#include <algorithm>

#include "core/methods/sequential/planner.h"

namespace banditclust {
namespace {

// A candidate is taken to be in a group if its gap to it is below this share of what was expected.
constexpr double kLeastGap = 0.4;
// A gap is worth pools once it passes this share of that, by this many standard errors.
constexpr double kClearGap = 0.2;
constexpr double kClearDoubt = 1.5;

}  // namespace

void GroupSearch::propose(Batch& batch, GroupTable& table, Index most,
                          const std::function<double()>& allowance, const Context& context) {
  while (batch.empty()) {
    phase_ = Phase::table;
    if (table.has_candidate()) {
      test_candidate(batch, table, context);
    } else if (lead_.task != kNone) {
      nominate(table, context.cells);
    } else if (table.groups() >= most || spent_in_vain() >= allowance() ||
               !search(batch, table, context)) {
      return;
    }
  }
}

bool GroupSearch::search(Batch& batch, GroupTable& table, const Context& context) {
  // Experts who were set aside get another chance each time the search has cost much more.
  if (spent_ > 1000 + 4 * spent_when_sorted_) sort_again(table);
  table.ask_for_pilots(batch, nullptr, context);
  if (!batch.empty()) return true;
  const bool free = table.groups() < 2;
  const bool cheap = spent_sorting_ < tuning_.sorting_share * spent_searching_;
  const double size =
      std::max(tuning_.first_sample + 3.0 * table.groups(), (cheap ? 1.3 : 1) * sorter_.sampled());
  // With one set there is nothing to sort by, and the sample need not be kept.
  if (!free) sorter_.enlarge(static_cast<Index>(size), context.random);
  phase_ = Phase::sorting;
  sorter_.propose(batch, table, context.cells, tuning_);
  if (!batch.empty()) return true;
  phase_ = Phase::searching;
  if (const auto lead = split_search_.propose(batch, context, tuning_, free ? nullptr : &sets())) {
    lead_ = *lead;
    propose_pilot(batch, table);
  }
  if (!batch.empty() || free || sorter_.has_all()) return !batch.empty();
  sorter_.enlarge(2 * sorter_.sampled(), context.random);
  return true;
}

void GroupSearch::sort_again(const GroupTable& table) {
  sorter_.sort_again(table);
  spent_when_sorted_ = spent_;
}

void GroupSearch::propose_pilot(Batch& batch, const GroupTable& table) {
  phase_ = Phase::pilot;
  home_ = table.groups() < 2 ? 0 : sets().set_of(lead_.experts[0]);
  pilots_ = {};
  const Count draws = pilot_draws(lead_.gap, table.noise(), tuning_);
  for (const Index expert : lead_.experts) batch.push_back({expert, lead_.task, draws});
  if (table.groups() > 0) batch.push_back({table.row(home_).anchor, lead_.task, draws});
}

void GroupSearch::nominate(GroupTable& table, const Cells& cells) {
  const auto [first, second, anchor] = pilots_;
  const double seen = table.noise().gap(first, second);
  const double doubt = patience(spent_, attempt_cost(lead_.gap, table.error_budget(), 1), tuning_);
  const bool answered = first.count > 0 && second.count > 0 && lead_.experts[0] != lead_.experts[1];
  if (!answered || seen + 0.5 * doubt * std::sqrt(2 / first.count) < 0.6 * lead_.gap) {
    split_search_.take_back({first, second});
    lead_ = {};
    return;
  }
  lead_.gap = 0.5 * (lead_.gap + seen);
  old_width_ = table.width();
  Index place = table.find(lead_.task);
  if (place == kNone) place = table.add_column(lead_.task, lead_.gap);
  const auto add = [&](int side) {
    table.add_candidate(lead_.experts[side]);
    table.believe(table.groups(), place, pilots_[side]);
  };
  replaced_ = kUndecided;
  if (table.groups() == 0) {
    // Any one expert is the anchor of some group.
    add(1);
    table.certify_candidate();
    add(0);
    return;
  }
  table.believe(home_, place, anchor);
  if (!cells.open(table.row(home_).anchor, lead_.task)) {
    replaced_ = home_;
    add(1);
    return;
  }
  const double home = table.at(home_, place).planning.mean;
  const bool first_is_anchor = lead_.experts[0] == table.row(home_).anchor;
  const bool second_is_anchor = lead_.experts[1] == table.row(home_).anchor;
  const bool second_is_farther = std::abs(second.mean - home) > std::abs(first.mean - home);
  add(first_is_anchor || (second_is_farther && !second_is_anchor) ? 1 : 0);
}

// The gap that the candidate should show from a group that it is not in.
double GroupSearch::expected_gap(const GroupTable& table, Label rival) const {
  return rival == home_ ? lead_.gap : std::min(lead_.gap, table.widest_gap(rival, home_));
}

Index GroupSearch::best_place(const GroupTable& table, Label rival, double doubt,
                              const Cells& cells) const {
  const Label candidate = table.groups();
  const double least = doubt > 0 ? kClearGap * expected_gap(table, rival) : 0;
  const double by_noise = std::sqrt(2 * std::log(table.width()));
  Index best = kNone;
  double most_promise = 0;
  for (Index place = 0; place < table.width(); ++place) {
    if (!table.can_ask(candidate, place, nullptr, cells)) continue;
    // The candidate was sorted with its home, so it should differ where the home does. Elsewhere
    // a gap must stand out among all the tasks, of which some look wide by noise.
    const bool expected =
        table.column(place).task == lead_.task || table.gap(home_, rival, place, by_noise) > 0;
    double gap = table.gap(candidate, rival, place, expected ? doubt : std::max(doubt, by_noise));
    if (!table.can_ask(rival, place, nullptr, cells)) {
      // The limits of an anchor who no longer answers stay as they are.
      const MeanLimits& side = table.at(rival, place).side;
      const Estimate& own = table.at(candidate, place);
      const double apart = std::max(side.lower - own.planning.mean, own.planning.mean - side.upper);
      gap = apart / table.noise().deviation(own.planning) - std::max(doubt, 0.0) * own.error();
    }
    // The more a task tells the home from the rival, the more credible it is.
    const double credible =
        table.column(place).task == lead_.task ? gap : table.gap(home_, rival, place, 1);
    const double promise = gap + (doubt > 0 ? 0.5 * std::min(credible, 2 * gap) : 0);
    if (!(gap > least) || promise <= most_promise) continue;
    most_promise = promise;
    best = place;
  }
  return best;
}

void GroupSearch::test_candidate(Batch& batch, GroupTable& table, const Context& context) {
  table.ask_for_pilots(batch, nullptr, context);
  if (!batch.empty()) return;
  const Label candidate = table.groups();
  const double hope = patience(spent_, attempt_cost(lead_.gap, table.error_budget(), 1), tuning_);
  std::vector<Comparison> clear;
  std::vector<Comparison> doubtful;
  for (Label rival = 0; rival < candidate; ++rival) {
    if (rival == replaced_ || table.limits_are_disjoint(candidate, rival)) continue;
    const Index place = best_place(table, rival, -hope, context.cells);
    if (place == kNone) return reject(table, kUndecided);
    const bool blocked = !table.can_ask(rival, place, nullptr, context.cells);
    const bool hopeless =
        table.gap(candidate, rival, place, -hope) < kLeastGap * expected_gap(table, rival) ||
        (blocked && table.at(candidate, place).planning.count > 100 * table.pilot(place));
    if (hopeless)
      return reject(table, context.cells.all_open() || rival == home_ ? rival : kUndecided);
    const Index clearest = best_place(table, rival, kClearDoubt, context.cells);
    if (clearest == kNone) doubtful.push_back({rival, place});
    if (clearest != kNone) clear.push_back({rival, clearest});
  }
  // No pool is spent on a candidate while some group may yet be its own.
  if (!doubtful.empty()) return grow_beliefs(batch, table, doubtful, context);
  if (!clear.empty()) return grow_pools(batch, table, clear, context);
  table.certify_candidate(replaced_);
  if (replaced_ == kUndecided) {
    spent_when_found_ = spent_;
    spent_searching_ = spent_sorting_ = 0;
    sort_again(table);
    split_search_.confirm();
    // Later searches go on where the last stopped, but the first knew no sets.
    if (table.groups() == 2) split_search_ = GuidedSearch();
  } else {
    // The lead stands, and will now be compared with an anchor who can answer.
    sorter_.move(table.row(replaced_).anchor, replaced_);
    sorter_.widen(table);
  }
  lead_ = {};
}

void GroupSearch::grow_beliefs(Batch& batch, GroupTable& table,
                               const std::vector<Comparison>& comparisons, const Context& context) {
  const Label candidate = table.groups();
  std::set<std::pair<Label, Index>> wanted;
  for (const auto& [rival, place] : comparisons) {
    const double own = table.at(candidate, place).planning.count;
    const double theirs = table.at(rival, place).planning.count;
    if (own <= 2 * theirs || !table.can_ask(rival, place, nullptr, context.cells))
      wanted.emplace(candidate, place);
    if (theirs <= 2 * own) wanted.emplace(rival, place);
  }
  for (const auto& [group, place] : wanted) {
    table.ask_for_belief(batch, group, place, 0.7 * table.at(group, place).planning.count, nullptr,
                         context);
  }
}

void GroupSearch::grow_pools(Batch& batch, GroupTable& table,
                             const std::vector<Comparison>& comparisons, const Context& context) {
  const Label candidate = table.groups();
  std::vector<double> own_draws(table.width());
  for (const auto& [rival, place] : comparisons) {
    const double gap = table.gap(candidate, rival, place);
    const double first =
        2 * tuning_.attempt_start * attempt_cost(gap, table.error_budget(), table.pools() + 1);
    const auto more = [&](double drawn) {
      return std::max({1.0, first - drawn, tuning_.attempt_growth * drawn});
    };
    // The rival's pool will serve the trials too, so it takes the larger part.
    const double own = table.at(candidate, place).side.inference.count;
    const double theirs = table.at(rival, place).side.inference.count;
    const bool askable = table.can_ask(rival, place, nullptr, context.cells);
    if (askable && theirs <= 2 * own + first)
      table.ask_for_pool(batch, rival, place, more(theirs), nullptr, context);
    if (!askable || own <= 0.9 * theirs) own_draws[place] = std::max(own_draws[place], more(own));
  }
  for (Index place = 0; place < table.width(); ++place) {
    if (own_draws[place] > 0)
      table.ask_for_pool(batch, candidate, place, own_draws[place], nullptr, context);
  }
}

void GroupSearch::reject(GroupTable& table, Label set) {
  const Label candidate = table.groups();
  const Index expert = table.row(candidate).anchor;
  pilots_[expert == lead_.experts[0] ? 0 : 1] =
      table.at(candidate, table.find(lead_.task)).planning;
  split_search_.take_back({pilots_[0], pilots_[1]});
  if (table.groups() > 1) sorter_.move(expert, set);
  table.drop_candidate();
  if (table.width() > old_width_) table.drop_last_column();
  lead_ = {};
}

void GroupSearch::absorb(const Batch& batch, const Answers& answers, GroupTable& table) {
  double cost = 0;
  for (const Request& request : batch) cost += static_cast<double>(request.count);
  spent_ += cost;
  switch (phase_) {
    case Phase::table:
      table.absorb(batch, answers);
      break;
    case Phase::sorting:
      spent_sorting_ += cost;
      sorter_.absorb(answers);
      break;
    case Phase::searching:
      spent_searching_ += cost;
      split_search_.absorb(answers);
      break;
    case Phase::pilot:
      for (std::size_t entry = 0; entry < answers.size(); ++entry)
        pilots_[entry].add(answers[entry]);
      break;
  }
}

void GroupSearch::persist(const Archive& archive, const GroupTable& table, const Batch& pending,
                          Index experts, Index tasks) {
  const Index groups = table.groups();
  sorter_.persist(archive.scope("sorter"), table);
  split_search_.persist(archive.scope("search"), experts, tasks, groups < 2 ? 0 : groups);
  archive.value("phase", phase_, {0, static_cast<int>(Phase::pilot)});
  archive.value("lead.task", lead_.task, none_or_below(tasks));
  archive.value("lead.gap", lead_.gap, {0, kFinite.high});
  archive.fixed("lead.experts", lead_.experts, none_or_below(experts));
  archive.scope("pilots").tallies(pilots_);
  archive.value("home", home_, below(std::max(1, groups)));
  archive.value("replaced", replaced_, none_or_below(groups));
  archive.value("old_width", old_width_, below(table.width() + 1));
  for (const auto& [name, sum] :
       {std::pair{"spent", &spent_}, std::pair{"spent_when_found", &spent_when_found_},
        std::pair{"spent_when_sorted", &spent_when_sorted_},
        std::pair{"spent_searching", &spent_searching_},
        std::pair{"spent_sorting", &spent_sorting_}}) {
    archive.value(name, *sum, kCounts);
  }
  const bool whole_lead = lead_.gap > 0 && lead_.experts[0] != kNone && lead_.experts[1] != kNone;
  archive.require(lead_.task == kNone || whole_lead, "lead");
  archive.require(!table.has_candidate() || (groups > 0 && table.find(lead_.task) != kNone),
                  "lead");
  if (pending.empty()) return;
  archive.require(table.requests() == (phase_ == Phase::table ? pending.size() : 0), "phase");
  archive.require(phase_ != Phase::sorting || sorter_.awaits(pending), "phase");
  archive.require(phase_ != Phase::pilot || pending.size() <= pilots_.size(), "phase");
}

}  // namespace banditclust
