#include "core/runner/outage.h"

#include <algorithm>

namespace banditclust {
namespace {

constexpr std::size_t kMostHeard = 8;
constexpr Count kMostControls = 6;
constexpr int kTries = 20;  // for each control

}  // namespace

void OutageWatch::choose_controls(const Batch& batch, double budget, const Prices& prices,
                                  const Cells& cells, Method& method, Stream& random) {
  controls_.clear();
  if (!in_doubt_) return;
  if (silent_rounds_ < 2) budget -= prices.of(batch);
  const Count wanted = std::min(silent_rounds_ + 1, kMostControls);
  for (Count tried = 0; size_of(controls_) < wanted && budget >= 1 && tried < kTries * wanted;
       ++tried) {
    // Those who answered may have left since, so every other control is a cell at random.
    const Request control =
        tried % 2 == 0 && !heard_.empty()
            ? heard_[random.below(heard_.size())]
            : Request{random.below(cells.experts()), random.below(cells.tasks()), 1};
    if (prices[control.task] > budget || !cells.open(control.expert, control.task) ||
        !method.admits_control(control.expert, batch))
      continue;
    controls_.push_back(control);
    budget -= prices[control.task];
  }
}

void OutageWatch::absorb(const Batch& asked, const Answers& answers) {
  const std::size_t own = asked.size() - controls_.size();
  const auto answered = [](const Answer& answer) { return answer.count > 0; };
  const auto first = std::find_if(answers.begin(), answers.end(), answered);
  const auto entry = static_cast<std::size_t>(first - answers.begin());
  const bool uncontrolled = in_doubt_ && controls_.empty();
  controls_.clear();
  in_doubt_ = entry >= own;
  const auto lost = [](const Answer& answer) { return answer.lost; };
  // Where the method admits no control, closing the cells that it keeps asking ends the silence.
  const bool closes = uncontrolled && std::any_of(answers.begin(), answers.end(), lost);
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
