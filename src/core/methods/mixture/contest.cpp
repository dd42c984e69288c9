#include "core/methods/mixture/contest.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "core/methods/mixture/mixture.h"
#include "core/methods/mixture/starts.h"

namespace banditclust {
namespace {

constexpr double kGuessOdds = 0.2;
constexpr Index kJudges = 2500;    // experts who are enough to tell good fits from poor ones
constexpr int kPatience = 2;       // further classes tried after the last that paid
constexpr int kFurtherStarts = 6;  // of a thorough contest
constexpr std::size_t kMostFits = 6;
constexpr double kLeastWeight = 0.02;
constexpr double kAlike = 0.01;  // the share of the labels in which two fits may differ, and be one
// Of the evidence that abilities add, when fits with equally many classes are ranked. Classes that
// differ in their means are what is sought, and an ability can stand in for such a difference if
// the answers are skewed, which two-valued ones cannot be.
constexpr double kAbilityCredit = 0.7;

// Some of the experts who have cells, in random order after the few examples.
struct Sample {
  Sample(const Standardised& all, const Examples& few, Stream& random) : scores{{}, all.scales} {
    for (const Index expert : examples_first(random.permutation(size_of(all.rows)), few)) {
      if (all.rows[expert].empty()) continue;
      whole = size_of(experts) < kJudges;
      if (!whole) break;
      experts.push_back(expert);
      scores.rows.push_back(all.rows[expert]);
    }
    for (const auto& [expert, name] : few) {
      const auto found = std::find(experts.begin(), experts.end(), expert);
      if (found != experts.end())
        examples.push_back({static_cast<Index>(found - experts.begin()), name});
    }
  }

  std::vector<Index> experts;
  Examples examples;  // by their places among those
  Standardised scores;
  bool whole = true;
};

// The class whose loss the others would best make up for.
Label most_redundant(const Mixture& mixture) {
  const Memberships& memberships = mixture.memberships();
  std::vector<double> losses = mixture.shares();
  for (double& loss : losses) loss = memberships.experts() * std::log1p(-loss);
  for (Index expert = 0; expert < memberships.experts(); ++expert) {
    const Label own = memberships.likeliest(expert);
    for (Label label = 0; label < memberships.classes(); ++label) {
      losses[label] += label == own ? memberships.clarity(expert) - memberships.of(expert)[own]
                                    : -std::log1p(-memberships.chance(expert, label));
    }
  }
  return static_cast<Label>(std::min_element(losses.begin(), losses.end()) - losses.begin());
}

struct Entrant {
  Mixture mixture;
  double merit;
  bool split;
};

// The fits with one number of classes, the best first.
class Contest {
 public:
  Contest(const Standardised& scores, const Poll& poll) : scores_(scores), poll_(poll) {}

  // Without abilities, and then with.
  void enter(const Memberships& start) {
    Mixture plain(scores_, start.with_abilities(false));
    plain.converge(poll_);
    const double without = plain.evidence(poll_);
    evidence_ = std::max(evidence_, without);
    if (!add(plain, without)) return;
    Mixture able = plain.with_abilities(poll_);
    const double with = able.evidence(poll_);
    evidence_ = std::max(evidence_, with);
    const double credit = kAbilityCredit + (1 - kAbilityCredit) * scores_.two_valued_share();
    add(std::move(able), without + credit * (with - without));
  }
  double evidence() const { return evidence_; }
  const std::vector<Entrant>& entrants() const { return entrants_; }
  const Entrant& best() const { return entrants_.front(); }

 private:
  // Is it unlike those that are in already?
  bool add(Mixture mixture, double merit) {
    const Memberships fitted = mixture.memberships();
    Entrant entrant{std::move(mixture), merit, splits(fitted)};
    const auto loses = [&entrant](const Entrant& other) {
      return std::pair(other.split, other.merit) < std::pair(entrant.split, entrant.merit);
    };
    const auto twin = std::find_if(entrants_.begin(), entrants_.end(), [&](const Entrant& other) {
      const Memberships& theirs = other.mixture.memberships();
      return theirs.has_abilities() == fitted.has_abilities() &&
             disagreement(theirs, fitted) < kAlike;
    });
    const bool is_new = twin == entrants_.end();
    if (!is_new) {
      if (!loses(*twin)) return false;
      entrants_.erase(twin);
    }
    entrants_.insert(std::find_if(entrants_.begin(), entrants_.end(), loses), std::move(entrant));
    return is_new;
  }

