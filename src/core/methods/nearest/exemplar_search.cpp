#include "core/methods/nearest/exemplar_search.h"

#include <cmath>
#include <utility>

#include "core/model/observations.h"

namespace banditclust {
namespace {

// The first block has so many experts for each group, and so many tasks.
constexpr double kFirstPanel = 15;
constexpr double kFirstTasks = 20;
// No block has more than so many experts, or so many cells, which the mixture still sorts quickly.
constexpr double kMostExperts = 2500;
constexpr double kMostCells = 3e5;
// In a round, a side of the block grows by at most this factor, and by at least that one.
constexpr double kMostGrowth = 3;
constexpr double kLeastGrowth = 1.3;
// While groups are missing, both sides grow by this factor once the tasks have reached the experts
// or their limit.
constexpr double kEvenGrowth = 2;
// A block that grows by less than this factor is not worth a round.
constexpr double kWorthARound = 1.3;
// More experts are asked only if a group wants more than so many times the members that it has.
constexpr double kLeastShortage = 1.3;
// Growth that is too dear is cut by this factor at a time, down to that share of it.
constexpr double kGrowthCut = 0.9;
constexpr double kLeastGrowthShare = 1e-3;

// An exemplar leans at most this share of the way to the next centre. Any more lets wrong members
// in.
constexpr double kMostLean = 0.05;
// A member who leans further has so much added to its doubt, which puts it behind the others.
constexpr double kLeaningDoubt = 25;
// The search wants at least so many exemplars in each group, lest one expert's habits make its
// centre. It takes at most so many.
constexpr double kFewestExemplars = 3;
constexpr double kMostExemplars = 25;
// Between those, a group wants this multiple of the root of its experts times the noise over the
// signal.
constexpr double kExemplarsWorth = 0.38;
// A signal is taken to be at least this share of its noise, and the other way round, so that their
// ratios stay finite.
constexpr double kLeastRatio = 1e-3;
// So many standard errors are added to the clarity, so that the draws stay finite.
constexpr double kLeastClarity = 1e-3;
// No member is expected to need more than so many draws.
constexpr double kMostDraws = 3e5;

}  // namespace

struct ExemplarSearch::Picture {
  Exemplars members;   // the best first
  double wanted = 0;   // of each group
  double clarity = 0;  // standard errors between a member and the boundary, for the closest pair
  bool is_steady = false;  // has the number of groups stopped changing?
};

namespace {

// Those with an answer, and the tasks that have one, in the mixture's terms.
struct Block {
  explicit Block(const FirstAnswers& answers) {
    for (Index expert = 0; expert < size_of(answers.rows()); ++expert) {
      for (const Entry& cell : answers.rows()[expert]) {
        if (experts.empty() || experts.back() != expert) experts.push_back(expert);
        places.try_emplace(cell.task, size_of(places));
      }
    }
  }

  Data data(const FirstAnswers& answers, Index most_groups) const {
    std::vector<double> categorical(places.size());
    for (const auto& [task, place] : places)
      categorical[place] = answers.is_categorical(task) ? 1 : 0;
    Observations observations(size_of(experts), categorical);
    for (Index row = 0; row < size_of(experts); ++row) {
      for (const auto& [task, weight, value] : answers.rows()[experts[row]])
        observations.add(row, places.at(task), weight, value);
    }
    return observations.data({size_of(experts), 1}, most_groups);
  }

