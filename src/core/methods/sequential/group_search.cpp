#include "core/methods/sequential/group_search.h"

#include <algorithm>

namespace banditclust {
namespace {

// A candidate is taken to be in a group if its gap to it is below this share of what was expected.
constexpr double kLeastGap = 0.4;
// A gap is worth samples once it passes this share of that, by this many standard errors.
constexpr double kClearGap = 0.2;
constexpr double kClearDoubt = 1.5;

// About the draws of each of two cells that make their limits disjoint, near draws = 4 rho.
double draws_to_separate(double gap, const GroupTable& table) {
  return std::max(1.0, 5 * (std::log(5) + 2 * table.limits().next_threshold()) / gap / gap);
}

}  // namespace

// It grows with the queries. If real gaps were dropped at a fixed rate while each new search cost
// more than the last, the mean cost would be infinite.
double GroupSearch::patience(const GroupTable& table, const Context& context) const {
  const double tests =
      spent(context) / (2 * draws_to_separate(lead_.gap, table) * context.prices[lead_.task]);
  return 0.5 * tuning_.patience * std::sqrt(std::log1p(tests));
}

void GroupSearch::propose(Batch& batch, GroupTable& table, Index most,
                          const std::function<double()>& allowance, const Context& context) {
  while (batch.empty()) {
    phase_ = Phase::table;
    if (table.limits().has_candidate()) {
      test_candidate(batch, table, context);
    } else if (lead_.task != kNone) {
      nominate(table, context);
    } else if (table.groups() >= most || spent_in_vain(context) >= allowance() ||
               !search(batch, table, context)) {
      return;
    }
  }
}

bool GroupSearch::search(Batch& batch, GroupTable& table, const Context& context) {
  // Experts who were set aside get another chance each time the search has cost much more.
  const bool unsorted = sets().count() < table.groups();
  if (unsorted || spent(context) > 1000 + 4 * spent_when_sorted_) sort_again(table, context);
  table.ask_for_pilots(batch, nullptr, context);
  if (!batch.empty()) return true;
  const bool free = table.groups() < 2;
  const bool cheap = sorting_credit_ > 0;
  const double size =
      std::max(tuning_.first_sample + 3.0 * table.groups(), (cheap ? 1.3 : 1) * sorter_.sampled());
  // With one set there is nothing to sort by, and the sample need not be kept.
  if (!free) sorter_.enlarge(static_cast<Index>(size), context.random);
  phase_ = Phase::sorting;
  sorter_.propose(batch, table, context.cells, tuning_);
  sorting_credit_ -= context.prices.of(batch);
  if (!batch.empty()) return true;
  phase_ = Phase::searching;
  Tuning tuning = tuning_;
  if (!free) {
    // Within a set the odd experts are fewer than among all, so its columns are longer.
    tuning.column_exponent = 0.3;
    tuning.search_lead = 4;
  }
  const auto lead = split_search_.propose(batch, context, tuning, free ? nullptr : &sets());
  sorting_credit_ += tuning_.sorting_share * context.prices.of(batch);
  if (lead) {
    lead_ = *lead;
    propose_pilot(batch, table);
  }
  if (!batch.empty() || free || sorter_.has_all()) return !batch.empty();
  sorter_.enlarge(2 * sorter_.sampled(), context.random);
  return true;
}

void GroupSearch::sort_again(const GroupTable& table, const Context& context) {
  sorter_.sort_again(table);
  spent_when_sorted_ = spent(context);
}

void GroupSearch::propose_pilot(Batch& batch, const GroupTable& table) {
  phase_ = Phase::pilot;
  home_ = table.groups() < 2 ? 0 : sets().set_of(lead_.experts[0]);
  pilots_ = {};
  const Count draws = pilot_draws(lead_.gap, table.noise(), tuning_);
  for (const Index expert : lead_.experts) batch.push_back({expert, lead_.task, draws});
  if (table.groups() > 0)
    batch.push_back({table.limits().representative(home_), lead_.task, draws});
}

void GroupSearch::nominate(GroupTable& table, const Context& context) {
  const auto [first, second, representative] = pilots_;
  const double seen = table.noise().gap(first, second);
  const double doubt = patience(table, context);
  const bool answered = first.count > 0 && second.count > 0 && lead_.experts[0] != lead_.experts[1];
  if (!answered || seen + 0.5 * doubt * std::sqrt(2 / first.count) < 0.6 * lead_.gap) {
    split_search_.take_back({first, second});
    lead_ = {};
    return;
  }
  lead_.gap = 0.5 * (lead_.gap + seen);
  old_width_ = table.width();
  if (table.limits().find(lead_.task) == kNone) table.add_column(lead_.task, lead_.gap);
  const Index column = table.limits().find(lead_.task);
  const auto add = [&](int side) {
    table.add_candidate(lead_.experts[side], column, pilots_[side]);
  };
  replaced_ = kUndecided;
  if (table.groups() == 0) {
    // Any one expert is the representative of some group.
    add(1);
    table.accept_candidate();
    add(0);
    return;
  }
  table.see(home_, column, representative);
  if (!context.cells.open(table.limits().representative(home_), lead_.task)) {
    replaced_ = home_;
    add(1);
    return;
  }
  const double home = table.seen(home_, column).mean;
  const bool first_represents = lead_.experts[0] == table.limits().representative(home_);
  const bool second_represents = lead_.experts[1] == table.limits().representative(home_);
  const bool second_is_farther = std::abs(second.mean - home) > std::abs(first.mean - home);
  add(first_represents || (second_is_farther && !second_represents) ? 1 : 0);
}

// The gap that the candidate should show from a group that it is not in.
double GroupSearch::expected_gap(const GroupTable& table, Label rival) const {
  return rival == home_ ? lead_.gap : std::min(lead_.gap, table.widest_gap(rival, home_));
}

Index GroupSearch::best_column(const GroupTable& table, Label rival, double doubt,
                               const Cells& cells) const {
  const Label candidate = table.groups();
  const double least = doubt > 0 ? kClearGap * expected_gap(table, rival) : 0;
  const double by_noise = std::sqrt(2 * std::log(table.width()));
  Index best = kNone;
  double most_promise = 0;
  for (Index column = 0; column < table.width(); ++column) {
    if (!table.can_ask(candidate, column, nullptr, cells)) continue;
    // The candidate was sorted with its home, so it should differ where the home does. Elsewhere
    // a gap must stand out among all the tasks, of which some look wide by noise.
    const bool expected =
        table.task(column) == lead_.task || table.gap(home_, rival, column, by_noise) > 0;
    double gap = table.gap(candidate, rival, column, expected ? doubt : std::max(doubt, by_noise));
    if (!table.can_ask(rival, column, nullptr, cells)) {
      // The limits of a representative who no longer answers stay as they are.
      const MeanLimits& limits = table.limits().at(rival, column);
      const Tally& own = table.seen(candidate, column);
      const double apart = std::max(limits.lower - own.mean, own.mean - limits.upper);
      gap = apart / table.noise().deviation(own) - std::max(doubt, 0.0) / std::sqrt(own.count);
    }
    // The more a task tells the home from the rival, the more credible it is.
    const double credible =
        table.task(column) == lead_.task ? gap : table.gap(home_, rival, column, 1);
    const double hoped = gap + (doubt > 0 ? 0.5 * std::min(credible, 2 * gap) : 0);
    // Hope is for any task, and samples for the best buy.
    const double promise = doubt > 0 ? hoped / std::sqrt(table.price(column)) : hoped;
    if (!(gap > least) || promise <= most_promise) continue;
    most_promise = promise;
    best = column;
  }
  return best;
}

void GroupSearch::test_candidate(Batch& batch, GroupTable& table, const Context& context) {
  table.ask_for_pilots(batch, nullptr, context);
  if (!batch.empty()) return;
  const Label candidate = table.groups();
  const double hope = patience(table, context);
  std::vector<Comparison> clear;
  std::vector<Comparison> doubtful;
  for (Label rival = 0; rival < candidate; ++rival) {
    if (rival == replaced_ || table.limits().are_disjoint(candidate, rival)) continue;
    const Index column = best_column(table, rival, -hope, context.cells);
    if (column == kNone) return reject(table, kUndecided);
    const bool blocked = !table.can_ask(rival, column, nullptr, context.cells);
    const bool hopeless =
        table.gap(candidate, rival, column, -hope) < kLeastGap * expected_gap(table, rival) ||
        (blocked && table.seen(candidate, column).count > 100 * table.pilot(column));
    if (hopeless)
      return reject(table, context.cells.all_open() || rival == home_ ? rival : kUndecided);
    const Index clearest = best_column(table, rival, kClearDoubt, context.cells);
    if (clearest == kNone) doubtful.push_back({rival, column});
    if (clearest != kNone) clear.push_back({rival, clearest});
  }
  // No sample is spent on a candidate while some group may yet be its own.
  if (!doubtful.empty()) return look_closer(batch, table, doubtful, context);
  if (!clear.empty()) return grow_samples(batch, table, clear, context);
  table.accept_candidate(replaced_);
  if (replaced_ == kUndecided) {
    spent_when_found_ = spent(context);
    sorting_credit_ = 0;
    sort_again(table, context);
    split_search_.confirm();
    // Later searches go on where the last stopped, but the first knew no sets.
    if (table.groups() == 2) split_search_ = GuidedSearch();
  } else {
    // The lead stands, and will now be compared with a representative who can answer.
    sorter_.move(table.limits().representative(replaced_), replaced_);
    sorter_.widen(table);
  }
  lead_ = {};
}

void GroupSearch::look_closer(Batch& batch, GroupTable& table,
                              const std::vector<Comparison>& comparisons, const Context& context) {
  const Label candidate = table.groups();
  std::set<std::pair<Label, Index>> wanted;
  for (const auto& [rival, column] : comparisons) {
    const double own = table.seen(candidate, column).count;
    const double theirs = table.seen(rival, column).count;
    if (own <= 2 * theirs || !table.can_ask(rival, column, nullptr, context.cells))
      wanted.emplace(candidate, column);
    if (theirs <= 2 * own) wanted.emplace(rival, column);
  }
  for (const auto& [group, column] : wanted) {
    table.ask_for_planning(batch, group, column, 0.7 * table.seen(group, column).count, nullptr,
                           context);
  }
}

void GroupSearch::grow_samples(Batch& batch, GroupTable& table,
                               const std::vector<Comparison>& comparisons, const Context& context) {
  const Label candidate = table.groups();
  std::vector<double> own_draws(table.width());
  for (const auto& [rival, column] : comparisons) {
    const double gap = table.gap(candidate, rival, column);
    const double first = tuning_.sample_start * draws_to_separate(gap, table);
    const auto more = [&](double drawn) {
      return std::max({1.0, first - drawn, tuning_.sample_growth * drawn});
    };
    // The rival's sample will serve the trials too, so it takes the larger part.
    const double own = table.limits().at(candidate, column).inference.count;
    const double theirs = table.limits().at(rival, column).inference.count;
    const bool askable = table.can_ask(rival, column, nullptr, context.cells);
    if (askable && theirs <= 2 * own + first)
      table.ask_for_inference(batch, rival, column, more(theirs), nullptr, context);
    if (!askable || own <= 0.9 * theirs) own_draws[column] = std::max(own_draws[column], more(own));
  }
  for (Index column = 0; column < table.width(); ++column) {
    if (own_draws[column] > 0)
      table.ask_for_inference(batch, candidate, column, own_draws[column], nullptr, context);
  }
}

void GroupSearch::reject(GroupTable& table, Label set) {
  const Label candidate = table.groups();
  const Index expert = table.limits().representative(candidate);
  pilots_[expert == lead_.experts[0] ? 0 : 1] =
      table.seen(candidate, table.limits().find(lead_.task));
  split_search_.take_back({pilots_[0], pilots_[1]});
  if (table.groups() > 1) sorter_.move(expert, set);
  table.drop_candidate();
  if (table.width() > old_width_) table.drop_last_column();
  lead_ = {};
}

void GroupSearch::absorb(const Batch& batch, const Answers& answers, GroupTable& table) {
  switch (phase_) {
    case Phase::table:
      table.absorb(batch, answers);
      break;
    case Phase::sorting:
      sorter_.absorb(answers);
      break;
    case Phase::searching:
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
  // A run that starts from knowledge may have only these parts.
  if (!archive.lacks("sorter.width")) sorter_.persist(archive.scope("sorter"), table);
  split_search_.persist(archive.scope("search"), experts, tasks, groups < 2 ? 0 : groups);
  archive.value("spent_when_found", spent_when_found_, kCounts);
  archive.value("spent_when_sorted", spent_when_sorted_, kCounts);
  if (archive.lacks("phase")) return;
  archive.value("sorting_credit", sorting_credit_, kFinite);
  archive.value("phase", phase_, {0, static_cast<int>(Phase::pilot)});
  archive.value("lead.task", lead_.task, none_or_below(tasks));
  archive.value("lead.gap", lead_.gap, {0, kFinite.high});
  archive.fixed("lead.experts", lead_.experts, none_or_below(experts));
  archive.scope("pilots").tallies(pilots_);
  archive.value("home", home_, below(std::max(1, groups)));
  archive.value("replaced", replaced_, none_or_below(groups));
  archive.value("old_width", old_width_, below(table.width() + 1));
  const bool whole_lead = lead_.gap > 0 && lead_.experts[0] != kNone && lead_.experts[1] != kNone;
  archive.require(lead_.task == kNone || whole_lead, "lead");
  archive.require(
      !table.limits().has_candidate() || (groups > 0 && table.limits().find(lead_.task) != kNone),
      "lead");
  if (pending.empty()) return;
  archive.require(table.requests() == (phase_ == Phase::table ? pending.size() : 0), "phase");
  archive.require(phase_ != Phase::sorting || sorter_.awaits(pending), "phase");
  archive.require(phase_ != Phase::pilot || pending.size() <= pilots_.size(), "phase");
}

}  // namespace banditclust