  const Standardised& scores_;
  const Poll& poll_;
  std::vector<Entrant> entrants_;
  double evidence_ = -HUGE_VAL;
};

// The weights with which the fits together predict the experts best (stacking: Yao, Vehtari and
// Gelman, 2022). The odds of a model that is not quite true would put all the weight on one.
std::vector<double> stacking_weights(const std::vector<Entrant>& entrants) {
  constexpr int kSteps = 20;
  const Index experts = size_of(entrants.front().mixture.log_densities());
  std::vector<std::vector<double>> densities(experts);
  for (const auto& [mixture, merit, split] : entrants) {
    // Each expert bears its part of what the fit pays for suiting the others.
    const double paid = (mixture.score() - merit) / experts;
    for (Index expert = 0; expert < experts && split == entrants.front().split; ++expert)
      densities[expert].push_back(mixture.log_densities()[expert] - paid);
  }
  for (std::vector<double>& logs : densities) {
    const double most = *std::max_element(logs.begin(), logs.end());
    for (double& density : logs) density = std::exp(density - most) + 1e-100;
  }
  std::vector<double> weights(densities.front().size(), 1);
  for (int step = 0; step < kSteps; ++step) {
    std::vector<double> next(weights.size());
    for (const std::vector<double>& own : densities) {
      const double all = std::inner_product(own.begin(), own.end(), weights.begin(), 0.0);
      for (std::size_t fit = 0; fit < own.size(); ++fit)
        next[fit] += weights[fit] * own[fit] / all / experts;
    }
    weights = next;
  }
  return weights;
}

// A fit of the sample, as one of all the experts.
Memberships widened(Mixture mixture, const Sample& sample, const Standardised& all,
                    const Poll& poll) {
  if (sample.whole) return mixture.memberships().spread(sample.experts, size_of(all.rows));
  Mixture whole(all, mixture.place(all.rows, poll));
  whole.converge(poll, 1);
  return whole.memberships();
}

}  // namespace

bool splits(const Memberships& memberships) {
  Label first = kUndecided;
  for (Index expert = 0; expert < memberships.experts(); ++expert) {
    if (memberships.clarity(expert) <= kGuessOdds) continue;
    const Label label = memberships.likeliest(expert);
    if (first != kUndecided && label != first) return true;
    first = label;
  }
  return false;
}

Ensemble hold_contest(const Standardised& scores, const Ensemble& running, Index fewest, Index most,
                      bool thorough, const Context& context) {
  const Poll& poll = context.poll;
  Stream random = context.random;
  const Sample sample(scores, context.examples, random);
  if (sample.experts.empty()) {
    context.random = random;
    return {size_of(scores.rows), std::max(2, fewest)};
  }
  Starts starts(sample.scores, random, poll);
  const Memberships leader = running.leader().among(sample.experts);

  std::vector<Ensemble::Tried> tried;
  std::optional<Contest> winner;
  std::optional<Memberships> fewer;
  const auto without_one = [](const Mixture& mixture) {
    return mixture.memberships().without(most_redundant(mixture));
  };
  for (Index classes = fewest; classes <= most; ++classes) {
    const Index leading = winner ? winner->best().mixture.memberships().classes() : classes;
    if (classes > std::max(leading + kPatience, leader.classes())) break;
    Contest contest(sample.scores, poll);
    if (classes == leader.classes()) contest.enter(leader);
    if (classes + 1 == leader.classes()) contest.enter(without_one({sample.scores, leader}));
    contest.enter(starts.clustered(classes));
    if (classes == 2) {
      if (const auto plain = starts.plainest()) contest.enter(*plain);
    } else if (classes > 2) {
      contest.enter(starts.divided(fewer ? *fewer : without_one(contest.best().mixture)));
    }
    if (const Index names = count_names(sample.examples); names > 1 && names <= classes)
      contest.enter(starts.named(sample.examples, classes));
    fewer = contest.best().mixture.memberships();
    tried.push_back({classes, contest.evidence()});
    if (classes == 1) continue;
    if (!winner || contest.evidence() > winner->evidence()) winner.emplace(contest);
  }
  const Index classes = winner.value().best().mixture.memberships().classes();
  for (int start = 0; thorough && start < kFurtherStarts; ++start)
    winner->enter(starts.seeded(classes));
  tried[classes - fewest].evidence = winner->evidence();
  // One class has no labels to be in doubt about.
  if (fewest == 1) tried[0].evidence += winner->best().mixture.overstatement();

  std::vector<Ensemble::Fit> fits;
  if (!winner->best().split) {
    // Too few cells to support a split. The best guess is k-means', with next to no confidence.
    fits.push_back(
        {starts.clustered(classes, kGuessOdds).spread(sample.experts, size_of(scores.rows)), 1});
  }
  const std::vector<double> weights =
      fits.empty() ? stacking_weights(winner->entrants()) : std::vector<double>{};
  for (std::size_t place = 0; place < weights.size() && fits.size() < kMostFits; ++place) {
    if (place > 0 && weights[place] < kLeastWeight) continue;
    fits.push_back({widened(winner->entrants()[place].mixture, sample, scores, poll),
                    std::max(kLeastWeight, weights[place])});
  }
  context.random = random;
  return {fits, tried};
}

Gain gain_over_one_group(const Standardised& scores, const Memberships& memberships,
                         const Poll& poll) {
  Stream order(0, Role::method);
  const Sample sample(scores, {}, order);
  Mixture classes(sample.scores, memberships.among(sample.experts).with_abilities(false));
  Mixture one(sample.scores, {size_of(sample.experts), 1});
  classes.converge(poll);
  one.converge(poll);
  const double gain = classes.evidence(poll) - one.evidence(poll);
  return {gain, gain - classes.overstatement()};
}

}  // namespace banditclust