  std::vector<Index> experts;
  std::map<Index, Index> places;  // by task
};

using CentresByTask = std::map<Index, std::vector<Centre>>;

// Puts each group's central members first, and leaves out those who lean toward another group.
void rank(Exemplars& groups, const CentresByTask& centres, const FirstAnswers& answers,
          const Context& context) {
  for (Label label = 0; label < size_of(groups); ++label) {
    std::vector<double> nearness(groups.size());
    for (const auto& [task, on_task] : centres) {
      for (Label other = 0; other < size_of(groups); ++other)
        nearness[other] -= other == label ? HUGE_VAL : on_task[other].distance(on_task[label]);
    }
    const Label next = place_of_most(nearness);
    std::vector<std::pair<double, Index>> ranked;
    double clear = 0;
    for (const Index expert : groups[label]) {
      double gap = next == label ? 1 : kPositive.low;
      double lean = 0;    // over the gap, it is 0 at its centre and 1 at the next
      double beyond = 0;  // the usual distance from its centre
      for (const auto& [task, on_task] : centres) {
        const Entry* cell = answers.find(expert, task);
        const double between = on_task[label].distance(on_task[next]);
        // An exemplar's failures hold up everyone, so those who have had none come first.
        if (cell == nullptr && context.failures.of(expert, task) > 0) beyond += between / 2;
        if (!answers.is_known(expert, task, context.cells)) continue;
        gap += between;
        // An absent answer counts as one halfway between.
        lean += between / 2;
        if (cell == nullptr) continue;
        const double own = on_task[label].distance(cell->value);
        lean += (own - on_task[next].distance(cell->value)) / 2;
        beyond += own - on_task[label].variance();
      }
      const bool leans = lean > kMostLean * gap || context.is_away(expert);
      clear += leans ? 0 : 1;
      const double doubt = (std::max(0.0, lean) + std::max(0.0, beyond)) / gap;
      ranked.emplace_back(leans ? kLeaningDoubt + doubt : doubt, expert);
    }
    std::sort(ranked.begin(), ranked.end());
    groups[label].resize(static_cast<std::size_t>(std::max(1.0, clear)));
    for (Index place = 0; place < size_of(groups[label]); ++place)
      groups[label][place] = ranked[place].second;
  }
}

}  // namespace

ExemplarSearch::Picture ExemplarSearch::look(const FirstAnswers& answers, const Context& context) {
  const Block block(answers);
  Picture picture;
  shape_ = Shape::unchecked;
  if (size_of(block.experts) < fewest_groups_) return picture;
  shape_ = Shape::one_group;
  picture.members = {block.experts};
  if (most_groups_ > 1) {
    const Data data = block.data(answers, most_groups_);
    if (data.columns.empty()) return {};
    Examples examples;
    for (const auto& [expert, name] : context.examples) {
      const auto found = std::lower_bound(block.experts.begin(), block.experts.end(), expert);
      if (found != block.experts.end() && *found == expert)
        examples.push_back({static_cast<Index>(found - block.experts.begin()), name});
    }
    const Index fewest = std::max(2, fewest_groups_);
    Selection fit(size_of(block.experts), fewest);
    fit.update_without_fringe(data, fewest, most_groups_, Effort::thorough, examples, context.poll);
    shape_ = shape_of(data, fit, context.poll);
    // With many tasks any split looks plain, and the block can grow until a real one pays.
    if (!beats_one_group(data, fit, kClearOdds, context.poll)) shape_ = Shape::one_group;
    if (shape_ != Shape::groups) return {};
    picture.members.assign(fit.chances.groups(), {});
    for (Index row = 0; row < size_of(block.experts); ++row) {
      if (!std::binary_search(fit.misfits.begin(), fit.misfits.end(), row))
        picture.members[fit.chances.likeliest(row)].push_back(block.experts[row]);
    }
    Exemplars& members = picture.members;
    members.erase(std::remove(members.begin(), members.end(), std::vector<Index>()), members.end());
    if (members.size() < 2) shape_ = Shape::one_group;
    if (members.size() < 2) return {};
  }
  shape_ = Shape::groups;
  const Index groups = size_of(picture.members);
  picture.is_steady = std::exchange(groups_, groups) == groups || groups == most_groups_;

  CentresByTask centres;
  for (const auto& [task, place] : block.places) {
    std::vector<Centre> found = centres_on(task, picture.members, answers);
    if (!found.empty()) centres[task] = std::move(found);
  }
  rank(picture.members, centres, answers, context);
  picture.clarity = HUGE_VAL;
  picture.wanted = kFewestExemplars;
  for (const auto& [low, high] : pairs_of(groups)) {
    double signal = 0;  // the squared gaps, less what noise adds to them
    double noise = 0;
    double spread = 0;  // of a member's advantage
    for (const auto& [task, on_task] : centres) {
      const double gap = on_task[low].distance(on_task[high]);
      const double variances = on_task[low].variance() + on_task[high].variance();
      signal += gap - on_task[low].error() - on_task[high].error();
      noise += variances;
      spread += 2 * gap * variances;
    }
    signal = std::max(signal, kLeastRatio * noise) + kPositive.low;
    picture.clarity = std::min(picture.clarity, signal / std::sqrt(spread + kLeastRatio * signal));
    // More exemplars cost their own queries, and take noise out of everyone's terms.
    picture.wanted = std::max(picture.wanted, kExemplarsWorth * std::sqrt(context.cells.experts() *
                                                                          noise / signal / groups));
  }
  draws_ = std::min(kMostDraws, 2 * kUsualEvidence * size_of(centres) /
                                    std::pow(picture.clarity + kLeastClarity, 2));
  picture.wanted = std::round(std::min(picture.wanted, kMostExemplars));
  return picture;
}

void ExemplarSearch::ask(Batch& batch, const FirstAnswers& answers, double experts, double tasks,
                         Limits limits, const Context& context) {
  const Cells& cells = context.cells;
  // A stored block may be of any size.
  experts_ = std::min<double>(experts_, cells.experts());
  tasks_ = std::min<double>(tasks_, cells.tasks());
  experts = std::min<double>({experts, 1.0 * cells.experts(), kMostExperts});
  tasks = std::min<double>({tasks, 1.0 * cells.tasks(), limits.tasks, kMostCells / experts});
  // Those that have most answers come first, so a block takes in the last one, and any history.
  std::vector<double> by_expert(cells.experts());
  std::vector<double> by_task(cells.tasks());
  for (Index expert = 0; expert < cells.experts(); ++expert) {
    for (const Entry& cell : answers.rows()[expert]) {
      by_expert[expert] += cell.weight;
      by_task[cell.task] += cell.weight;
    }
    if (context.is_away(expert)) by_expert[expert] = -1;
  }
  const auto panel = examples_first(best_first(by_expert, context.random), context.examples);
  const auto order = context.prices.best_first(by_task, context.random);
  for (int cuts = 0; std::pow(kGrowthCut, cuts) > kLeastGrowthShare; ++cuts) {
    const double share = std::pow(kGrowthCut, cuts);
    const double rows = std::ceil(experts_ + share * (experts - experts_));
    const double columns = std::floor(tasks_ + share * (tasks - tasks_));
    batch.clear();
    for (Index row = 0; row < rows; ++row) {
      double room = context.room(panel[row]);
      for (Index column = 0; column < columns && room >= 1; ++column) {
        if (!answers.may_ask(panel[row], order[column], context)) continue;
        batch.push_back({panel[row], order[column], 1});
        --room;
      }
    }
    if (!context.prices.fit_in(batch, limits.cost)) continue;
    if (share < 1 && rows * columns < kWorthARound * experts_ * tasks_) break;
    experts_ = rows;
    tasks_ = columns;
    return;
  }
  batch.clear();
}

Exemplars ExemplarSearch::step(Batch& batch, const FirstAnswers& answers, Limits usual,
                               Limits utmost, const Context& context) {
  for (;;) {
    Picture picture = look(answers, context);
    const double size = experts_ * tasks_;
    double experts =
        std::max(experts_, kFirstPanel * std::sqrt(std::max(2, fewest_groups_) * most_groups_));
    double tasks = std::max(tasks_, kFirstTasks);
    double fewest = picture.members.empty() ? 0 : HUGE_VAL;
    for (const auto& members : picture.members) fewest = std::min<double>(fewest, size_of(members));
    // One or two experts always look like a plain group, and may hide the rest of theirs.
    const bool is_lacking = fewest < (experts_ < context.cells.experts() ? kFewestExemplars : 1);
    if (is_lacking || !picture.is_steady) {
      // The groups may differ on few tasks, or one may be rare.
      const bool is_long =
          tasks_ >= std::min({experts_, utmost.tasks, 1.0 * context.cells.tasks()});
      experts = std::max(experts, (is_long ? kEvenGrowth : kLeastGrowth) * experts_);
      tasks = std::max(tasks, (is_long ? kEvenGrowth : kMostGrowth) * tasks_);
    } else {
      const double few = picture.wanted / fewest;
      const double faint = std::pow(kLuckErrors / picture.clarity, 2);
      experts = experts_ * (few > kLeastShortage ? std::min(few, kMostGrowth) : 1);
      tasks = tasks_ * (faint > 1 ? std::clamp(faint, kLeastGrowth, kMostGrowth) : 1);
    }
    ask(batch, answers, experts, tasks, size == 0 || is_lacking ? utmost : usual, context);
    // Failed cells alone are not worth a round, unless the groups have yet to show.
    if (experts_ * tasks_ <= size && !is_lacking) batch.clear();
    if (!batch.empty()) return {};
    if (experts_ * tasks_ > size && !picture.is_steady) continue;
    for (auto& members : picture.members) {
      members.resize(std::min(members.size(), static_cast<std::size_t>(picture.wanted)));
      std::sort(members.begin(), members.end());
    }
    return picture.members;
  }
}

void ExemplarSearch::persist(const Archive& archive) {
  archive.value("experts", experts_, kCounts);
  archive.value("tasks", tasks_, kCounts);
  archive.value("draws", draws_, kCounts);
  archive.value("groups", groups_, {0, static_cast<double>(most_groups_)});
  archive.value("shape", shape_, {0, static_cast<int>(Shape::continuum)});
}

}  // namespace banditclust
