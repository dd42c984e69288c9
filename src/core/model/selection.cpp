#include "core/model/selection.h"

#include <algorithm>
#include <utility>

#include "core/model/candidates.h"

namespace banditclust {
namespace {

// More factors than this did not help on any table, and their cost is cubic.
constexpr int kMostFactors = 4;
static_assert(kMostFactors <= kFactorCapacity);
// Rows that have less than this share of the columns may have one factor for each so many cells.
constexpr double kNearlyWhole = 0.7;
constexpr double kCellsAFactor = 10;
// Starts are compared on at most so many experts.
constexpr int kMostJudged = 2500;
// The search tries so many more groups than the best number so far.
constexpr int kGroupsAhead = 2;
// A classifier goes on until a sweep gains less than this score for each expert.
constexpr double kClassifierGain = 2e-6;
// An odd expert or two stand out as a fringe only beside a group of at least so many.
constexpr double kLargeGroup = 15;

// Each expert's label, once the group that the others would best make up for is gone.
Labels without_one(const Memberships& groups) {
  std::vector<double> gains(groups.groups());
  for (Index expert = 0; expert < groups.experts(); ++expert)
    gains[groups.likeliest(expert)] -= std::min(groups.log_odds(expert), kCertainOdds);
  const Label gone = place_of_most(gains);
  Labels labels;
  for (Index expert = 0; expert < groups.experts(); ++expert) {
    std::vector<double> logs(groups.of(expert), groups.of(expert) + groups.groups());
    logs.erase(logs.begin() + gone);
    labels.push_back(place_of_most(logs));
  }
  return labels;
}

// With more, the loadings would outnumber the correlations of a whole table. A few cells of a row
// cannot tell a factor from a gap. A wide table has more factors than can be fitted, and the first
// is the one that passes for groups.
Index most_factors(const Data& data) {
  const double cells = cells_a_row(data);
  const double columns = size_of(data.columns);
  const double most = cells > kNearlyWhole * columns ? (columns - 1) / 2 : cells / kCellsAFactor;
  return cells > kWide ? 1 : std::min(kMostFactors, static_cast<Index>(most));
}

// The `running` fit `had` so many factors, and at `most` so many are allowed.
void search(Candidates& candidates, const Data& data, Starts& starts, const Memberships& running,
            Index had, Index most, const Fit* fewer, bool thorough, const Poll& poll) {
  const Index groups = candidates.groups();
  if (starts.are_named(groups)) {
    candidates.enter({starts.named(groups)}, 0);
    candidates.choose_factors(most);
    // Names hold the experts still, while the prior has yet to learn how faint the gaps are.
    if (thorough) candidates.best().converge(kClassifierGain, poll);
    return;
  }
  if (groups == running.groups() && splits(running)) candidates.enter(running, had);
  std::vector<Labels> labels = starts.fresh(groups, thorough);
  if (groups + 1 == running.groups()) labels.push_back(without_one(running));
  candidates.enter({labels.front()}, 0);
  if (thorough) candidates.choose_factors(most);
  if (groups > 1) {
    const Memberships less(without_one(candidates.best().memberships()), groups - 1, kCertainOdds);
    const auto more = fewer != nullptr ? starts.grown(*fewer) : starts.grown({data, less, 0, poll});
    labels.insert(labels.end(), more.begin(), more.end());
  }
  candidates.enter(labels, candidates.factors());
  if (candidates.choose_factors(most) && thorough) candidates.enter(labels, candidates.factors());
}

}  // namespace

Sample::Sample(const Data& all, const Examples& few) : data{{}, all.columns} {
  Stream random(0, Role::method);
  for (const Index expert : examples_first(random.permutation(size_of(all.rows)), few)) {
    if (all.rows[expert].empty() || size_of(experts) == kMostJudged) continue;
    for (const Example& example : few) {
      if (example.expert == expert) examples.push_back({size_of(experts), example.name});
    }
    experts.push_back(expert);
    data.rows.push_back(all.rows[expert]);
    if (!all.names.empty()) data.names.push_back(all.names[expert]);
  }
}

Selection::Selection(const Observations& observations, const std::vector<Label>& labels,
                     Index groups, const Poll& poll)
    : chances(labels, groups, kCertainOdds) {
  assume(observations.data(chances, groups), chances, poll);
}

void Selection::adopt(const Data& data, const Mixture& fitted, const Memberships& memberships,
                      const Poll& poll) {
  Prediction judged = fitted.predict(data.rows, poll, &memberships, {data, memberships});
  mixture = fitted;
  mixture.member_weights = judged.member_weights;
  mixture.misfit_threshold = misfit_threshold(judged.misfit_odds);
  misfits = judged.misfits(mixture.misfit_threshold);
  // The only members of a group have no others to be like.
  std::vector<Index> sizes(memberships.groups());
  for (Index expert = 0; expert < size_of(data.rows); ++expert)
    sizes[memberships.likeliest(expert)] += memberships.log_odds(expert) > 0 ? 1 : 0;
  const auto is_alone = [&](Index expert) {
    return memberships.log_odds(expert) > 0 && sizes[memberships.likeliest(expert)] <= kFringe;
  };
  erase_where(misfits, is_alone);
  chances = std::move(judged.chances);
  misfit_odds = std::move(judged.misfit_odds);
}

void Selection::assume(const Data& data, Memberships groups, const Poll& poll) {
  adopt(data, Fit(data, groups, 0, poll).mixture(), groups, poll);
  chances = std::move(groups);
}

void Selection::update(const Data& data, Index fewest, Index most, Effort effort,
                       const Examples& examples, const Poll& poll) {
  const bool thorough = effort == Effort::thorough;
  const Index allowed = most_factors(data);
  const Index had = std::min(mixture.factors, allowed);
  bool is_rough = false;
  const auto take = [&](Mixture fitted, const Memberships& groups) {
    if (is_rough) fitted.temper = kTemper * kTemper;
    adopt(data, fitted, groups, poll);
  };
  const auto finish = [&](Fit fit) {
    fit.converge(kRoughGain, poll);
    if (!splits(fit.memberships())) return false;
    take(fit.mixture(), fit.memberships());
    return true;
  };
  if (effort == Effort::refine && finish({data, chances, had, poll})) return;
  const Sample sample(data, examples);
  if (sample.experts.empty()) return assume(data, {size_of(data.rows), std::max(2, fewest)}, poll);

  Starts starts(sample.data, most, sample.examples, poll);
  const Memberships running = chances.among(sample.experts);
  std::vector<Tried> scores;
  std::optional<Candidates> chosen;
  std::optional<Fit> fewer;
  for (Index groups = fewest; groups <= most; ++groups) {
    if (chosen &&
        groups > std::max(chosen->best().mixture().groups() + kGroupsAhead, running.groups()))
      break;
    Candidates found(sample.data, groups, fewest < most, poll);
    search(found, sample.data, starts, running, had, allowed, fewer ? &*fewer : nullptr, thorough,
           poll);
    const double score = found.best().score();
    scores.push_back({groups, found.factors(), score});
    if (groups < most) fewer = found.best();
    if (groups > 1 && (!chosen || score > chosen->best().score())) chosen.emplace(std::move(found));
  }
  Fit& best = chosen.value().best();
  if (thorough && best.memberships().any_short_of(kCertainOdds)) best.converge(kFineGain, poll);
  const Index groups = best.mixture().groups();
  const auto of_all = [&](const Memberships& found) {
    Memberships all(size_of(data.rows), groups);
    for (Index place = 0; place < size_of(sample.experts); ++place)
      all.set(sample.experts[place], {found.of(place), found.of(place) + groups});
    return all;
  };
  if (!splits(best.memberships())) {
    // Too few cells may support no split. The best guess is k-means', with next to no confidence.
    assume(data, of_all({starts.fresh(groups, false).front(), groups, kGuessOdds}), poll);
  } else {
    // A factor that would pay, but may not be fitted, leaves the most doubt.
    is_rough = thorough && allowed == 0 && chosen->would_gain_by_a_factor();
    if (size_of(sample.experts) < kMostJudged || !finish({data, best}))
      take(best.mixture(), of_all(best.memberships()));
    chosen->heed_rivals(chances, sample.experts);
  }
  tried = scores;
}

void Selection::update_without_fringe(Data data, Index fewest, Index most, Effort effort,
                                      const Examples& examples, const Poll& poll) {
  update(data, fewest, most, effort, examples, poll);
  Selection rest(0, 1);
  Data all;
  for (Index turn = 0; turn < kFringe + 1 && chances.groups() == most && effort != Effort::refine;
       ++turn) {
    std::vector<std::vector<Index>> members(most);
    for (Index expert = 0; expert < size_of(data.rows); ++expert) {
      if (!data.rows[expert].empty())
        members[(turn > 0 ? rest : *this).chances.likeliest(expert)].push_back(expert);
    }
    const auto is_fewer = [](const auto& one, const auto& other) {
      return one.size() < other.size();
    };
    std::sort(members.begin(), members.end(), is_fewer);
    if (size_of(members[0]) > kFringe) {
      if (turn > 0) adopt(all, rest.mixture, rest.chances, poll);
      return;
    }
    if (members[0].empty() || size_of(members.back()) < kLargeGroup) return;
    if (turn == 0) std::tie(all, rest) = std::tie(data, *this);
    for (const Index expert : members[0]) data.rows[expert].clear();
    rest.update(data, most - 1, most, effort, examples, poll);
    if (rest.tried.size() < 2 || rest.tried[1].score < rest.tried[0].score + kFurtherGroupScore)
      return;
  }
}

bool Selection::finds_one_group() const {
  const auto best = std::max_element(
      tried.begin(), tried.end(),
      [](const Tried& one, const Tried& other) { return one.score < other.score; });
  return best != tried.end() && best->groups == 1;
}

void Selection::persist(const Archive& archive, Range groups, Index tasks) {
  chances.persist(archive, groups);
  archive.length("tried", tried);
  archive.field("tried", tried, &Tried::groups, {1});
  archive.field("tried_factors", tried, &Tried::factors, {0, kFactorCapacity});
  archive.field("score", tried, &Tried::score);
  if (archive.reading() ? !archive.has("model.share") : mixture.shares.empty()) return;
  mixture.persist(archive.scope("model"), tasks);
  archive.require(mixture.groups() == chances.groups(), "model.share");
  archive.list("misfits", misfits, below(chances.experts()));
}

}  // namespace banditclust
