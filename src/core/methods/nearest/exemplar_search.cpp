#include "core/methods/nearest/exemplar_search.h"

#include <cmath>
#include <utility>

namespace banditclust {
namespace {

// The first block has so many experts for each group, and so many tasks.
constexpr double kFirstPanel = 15;
constexpr double kFirstTasks = 20;

// An exemplar leans at most this share of the way to the next centre, unless its group has no
// other. Any more lets wrong members in.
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
// A signal is taken to be at least this share of its noise, and this share of it is added to the
// spread, so that their ratios stay finite.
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

Exemplars ExemplarSearch::sort(const Observations& observations, const Context& context) {
  const std::vector<Index> experts = observations.table().experts_read();
  if (experts.empty()) return {};
  if (most_groups_ == 1) return {experts};
  scout_.sort_block(observations, context.poll);
  if (scout_.shape() != Shape::groups) return {};
  const Selection& fit = scout_.fit();
  Exemplars members(fit.chances.groups());
  for (const Index expert : experts) {
    if (!std::binary_search(fit.misfits.begin(), fit.misfits.end(), expert))
      members[fit.chances.likeliest(expert)].push_back(expert);
  }
  erase_where(members, [](const std::vector<Index>& group) { return group.empty(); });
  return members.size() < 2 ? Exemplars{} : members;
}

ExemplarSearch::Picture ExemplarSearch::look(const FirstAnswers& answers,
                                             const Observations& observations,
                                             const Context& context) {
  Picture picture{sort(observations, context)};
  if (picture.members.empty()) return picture;
  const Index groups = size_of(picture.members);
  picture.is_steady = std::exchange(groups_, groups) == groups || groups == most_groups_;

  CentresByTask centres;
  const std::vector<Tally> columns = observations.table().columns();
  for (Index task = 0; task < size_of(columns); ++task) {
    if (columns[task].count == 0) continue;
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

Exemplars ExemplarSearch::step(Batch& batch, const FirstAnswers& answers, Limits usual,
                               Limits utmost, const Context& context) {
  const Observations observations = answers.observations();
  const Block first{kFirstPanel * std::sqrt(std::max(2, fewest_groups_) * most_groups_),
                    kFirstTasks};
  GrowingBlock& block = scout_.block();
  for (;;) {
    Picture picture = look(answers, observations, context);
    const Block had = block.size();
    double fewest = picture.members.empty() ? 0 : HUGE_VAL;
    for (const auto& members : picture.members) fewest = std::min<double>(fewest, size_of(members));
    // One or two experts always look like a plain group, and may hide the rest of theirs.
    const bool is_lacking = fewest < (had.experts < context.cells.experts() ? kFewestExemplars : 1);
    Block wanted = block.wider(std::min<double>(utmost.tasks, context.cells.tasks()));
    wanted =
        is_lacking || !picture.is_steady
            ? Block{std::max(first.experts, wanted.experts), std::max(first.tasks, wanted.tasks)}
            : block.stronger(picture.wanted / fewest, std::pow(kLuckErrors / picture.clarity, 2));
    const Limits limits = had.cells() == 0 || is_lacking ? utmost : usual;
    Round round(observations.table(), {context.rooms(), observations.categorical(), 1}, context,
                batch);
    block.grow(round, {wanted.experts, std::min(wanted.tasks, limits.tasks)}, limits.cost);
    const bool has_grown = block.size().cells() > had.cells();
    // Failed cells alone are not worth a round, unless the groups have yet to show.
    if (!has_grown && !is_lacking) batch.clear();
    if (!batch.empty()) return {};
    if (has_grown && !picture.is_steady) continue;
    for (auto& members : picture.members) {
      members.resize(std::min(members.size(), static_cast<std::size_t>(picture.wanted)));
      std::sort(members.begin(), members.end());
    }
    return picture.members;
  }
}

void ExemplarSearch::persist(const Archive& archive) {
  scout_.persist(archive.scope("scout"));
  archive.value("search.draws", draws_, kCounts);
  archive.value("search.groups", groups_, {0, static_cast<double>(most_groups_)});
}

}  // namespace banditclust
