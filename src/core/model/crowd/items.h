// What an item's answers say of it. An item has one true option, and perhaps a lure: an option
// whose odds it raises for every worker. So workers may err together, and an item may be easy for
// all.
#pragma once

#include <vector>

#include "core/model/crowd/answers.h"
#include "core/model/crowd/habits.h"

namespace banditclust {

// A lure multiplies the odds of its option by this.
constexpr double kLureOdds = 10;

// The workers' matrices as they are now estimated, with rows that do not add up to exactly 1.
class Confusions {
 public:
  Confusions(const HabitCounts& counts, const WorkerGroups& groups);

  // Writes a worker's chance of each answer, given the truth. So many `hits` on the `option` are
  // first taken out, lest an answer vouch for itself.
  void row(Index worker, Index truth, Index option, double hits, double* chances) const;

 private:
  Index options_;
  std::vector<double> entries_;
  std::vector<double> steps_;  // what one hit adds to an entry
};

// The chances of an item's states: by truth, and then by lure, with none last.
class ItemBelief {
 public:
  // It borrows all three. The `prior` has the states' chances before any answer.
  ItemBelief(const CrowdAnswers& answers, const Confusions& confusions,
             const std::vector<double>& prior)
      : answers_(answers),
        confusions_(confusions),
        prior_(prior),
        options_(answers.options()),
        row_(options_),
        truths_(options_) {}

  // `counted` has the item's chance of each truth, with which its answers are in the workers'
  // counts.
  void read(Index item, const double* counted);

  const std::vector<double>& states() const { return states_; }
  const std::vector<double>& truths() const { return truths_; }
  // Adds the item's answers to the `counts`.
  void count(HabitCounts& counts);
  // The chance of each truth without one of the item's votes.
  std::vector<double> truths_without(const CrowdAnswers::Vote& vote);
  // By how much a worker's answer is expected to lower the chance that two guesses at the truth
  // differ.
  double worth_of(Index worker);

 private:
  // Multiplies the states by the likelihood of the item's vote at this place, to this power.
  void weigh(std::vector<double>& states, Index vote, double power) const;
  std::size_t place(Index truth) const { return static_cast<std::size_t>(truth) * (options_ + 1); }
  void add_up(const std::vector<double>& states, std::vector<double>& truths) const;

  const CrowdAnswers& answers_;
  const Confusions& confusions_;
  const std::vector<double>& prior_;
  Index options_;
  Index item_ = 0;
  // By vote of the item, and then by state: the vote's likelihood, and what the state's lure does
  // to the chance of any other answer. They are kept since they cost a division each.
  std::vector<double> likelihoods_;
  std::vector<double> shrinks_;
  std::vector<double> row_;
  std::vector<double> states_;
  std::vector<double> truths_;
  std::vector<double> scratch_;
};

}  // namespace banditclust
