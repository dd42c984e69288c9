// A test that a sum over all tasks is above zero, from a random sample of its terms. The terms are
// fixed numbers, and all the chance is in the draws. vignette("proof") has the argument.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <unordered_set>
#include <vector>

#include "core/problem.h"

namespace banditclust {

// One sequence of tasks for all tests: uniform draws with replacement, and then every task in turn.
class TaskDraws {
 public:
  struct Draw {
    Index place = 0;
    Index task = 0;
    double coin = 0;  // uniform on [0, 1), or 0 once the draws are no longer random
    bool is_random = true;
  };

  // There are so many random draws for each task. By then, six in seven would be repeats.
  static constexpr Index kPasses = 2;

  TaskDraws(Index tasks, std::uint64_t seed) : tasks_(tasks), seed_(seed) {}

  Index size() const { return (kPasses + 1) * tasks_; }
  Draw operator[](Index place) const;

 private:
  Index tasks_;
  std::uint64_t seed_;
};

// The draws as one kind of sum sees them. A task leaves its urn once its term is read or is zero.
class TaskSample {
 public:
  struct Step {
    Index place = 0;  // among the draws
    Index task = 0;
    Index urn = 0;  // its size before the draw
    bool is_random = true;
    bool is_read = false;
    double chance = 0;  // with which the term is read
    // Otherwise the task's chance is not known, and those two are guesses that no test uses.
    bool is_sure = true;
    bool is_repeat = false;  // of such a task
  };

  explicit TaskSample(Index tasks) : tasks_(tasks) {}

  // The `chance` may depend on the task, but not on its term. It is 0 only if the term must be.
  void add(const TaskDraws::Draw& draw, double chance);
  // For a task whose chance is not known. It leaves the urn at once, but every draw of it is a
  // step.
  void add_unsure(const TaskDraws::Draw& draw, double guessed_chance);
  const std::vector<Step>& steps() const { return steps_; }
  double reads() const { return reads_; }
  Index urn() const { return tasks_ - size_of(taken_); }

 private:
  Index tasks_;
  std::unordered_set<Index> taken_;
  std::vector<Step> steps_;
  double reads_ = 0;
};

// The gains from a mix of bets. If each odds has a mean of at most 1, given the earlier ones, the
// total ever reaches 1 / alpha with a chance of at most alpha.
class Wealth {
 public:
  static constexpr std::size_t kParts = 8;
  using Parts = std::array<double, kParts>;

  explicit Wealth(double start = 1) { invest(start); }
  explicit Wealth(const Parts& parts) : parts_(parts) {}

  // Starts further bets with this amount.
  void invest(double amount);
  void stake(double odds);
  double total() const;
  const Parts& parts() const { return parts_; }

 private:
  // Each part stakes a share of itself, and starts with a share of the whole. Any would be valid,
  // but stored runs are replayed with these.
  static constexpr Parts kBets{0.06, 0.16, 0.3, 0.45, 0.6, 0.75, 0.88, 0.98};
  static constexpr Parts kStarts{0.02, 0.04, 0.1, 0.2, 0.22, 0.2, 0.14, 0.08};
  Parts parts_{};
};

class SumTest {
 public:
  // Every term of every task must be at least -`bound` times its chance.
  explicit SumTest(double bound) : bound_(bound) {}

  // Takes the steps in order, with 0 for a term that is not read.
  void add(const TaskSample::Step& step, double term);
  // For a step whose term or chance is not known. Whatever they are, the wealth stays below what
  // it would have been with them.
  void add_worst(const TaskSample::Step& step);
  // Against the sum's not being above zero.
  double wealth() const { return is_certain_ ? HUGE_VAL : wealth_.total(); }

 private:
  double bound_;
  double known_ = 0;  // the sum of the terms read
  bool is_certain_ = false;
  Wealth wealth_;
};

// The chance of a wrong verdict that an expert may have.
double expert_level(const Problem& problem, Index expert);
// The share of that for tests against the centres that are left when so many exemplars have gone.
double exemplars_share(double exemplars, double gone);

}  // namespace banditclust
