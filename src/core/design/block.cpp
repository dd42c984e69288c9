#include "core/design/block.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace banditclust {
namespace {

// No block grows past so many experts, or so many cells, which the mixture still sorts quickly.
constexpr double kMostExperts = 2500;
constexpr double kMostCells = 3e5;
// In a round, a side of the block grows by at most this factor, and by at least that one.
constexpr double kMostGrowth = 3;
constexpr double kLeastGrowth = 1.3;
// While groups are missing, both sides grow by this factor once the tasks have reached the experts
// or their limit.
constexpr double kEvenGrowth = 2;
// Until then the tasks grow as fast as they may, and the experts by this factor.
constexpr double kSlowGrowth = 1.3;
// A block that grows by less than this factor is not worth a round.
constexpr double kWorthARound = 1.3;
// More experts are asked only if a group wants more than so many times the members that it has.
constexpr double kLeastShortage = 1.3;
// Growth that is too dear is cut by this factor at a time, down to that share of it.
constexpr double kGrowthCut = 0.9;
constexpr double kLeastGrowthShare = 1e-3;

// Those that have most answers come first, so a block takes in the last one, and any history.
struct Order {
  explicit Order(const Round& round) : experts(fullest_experts(round)) {
    std::vector<double> cells;
    for (const Tally& column : round.table().columns()) cells.push_back(column.count);
    tasks = round.best_tasks_first(cells);
  }

  static std::vector<Index> fullest_experts(const Round& round) {
    std::vector<double> cells;
    for (const Row& row : round.table().rows())
      cells.push_back(round.context().is_away(size_of(cells)) ? -1 : size_of(row));
    return examples_first(best_first(cells, round.random()), round.examples());
  }

  // The cells of a block of this `size` that have no answer, within each expert's cap.
  Batch lacking(const Round& round, Block size) const {
    Batch cells;
    for (Index row = 0; row < size.experts; ++row) {
      const Index expert = experts.order[row];
      double room = round.room(expert);
      for (Index column = 0; column < size.tasks && room >= 1; ++column) {
        if (round.draws(expert, tasks[column]) > 0 || !round.may_ask(expert, tasks[column]))
          continue;
        cells.push_back({expert, tasks[column], 1});
        --room;
      }
    }
    return cells;
  }

  Queue experts;
  std::vector<Index> tasks;
};

}  // namespace

Queue::Queue(std::vector<Index> experts) : order(std::move(experts)), rank(order.size()) {
  for (Index place = 0; place < size_of(order); ++place) rank[order[place]] = place;
}

void Queue::ask_first(Round& round, Index task, double wanted) const {
  const Cells& cells = round.cells();
  std::vector<Index> listed;
  const bool sparse = cells.listed_on(task) < kSparseShare * cells.experts();
  for (Index place = 0; sparse && place < cells.listed_on(task); ++place)
    listed.push_back(cells.listed_expert(task, place));
  std::sort(listed.begin(), listed.end(), [this](Index a, Index b) { return rank[a] < rank[b]; });
  for (const Index expert : sparse ? listed : order) {
    if (wanted < 1) return;
    if (round.draws(expert, task) == 0 && round.may_ask(expert, task))
      wanted -= round.ask(expert, task);
  }
}

void GrowingBlock::begin(Round& round, double cost, double most_tasks, bool everyone) {
  const double experts = round.cells().experts();
  const double cells = cost / round.usual_price();
  const double square = std::max(std::round(kBlockAspect * std::sqrt(cells)), cells / experts);
  const double wished = everyone ? cells / experts : std::min(square, most_tasks);
  size_.tasks = std::clamp<double>(std::floor(wished), 1, round.cells().tasks());
  size_.experts = std::min(experts, std::floor(cells / size_.tasks));
  // What holes or cheap tasks save goes to further tasks, so that a sparse table gets as much.
  const Order order(round);
  for (const Index task : order.tasks) {
    // A task is begun if half of its cost fits.
    if (round.size() + size_.experts * round.price(task) / 2 <= cost)
      order.experts.ask_first(round, task, size_.experts);
  }
}

void GrowingBlock::grow(Round& round, Block wanted, double cost) {
  const Block all{1.0 * round.cells().experts(), 1.0 * round.cells().tasks()};
  // A stored block may be of any size.
  size_ = {std::min(size_.experts, all.experts), std::min(size_.tasks, all.tasks)};
  wanted.experts = std::min({wanted.experts, all.experts, kMostExperts});
  wanted.tasks = std::min({wanted.tasks, all.tasks, kMostCells / wanted.experts});
  // A limit below the present size only stops its growth.
  wanted = {std::max(wanted.experts, size_.experts), std::max(wanted.tasks, size_.tasks)};
  const Order order(round);
  for (int cuts = 0; std::pow(kGrowthCut, cuts) > kLeastGrowthShare; ++cuts) {
    const double share = std::pow(kGrowthCut, cuts);
    const Block next{std::ceil(size_.experts + share * (wanted.experts - size_.experts)),
                     std::floor(size_.tasks + share * (wanted.tasks - size_.tasks))};
    const Batch cells = order.lacking(round, next);
    if (!round.context().prices.fit_in(cells, cost)) continue;
    if (share < 1 && next.cells() < kWorthARound * size_.cells()) return;
    for (const Request& cell : cells) round.ask(cell.expert, cell.task);
    size_ = next;
    return;
  }
}

Block GrowingBlock::wider(double most_tasks) const {
  if (size_.tasks >= std::min(size_.experts, most_tasks))
    return {kEvenGrowth * size_.experts, kEvenGrowth * size_.tasks};
  return {kSlowGrowth * size_.experts, kMostGrowth * size_.tasks};
}

Block GrowingBlock::stronger(double members, double evidence) const {
  return {size_.experts * (members > kLeastShortage ? std::min(members, kMostGrowth) : 1),
          size_.tasks * (evidence > 1 ? std::clamp(evidence, kLeastGrowth, kMostGrowth) : 1)};
}

void GrowingBlock::persist(const Archive& archive) {
  archive.value("experts", size_.experts, kCounts);
  archive.value("tasks", size_.tasks, kCounts);
}

}  // namespace banditclust
