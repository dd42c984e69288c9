#include "core/model/crowd/answers.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace banditclust {

CrowdAnswers::CrowdAnswers(const std::vector<Given>& answers, Index workers, Index options,
                           std::vector<Index> gold)
    : workers_(workers),
      options_(options),
      gold_(std::move(gold)),
      starts_(gold_.size() + 1),
      votes_(answers.size()) {
  const auto is_within = [](Index place, Index size) { return place >= 0 && place < size; };
  for (const auto& [item, vote] : answers) {
    if (!is_within(item, items()) || !is_within(vote.worker, workers) ||
        !is_within(vote.option, options))
      throw BadState("answers");
    ++starts_[item + 1];
  }
  if (std::any_of(gold_.begin(), gold_.end(), [=](Index option) { return option >= options; }))
    throw BadState("gold");
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<std::size_t> next = starts_;
  for (const auto& [item, vote] : answers) votes_[next[item]++] = vote;
  const std::vector<Vote> all = std::exchange(votes_, {});
  for (Index item = 0; item < items(); ++item) {
    const auto first =
        all.begin() + static_cast<std::ptrdiff_t>(std::exchange(starts_[item], votes_.size()));
    add_votes({first, all.begin() + static_cast<std::ptrdiff_t>(starts_[item + 1])});
  }
  starts_.back() = votes_.size();
}

void CrowdAnswers::add_votes(std::vector<Vote> given) {
  std::sort(given.begin(), given.end(), [](const Vote& one, const Vote& other) {
    return std::tie(one.worker, one.option) < std::tie(other.worker, other.option);
  });
  for (auto first = given.begin(); first != given.end();) {
    const auto last = std::find_if(
        first, given.end(), [first](const Vote& vote) { return vote.worker != first->worker; });
    for (auto vote = first; vote != last; ++vote) {
      if (vote == first || vote->option != votes_.back().option)
        votes_.push_back({vote->worker, vote->option, 0});
      votes_.back().weight += 1 / static_cast<double>(last - first);
    }
    first = last;
  }
}

}  // namespace banditclust
