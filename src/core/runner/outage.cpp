#include "core/runner/outage.h"

#include <algorithm>
#include <set>
#include <utility>

namespace banditclust {
namespace {

constexpr std::size_t kMostHeard = 8;
constexpr Count kMostControls = 6;
constexpr int kTries = 20;  // for each control

// The controls of one round, within the budget and the caps that its batch leaves.
class ControlList {
 public:
  ControlList(const Batch& batch, const Method& method, const Context& context)
      : method_(method), context_(context), left_(context.spendable()) {
    for (const Request& request : batch) note(request);
  }

  bool asks(Index expert) const { return queries_.count(expert) > 0; }
  bool add(Index expert, Index task) {
    const double planned = asks(expert) ? queries_.at(expert) : 0;
    if (context_.prices[task] > left_ || context_.below_cap(expert) < planned + 1 ||
        !context_.cells.open(expert, task) || cells_.count({expert, task}) > 0 ||
        context_.failures.of(expert, task) > 0 || !method_.admits_query(expert, task))
      return false;
    controls.push_back({expert, task, 1});
    note(controls.back());
    return true;
  }
  bool add_any_task(Index expert) {
    return add(expert, context_.random.below(context_.cells.tasks()));
  }

  Batch controls;

 private:
  void note(const Request& request) {
    if (request.count == 0) return;
    const auto count = static_cast<double>(request.count);
    cells_.emplace(request.expert, request.task);
    queries_[request.expert] += count;
    left_ -= count * context_.prices[request.task];
  }

  const Method& method_;
  const Context& context_;
  double left_;
  std::set<std::pair<Index, Index>> cells_;
  std::map<Index, double> queries_;  // by expert
};

}  // namespace

void OutageWatch::choose_controls(const Batch& batch, const Method& method,
                                  const Context& context) {
  controls_.clear();
  const std::vector<Index> missed = context.failures.missed_experts();
  if (!in_doubt_ && missed.empty()) return;
  ControlList list(is_dark() ? Batch{} : batch, method, context);
  const Count wanted = in_doubt_ ? std::min(silent_rounds_ + 1, kMostControls) : 0;
  for (Count tried = 0; size_of(list.controls) < wanted && tried < kTries * wanted; ++tried) {
    // Those who answered may have left since, so every other control is a cell at random.
    if (tried % 2 == 0 && !heard_.empty()) {
      const Request& heard = heard_[context.random.below(heard_.size())];
      if (!list.add(heard.expert, heard.task)) list.add_any_task(heard.expert);
    } else {
      list.add_any_task(context.random.below(context.cells.experts()));
    }
  }
  // While nobody answers, a silent expert's failing once more would show nothing.
  for (const Index expert : is_silent() ? std::vector<Index>() : missed) {
    for (int tried = 0; tried < kTries && !list.asks(expert); ++tried) list.add_any_task(expert);
  }
  controls_ = std::move(list.controls);
}

void OutageWatch::absorb(const Batch& asked, const Answers& answers) {
  const std::size_t own = asked.size() - controls_.size();
  const auto answered = [](const Answer& answer) { return answer.count > 0; };
  const auto first = std::find_if(answers.begin(), answers.end(), answered);
  const auto entry = static_cast<std::size_t>(first - answers.begin());
  const bool uncontrolled = in_doubt_ && controls_.empty();
  controls_.clear();
  in_doubt_ = entry >= own;
  // Where the method admits no control, closing the cells that it keeps asking ends the silence.
  const bool closes = uncontrolled && any_loss(asked, answers);
  silent_rounds_ = first == answers.end() && !closes ? silent_rounds_ + 1 : 0;
  if (first == answers.end()) return;
  const Request heard{asked[entry].expert, asked[entry].task, 1};
  const auto same = [&heard](const Request& other) { return other.expert == heard.expert; };
  erase_where(heard_, same);
  if (heard_.size() >= kMostHeard) heard_.erase(heard_.begin());
  heard_.push_back(heard);
}

void OutageWatch::persist(const Archive& archive, Index experts, Index tasks) {
  archive.scope("controls").requests(controls_, experts, tasks, {1, 1});
  archive.scope("heard").requests(heard_, experts, tasks, {1, 1});
  archive.value("silent_rounds", silent_rounds_, kCounts);
  archive.value("in_doubt", in_doubt_);
}

}  // namespace banditclust
