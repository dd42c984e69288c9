// The mean of a few experts' answers to one task. A distance is a square, from 0 to 1: an option is
// its indicator vector over the root of 2, so that two different ones are 1 apart.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/batch.h"

namespace banditclust {

class Centre {
 public:
  Centre(std::vector<double> answers, bool categorical) : categorical_(categorical) {
    std::sort(answers.begin(), answers.end());
    const double each = 1.0 / size_of(answers);
    for (const double answer : answers) {
      if (shares_.empty() || shares_.back().first != answer) shares_.emplace_back(answer, 0);
      shares_.back().second += each;
      amounts_.add(1, answer);
    }
    for (const auto& [answer, share] : shares_) squares_ += share * share;
    for (const auto& [answer, share] : shares_) variance_ += share * distance(answer);
  }

  double answers() const { return amounts_.count; }
  // The commonest option, or the mean amount.
  double typical() const {
    const auto is_rarer = [](const auto& one, const auto& other) {
      return one.second < other.second;
    };
    return categorical_ ? std::max_element(shares_.begin(), shares_.end(), is_rarer)->first
                        : amounts_.mean;
  }
  // Is it none of the options, or beyond all of the amounts?
  bool excludes(double answer) const {
    if (!categorical_) return answer < shares_.front().first || answer > shares_.back().first;
    return std::none_of(shares_.begin(), shares_.end(),
                        [answer](const auto& share) { return share.first == answer; });
  }

  double distance(double answer) const {
    if (!categorical_) return (answer - amounts_.mean) * (answer - amounts_.mean);
    const auto found = std::lower_bound(shares_.begin(), shares_.end(), std::pair(answer, 0.0));
    const double share = found != shares_.end() && found->first == answer ? found->second : 0;
    return (1 + squares_) / 2 - share;
  }
  double distance(const Centre& other) const {
    double mean = 0;
    for (const auto& [answer, share] : other.shares_) mean += share * distance(answer);
    return std::max(0.0, mean - other.variance_);
  }
  // The answers' variance, by its unbiased estimate, and that of their mean. One answer has none.
  double variance() const { return variance_ + error(); }
  double error() const { return amounts_.count > 1 ? variance_ / (amounts_.count - 1) : 0; }
  // One less the answers' mean distance from one another. For options, that is the share of their
  // pairs that are equal. It is also the most that an excess can be.
  double agreement() const { return 1 - 2 * variance(); }
  // The mean distance from the answers, less theirs from one another. It is at least -3/4.
  double excess(double answer) const { return distance(answer) + variance_ - 2 * variance(); }
  double excess(const Centre& other) const {
    return distance(other) + other.variance_ + variance_ - 2 * variance();
  }

  // The least and the most by which any answer can be nearer to this centre than to the `other`.
  std::pair<double, double> advantages(const Centre& other) const {
    const auto advantage = [&](double answer) { return other.distance(answer) - distance(answer); };
    if (!categorical_) return std::minmax({advantage(0), advantage(1)});
    // An option that neither has lies between the two centres' own.
    std::pair<double, double> ends{1, -1};
    for (const Centre* centre : {this, &other}) {
      for (const auto& [answer, share] : centre->shares_)
        ends = {std::min(ends.first, advantage(answer)), std::max(ends.second, advantage(answer))};
    }
    return ends;
  }

 private:
  bool categorical_;
  std::vector<std::pair<double, double>> shares_;  // of each answer, ascending
  Tally amounts_;
  double squares_ = 0;   // of the shares
  double variance_ = 0;  // the answers' mean distance from the centre
};

}  // namespace banditclust
