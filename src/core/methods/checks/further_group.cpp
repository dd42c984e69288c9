#include "core/methods/checks/further_group.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

constexpr int kMostRounds = 20;
constexpr double kReserve = 0.15;     // of the allowance, kept for testing the last lead
constexpr double kDrawsOfTask = 100;  // in a thorough search, in units of a cell's first
constexpr double kAlike = 1.5;        // a ratio of prices

}  // namespace

void FurtherGroup::begin(const std::vector<Label>& labels, double allowance, double gap,
                         double price, const Context& context) {
  sets_ =
      ExpertSets(size_of(labels), std::max(1, *std::max_element(labels.begin(), labels.end()) + 1));
  for (const Index expert : context.random.permutation(size_of(labels)))
    sets_.move(expert, labels[expert]);
  allowance_ = allowance;
  until_ = context.spent() + allowance;
  // A vast allowance goes into depth, since the search's cells are limited.
  unit_ = static_cast<double>(whole_draws(std::max(1.5 / gap / gap + 0.5, allowance / 1e6)));
  search_ = SplitSearch(unit_);
  if (!context.prices.vary()) return;
  // Dearer tasks than those like the run's own are searched as far as the allowance covers them.
  double cost = 0;
  for (const Index task : context.prices.ascending()) {
    cost += kDrawsOfTask * unit_ * context.prices[task];
    if (cost > allowance && context.prices[task] > kAlike * price) break;
    ++tasks_;
  }
}

double FurtherGroup::critical_value() const {
  // Both tails of a sub-Gaussian z-score, with the weights 2 / ((m + 1) (m + 2)).
  return std::sqrt(2 * std::log((tests_ + 2.0) * (tests_ + 3.0) / kLevel));
}

void FurtherGroup::propose(Batch& batch, const Context& context) {
  const double left = std::min(until_ - context.spent(), context.spendable());
  if (left < 2 || rounds_ >= kMostRounds) return;
  const Prices& prices = context.prices;
  std::vector<Index> tasks;
  Tally price;
  for (Index place = 0; prices.vary() && place < tasks_; ++place)
    price.add(1, prices[tasks.emplace_back(prices.ascending()[place])]);
  const std::vector<Index>* only = tasks.empty() ? nullptr : &tasks;
  // Rounds are few, so the search starts wide and promotes many cells at once.
  Tuning tuning(1);
  tuning.first_width = 0.08 * allowance_ / unit_ / std::max(1.0, price.mean);
  tuning.search_growth = 1.25;
  tuning.search_follow_up = -1.5;
  tuning.search_lead = 5;
  tuning.backing = 0.4;
  tuning.search_quota.first = 0.4;
  tuning.column_exponent = 0.2;
  std::optional<Lead> lead;
  if (left > kReserve * allowance_ + 2 && rounds_ < kMostRounds - 1) {
    lead = search_.propose(batch, context, tuning, &sets_, only);
    prices.cut_to(batch, left - kReserve * allowance_);
  } else {
    // The best cell so far is tested, however little it stands out.
    tuning.search_lead = -HUGE_VAL;
    lead = search_.propose(batch, context, tuning, &sets_, only);
    batch.clear();
  }
  if (lead && left >= 2 * prices[lead->task]) propose_test(batch, *lead, left / prices[lead->task]);
}

void FurtherGroup::propose_test(Batch& batch, const Lead& lead, double most_queries) {
  lead_ = lead;
  // A cell that barely stands out has a gap of nothing, once that is allowed for.
  lead_.gap = lead.gap > 0 ? lead.gap : 0;
  const double hoped = (critical_value() + 1.5) / lead_.gap;
  const Count draws = whole_draws(std::min(2 * hoped * hoped + 1, most_queries / 2));
  for (const Index expert : lead.experts) batch.push_back({expert, lead.task, draws});
}

void FurtherGroup::absorb(const Answers& answers, const Noise& noise,
                          std::vector<Finding>& findings) {
  ++rounds_;
  if (lead_.task == kNone) {
    search_.absorb(answers);
    return;
  }
  std::array<Tally, 2> draws;
  for (const int side : {0, 1}) draws[side].add(answers[side]);
  const double error = std::sqrt(1 / draws[0].count + 1 / draws[1].count);
  if (noise.gap(draws[0], draws[1]) > critical_value() * error)
    findings.push_back(
        {Finding::Kind::further_group, lead_.experts[0], lead_.experts[1], lead_.task});
  ++tests_;
  search_.take_back(draws);
  lead_ = {};
}

void FurtherGroup::persist(const Archive& archive, const Batch& pending, Index experts,
                           Index tasks) {
  Index sets = sets_.count();
  archive.value("sets", sets, {1, static_cast<double>(experts)});
  sets_.persist(archive.scope("sets"), experts, sets);
  search_.persist(archive.scope("search"), experts, tasks, sets);
  archive.value("allowance", allowance_, kCounts);
  archive.value("unit", unit_, {1, kCounts.high});
  if (!archive.lacks("tasks")) archive.value("tasks", tasks_, below(tasks + 1));
  archive.value("until", until_, {0});
  archive.value("rounds", rounds_, {0, INT16_MAX});
  archive.value("tests", tests_, {0, INT16_MAX});
  archive.value("lead.task", lead_.task, none_or_below(tasks));
  archive.value("lead.gap", lead_.gap, {0});
  archive.fixed("lead.experts", lead_.experts, none_or_below(experts));
  archive.require(pending.empty() || lead_.task == kNone || pending.size() == 2, "lead");
}

}  // namespace banditclust
