#include "core/evidence/sum_test.h"

#include <cmath>
#include <numeric>

#include "core/evidence/error_budget.h"

namespace banditclust {

TaskDraws::Draw TaskDraws::operator[](Index place) const {
  if (place >= kPasses * tasks_) return {place, place % tasks_, 0, false};
  Stream random(mix(seed_, static_cast<std::uint64_t>(place)), Role::method);
  const Index task = random.below(tasks_);
  return {place, task, random.uniform(), true};
}

void TaskSample::add(const TaskDraws::Draw& draw, double chance) {
  if (taken_.count(draw.task) > 0) return;
  const bool is_read = draw.coin < chance;
  steps_.push_back({draw.place, draw.task, urn(), draw.is_random, is_read,
                    draw.is_random || chance == 0 ? chance : 1});
  reads_ += is_read ? 1 : 0;
  if (is_read || chance == 0) taken_.insert(draw.task);
}

void TaskSample::add_unsure(const TaskDraws::Draw& draw, double guessed_chance) {
  if (taken_.count(draw.task) > 0) {
    steps_.push_back({draw.place, draw.task, urn(), draw.is_random, false, 0, false, true});
    return;
  }
  add(draw, guessed_chance);
  steps_.back().is_sure = false;
  taken_.insert(draw.task);
}

void Wealth::invest(double amount) {
  for (std::size_t bet = 0; bet < kParts; ++bet) parts_[bet] += amount * kStarts[bet];
}

void Wealth::stake(double odds) {
  constexpr double kRuin = 1e-200;  // arithmetic on denormal numbers is slow
  for (std::size_t bet = 0; bet < kBets.size(); ++bet)
    parts_[bet] = parts_[bet] < kRuin ? 0 : parts_[bet] * (1 + kBets[bet] * (odds - 1));
}

double Wealth::total() const { return std::accumulate(parts_.begin(), parts_.end(), 0.0); }

void SumTest::add(const TaskSample::Step& step, double term) {
  constexpr double kRounding = 1e-9;  // a sum this small may be a tie
  // Under the null, the most that the terms left in an urn can add up to, each raised by the bound.
  const auto room = [this](Index urn) { return bound_ * urn - known_ + kRounding; };
  if (is_certain_) return;
  if (step.is_random) {
    const double estimate = step.is_read ? term / step.chance : 0;
    wealth_.stake(std::max(0.0, estimate + bound_) * step.urn / room(step.urn));
  }
  known_ += term;
  is_certain_ = room(step.urn - (step.is_read || step.chance == 0 ? 1 : 0)) <= 0;
}

void SumTest::add_worst(const TaskSample::Step& step) {
  if (step.is_sure) return add(step, -bound_ * step.chance);
  if (step.is_random) wealth_.stake(0);
  if (!step.is_repeat) known_ -= bound_;
}

double expert_level(const Problem& problem, Index expert) {
  Index last = problem.experts;
  for (auto later = problem.additions.rbegin(); later != problem.additions.rend(); ++later) {
    if (expert >= later->first) return later->delta / (last - later->first);
    last = later->first;
  }
  // Markov's inequality, which holds although the experts share their draws.
  return problem.delta * (problem.allowed_mistakes() + 1) / last;
}

double exemplars_share(double exemplars, double gone) {
  double share = std::exp(-ErrorBudget::repeat_threshold(static_cast<int>(gone) + 1));
  for (int more = 0; more < gone; ++more) share *= (more + 1) / (exemplars - more);
  return share;
}

}  // namespace banditclust
