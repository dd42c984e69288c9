#include "core/design/scout.h"

#include <algorithm>
#include <utility>

namespace banditclust {
namespace {

// Raise this whenever the stored fields of the scout, or of the model, change.
constexpr int kRevision = 1;

// A screen counts on so many groups more than have been found.
constexpr Index kGroupsAhead = 2;
// If the experts are more than so many full panels, a group may have no member on the panel.
constexpr double kManyPanels = 5;
// A panel is sorted on so many of the best tasks.
constexpr Index kFittedTasks = 256;

// With no more than so many on the panel for each group, the mixture's labels are taken as sure.
constexpr Index kTinyGroup = 3;
// With fewer tasks than this, so many sweeps of EM under the known noise sharpen the means.
constexpr Index kFewTasks = 8;
constexpr int kNoiseSweeps = 10;

// The search for a rare group leaves out tasks on which two groups of more than so many members
// differ by so many standard errors.
constexpr double kLargeGroup = 8;
constexpr double kPlainGapErrors = 4;
// Members are scarce if there are fewer than so many experts in all, or so many of their group on
// the panel. An expert with this chance of such a group counts as one.
constexpr double kFewExperts = 100;
constexpr double kFewMembers = 50;
constexpr double kScarceChance = 0.1;

// The check keeps so many of the screen's tasks, and fills up with those that are least explained.
constexpr Index kCheckedTasks = 128;
// An expert with these log odds counts as a member of a further group.
constexpr double kMemberOdds = 1.5;
// A squared gap within a group is no reason for doubt if it is below this share of the least one
// between groups.
constexpr double kSlightGap = 0.18;
// Those gaps are taken at so many standard errors less.
constexpr double kCheckingErrors = 1;

}  // namespace

// The model has at least two groups, even if one has the best score.
Scout::Scout(const Problem& problem)
    : experts_(problem.experts),
      tasks_(problem.tasks),
      fewest_groups_(problem.fewest_groups),
      most_groups_(std::max(2, problem.most_groups)),
      named_(problem.examples),
      examples_(few_of(problem.examples)),
      fit_(problem.experts, std::max(2, problem.fewest_groups)) {}

Scout::Part Scout::part(const Observations& observations, const std::vector<Index>& experts,
                        const std::vector<Index>& tasks) const {
  std::vector<char> fitted(tasks.empty() ? 0 : tasks_);
  for (Index place = 0; place < std::min(kFittedTasks, size_of(tasks)); ++place)
    fitted[tasks[place]] = 1;
  Data all = observations.bundled().data(fit_.chances, most_groups_, fitted);
  Part found{experts, {{}, std::move(all.columns)}, {}, {0, 1}};
  found.fit.chances = fit_.chances.among(experts);
  found.fit.tried = fit_.tried;
  for (Index place = 0; place < size_of(experts); ++place) {
    found.data.rows.push_back(std::move(all.rows[experts[place]]));
    for (const auto& [expert, name] : examples_) {
      if (expert == experts[place]) found.examples.push_back({place, name});
    }
  }
  return found;
}

void Scout::adopt(const Part& sorted) {
  const Memberships& chances = sorted.fit.chances;
  fit_ = {experts_, chances.groups()};
  fit_.tried = sorted.fit.tried;
  for (Index place = 0; place < chances.experts(); ++place)
    fit_.chances.set(sorted.experts[place],
                     {chances.of(place), chances.of(place) + chances.groups()});
  for (const Index place : sorted.fit.misfits) fit_.misfits.push_back(sorted.experts[place]);
  std::sort(fit_.misfits.begin(), fit_.misfits.end());
}

Data Scout::data_without(const Observations& observations, const std::vector<Index>& tasks) const {
  std::vector<char> wanted(tasks_, 1);
  for (const Index task : tasks) wanted[task] = 0;
  Data found = observations.data(fit_.chances, most_groups_, wanted);
  found.names.assign(named_.empty() ? 0 : experts_, kNone);
  for (const auto& [expert, name] : named_) found.names[expert] = name;
  return found;
}

void Scout::sort_all(const Observations& observations, Effort effort, const Poll& poll) {
  // Fresh starts give every task another hearing.
  if (effort != Effort::refine) lone_ = {};
  fit_.update_without_fringe(data(observations), fewest_groups_, most_groups_, effort, examples_,
                             poll);
}

void Scout::review_tasks(const Observations& observations, Effort effort, const Poll& poll) {
  if (effort == Effort::refine || !has_leading_task(observations.table().rows(), fit_)) return;
  const auto fit_without = [&](const std::vector<Index>& tasks) {
    std::pair<Data, Selection> rest{data_without(observations, tasks),
                                    {experts_, std::max(2, fewest_groups_)}};
    rest.second.update_without_fringe(rest.first, fewest_groups_, most_groups_, effort, examples_,
                                      poll);
    return rest;
  };
  lone_ = banditclust::review_tasks(data(observations), fit_, fewest_groups_, fit_without, poll);
}

void Scout::sort_block(const Observations& observations, const Poll& poll) {
  const Index fewest = std::max(2, fewest_groups_);
  fit_ = {experts_, fewest};
  shape_ = Shape::unchecked;
  Part block = part(observations, observations.table().experts_read(), {});
  if (size_of(block.experts) < fewest_groups_) return;
  shape_ = Shape::one_group;
  if (block.data.columns.empty()) return;
  block.fit.update_without_fringe(block.data, fewest, most_groups_, Effort::thorough,
                                  block.examples, poll);
  adopt(block);
  // With many tasks any split looks plain, and the block can grow until a real one pays.
  if (beats_one_group(block.data, block.fit, kClearOdds, poll))
    shape_ = shape_of(block.data, block.fit, poll);
}

void Scout::sort_panel(const Observations& observations, const Poll& poll) {
  if (screen_.panel().empty()) return;
  Part panel = part(observations, screen_.panel(), screen_.tasks());
  panel.fit.update_without_fringe(panel.data, fewest_groups_, most_groups_, Effort::restart,
                                  panel.examples, poll);
  adopt(panel);
}

void Scout::assume_model(const Observations& observations) {
  if (fit_.mixture.shares.empty()) fit_.assume(data(observations), fit_.chances, [] {});
}

Label Scout::guess(Index expert) const {
  return fit_.chances.log_odds(expert) > 0 ? fit_.chances.likeliest(expert) : kUndecided;
}

GroupMeans Scout::means(const Table& table, const Noise& noise) const {
  const std::vector<Index>& panel = screen_.panel();
  if (panel.empty()) return GroupMeans(noise);
  // The mixture judges an expert by the others, and so is never sure of a group's only member.
  const Index groups = fit_.chances.groups();
  Memberships memberships = size_of(panel) > kTinyGroup * groups
                                ? fit_.chances
                                : Memberships(fit_.chances.labels(), groups, kCertainOdds);
  GroupMeans found(noise, table, panel, memberships);
  // It also lets no number of repeats settle an expert, which on a few tasks blurs the means.
  for (int sweep = 0; sweep < kNoiseSweeps && tasks_ < kFewTasks; ++sweep) {
    found.sort(table, panel, memberships);
    found = {noise, table, panel, memberships};
  }
  return found;
}

Index Scout::likely_groups() const {
  return std::min(most_groups_, fit_.chances.groups() + kGroupsAhead);
}

bool Scout::shows_groups(const Observations& observations, const Poll& poll) const {
  return predicts_better(data(observations), fit_, kClearOdds, poll);
}

void Scout::judge_shape(const Observations& observations, const Poll& poll) {
  if (shape_ == Shape::unchecked) shape_ = shape_of(data(observations), fit_, poll);
}

std::vector<Finding> Scout::check_panel(const Observations& observations,
                                        const Context& context) const {
  // The screen has kept the tasks that suit these groups, and a further one may lie on others.
  const Table& table = observations.table();
  const GroupMeans found(context.noise, table, screen_.panel(), fit_.chances);
  std::vector<Index> tasks = screen_.tasks();
  tasks.resize(std::min(size_of(tasks), kCheckedTasks));
  for (const Index task : ranking(found.unexplained(), context)) tasks.push_back(task);
  std::vector<Index> members = screen_.panel();
  erase_where(members, [this](Index expert) {
    return std::binary_search(fit_.misfits.begin(), fit_.misfits.end(), expert);
  });
  Part panel = part(observations, members, tasks);
  const Index groups = fit_.chances.groups();
  if (size_of(members) >= kFewestForShape && !thins_out(panel.data, panel.fit, true, context.poll))
    return {{Finding::Kind::continuum}};
  panel.fit.update(panel.data, groups, groups + 1, Effort::restart, panel.examples, context.poll);
  if (panel.fit.chances.groups() == groups ||
      panel.fit.tried[1].score < panel.fit.tried[0].score + kFurtherGroupScore)
    return {};
  Scout more = *this;
  more.adopt(panel);
  const Memberships& chances = more.fit_.chances;
  // Each new group's clearest member.
  std::vector<Index> clearest(groups + 1, kNone);
  std::vector<Index> sizes(groups + 1);
  for (const Index expert : members) {
    const Label label = chances.likeliest(expert);
    if (chances.log_odds(expert) < kMemberOdds) continue;
    if (sizes[label]++ == 0 || chances.log_odds(expert) > chances.log_odds(clearest[label]))
      clearest[label] = expert;
  }
  if (*std::min_element(sizes.begin(), sizes.end()) <= kFringe) return {};
  const GroupMeans means(context.noise, table, members, chances);
  Finding further{Finding::Kind::further_group};
  double within = 0;
  double between = HUGE_VAL;
  for (const auto& [low, high] : pairs_of(groups + 1)) {
    double squares = 0;
    for (Index task = 0; task < tasks_; ++task)
      squares += std::pow(std::max(0.0, means.separation(task, low, high, kCheckingErrors)), 2);
    if (guess(clearest[low]) != guess(clearest[high])) {
      between = std::min(between, squares);
    } else if (squares > within) {
      within = squares;
      further = {further.kind, clearest[low], clearest[high],
                 pair_ranking(means, low, high, context).front()};
    }
  }
  if (further.expert == kNone || within < kSlightGap * between) return {};
  return {further};
}

std::vector<char> Scout::scarce_experts() const {
  std::vector<double> sizes(fit_.chances.groups());
  for (const Index expert : screen_.panel()) ++sizes[fit_.chances.likeliest(expert)];
  std::vector<char> scarce(experts_, experts_ < kFewExperts ? 1 : 0);
  for (const Index expert : screen_.panel()) {
    for (Label group = 0; group < size_of(sizes); ++group) {
      if (sizes[group] < kFewMembers && fit_.chances.chance(expert, group) > kScarceChance)
        scarce[expert] = 1;
    }
  }
  return scarce;
}

bool Scout::may_miss_a_group() const {
  return experts_ > kManyPanels * full_panel(experts_, likely_groups());
}

RareCells Scout::rare_cells(const Table& table, const GroupMeans& means,
                            const Context& context) const {
  std::vector<Index> tasks;
  for (const Index task : ranking(std::vector<double>(tasks_), context)) {
    bool separates = false;
    for (const auto& [low, high] : pairs_of(means.groups()))
      separates = separates || (is_large(low) && is_large(high) &&
                                means.separation(task, low, high, kPlainGapErrors) > 0);
    if (!separates) tasks.push_back(task);
  }
  return {table, tasks, context.noise};
}

bool Scout::is_large(Label group) const {
  const auto is_member = [&](Index expert) { return guess(expert) == group; };
  return std::count_if(screen_.panel().begin(), screen_.panel().end(), is_member) > kLargeGroup;
}

bool Scout::persist(const Archive& archive) {
  if (archive.lacks("revision") || !archive.same_revision(kRevision)) return false;
  block_.persist(archive.scope("block"));
  screen_.persist(archive.scope("screen"), experts_, tasks_);
  if (archive.reading()) fit_.mixture = {};
  if (!archive.lacks("fit.tried"))
    fit_.persist(archive.scope("fit"), {1.0 * std::max(2, fewest_groups_), 1.0 * most_groups_},
                 tasks_);
  if (!archive.lacks("lone_task")) {
    archive.value("lone_task", lone_.kept, none_or_below(tasks_));
    archive.list("set_aside", lone_.set_aside, below(tasks_));
  }
  archive.value("shape", shape_, {0, static_cast<int>(Shape::continuum)});
  return true;
}

}  // namespace banditclust
