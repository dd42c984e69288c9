// The baseline: spreads the budget evenly over whole tasks, then runs k-means. No guarantee.
#include <algorithm>
#include <cmath>

#include "core/methods/method.h"
#include "core/model/k_means.h"
#include "core/model/table.h"

namespace banditclust {
namespace {

// Its k-means has so many random starts.
constexpr int kTries = 8;

class Uniform final : public Method {
 public:
  // With a known noise scale, tasks weigh by their precision. Otherwise each is standardised.
  Uniform(Index experts, Index tasks, Index groups, bool known_noise)
      : table_(experts, tasks),
        draws_(tasks),
        labels_(experts, kUndecided),
        groups_(groups),
        known_noise_(known_noise) {}

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  std::vector<Count> spread(const Context& context) const;
  void cluster(const Context& context);

  Table table_;
  std::vector<Count> draws_;  // for each cell of a task
  std::vector<Label> labels_;
  Index groups_;
  bool known_noise_;
  double budget_spread_ = 0;
  bool unclustered_ = false;  // have answers come since the last k-means?
};

// Draws for each cell of each task: as many as all can have, then one more on random tasks, those
// read least first.
std::vector<Count> Uniform::spread(const Context& context) const {
  const Cells& cells = context.cells;
  std::vector<Count> more(cells.tasks());
  const double listed = cells.listed_cost(context.prices);
  if (listed == 0) return more;
  std::vector<Index> order = context.random.permutation(cells.tasks());
  std::stable_sort(order.begin(), order.end(),
                   [this](Index one, Index other) { return draws_[one] < draws_[other]; });
  const double budget = context.spendable();
  double left = std::fmod(budget, listed);
  const auto each = static_cast<Count>(std::round((budget - left) / listed));
  bool spent = each > 0;
  for (const Index task : order) {
    more[task] = each;
    const double cost = cells.listed_on(task) * context.prices[task];
    if (cost == 0 || cost > left) continue;
    left -= cost;
    ++more[task];
    spent = true;
  }
  // A budget too small for any task is shown to be so: the driver holds this batch.
  const bool unread = std::all_of(draws_.begin(), draws_.end(), [](Count n) { return n == 0; });
  if (!spent && unread) {
    more[*std::find_if(order.begin(), order.end(),
                       [&cells](Index task) { return cells.listed_on(task) > 0; })] = 1;
  }
  return more;
}

Step Uniform::propose(Batch& batch, const Context& context) {
  // Each budget is spread once.
  const bool raised = context.budget > budget_spread_;
  const std::vector<Count> more = raised ? spread(context) : std::vector<Count>{};
  for (Index task = 0; task < size_of(more); ++task) {
    for (Index place = 0; more[task] > 0 && place < context.cells.listed_on(task); ++place) {
      batch.push_back({context.cells.listed_expert(task, place), task, more[task]});
    }
  }
  if (batch.empty() && unclustered_) cluster(context);
  budget_spread_ = context.budget;
  return kClassifyStep;
}

void Uniform::absorb(const Batch& batch, const Answers& answers) {
  std::vector<Count> more(draws_.size());
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    if (answers[entry].count == 0) continue;
    more[task] = std::max(more[task], count);
    table_.add(expert, task, static_cast<double>(answers[entry].count), answers[entry].mean);
  }
  for (std::size_t task = 0; task < more.size(); ++task) draws_[task] += more[task];
  unclustered_ = true;
}

void Uniform::cluster(const Context& context) {
  const std::vector<Tally> columns = table_.columns();
  Rows rows = table_.rows();
  for (Row& row : rows) {
    for (auto& [task, weight, value] : row) {
      const Tally& column = columns[task];
      const double unit =
          known_noise_ ? 1 / std::sqrt(static_cast<double>(draws_[task])) : spread_of(column);
      value = unit > 0 ? (value - column.mean) / unit : 0;
    }
  }
  // A copy, so that an interrupted fit leaves the stream where it was.
  Stream random = context.random;
  labels_ = k_means(rows, table_.tasks(), groups_, kTries, random, context.poll);
  unclustered_ = false;
}

Outcome Uniform::outcome() const {
  Outcome outcome;
  outcome.labels = labels_;
  outcome.reasons = usual_reasons(labels_, *std::max_element(labels_.begin(), labels_.end()) > 0);
  outcome.tables["profiles"] = table_.group_means(
      groups_, [this](Index expert, Label label) { return labels_[expert] == label ? 1.0 : 0.0; });
  return outcome;
}

void Uniform::persist(const Archive& archive, const Batch& /*pending*/) {
  table_.persist(archive.scope("table"));
  archive.fixed("draws", draws_, kCounts);
  archive.fixed("labels", labels_, none_or_below(groups_));
  archive.value("budget_spread", budget_spread_, kCounts);
  archive.value("unclustered", unclustered_);
}

}  // namespace

std::unique_ptr<Method> make_uniform(const Problem& problem, const Settings& settings) {
  return std::make_unique<Uniform>(problem.experts, problem.tasks, problem.most_groups,
                                   settings.flag("known_noise"));
}

}  // namespace banditclust
