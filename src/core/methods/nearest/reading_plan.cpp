#include "core/methods/nearest/reading_plan.h"

#include <cmath>
#include <functional>
#include <iterator>
#include <set>

namespace banditclust {
namespace {

// Luck is the standard errors by which an expert's terms are hoped to be better than they seem.

// Early rounds hope for at most this much luck.
constexpr double kMostLuck = 1;
// The last draws allow for this much bad luck.
constexpr double kLastLuck = -1.3;
// The last round's cells allow for more, since they cost less than draws do.
constexpr double kLastCellsLuck = -2.6;
// A short budget counts on this much luck, since the unlucky can be left out.
constexpr double kLikelyLuck = 0.3;

// Before anyone has answered, terms are taken to have this mean and this mean square.
constexpr double kGuessedTerm = 0.5;
// Forecasts are for a test that stakes at most this share of its wealth, and lacks at least so much
// log wealth.
constexpr double kMostBet = 0.9;
constexpr double kLeastLacking = 1.5;
// An expert with no answer needs so many times its forecast, which is hopeful.
constexpr double kUntried = 1.4;
// No expert is read who, even with luck, needs more than so many times what its cap has left.
constexpr double kMostOverCap = 2;

// A round adds at least this share to an expert's terms, so that few need a further round.
constexpr double kLeastStep = 0.15;
// It adds at most so many times its terms, or that many over the rounds left if this is more.
constexpr double kMostStep = 2;
constexpr double kMostStepInAll = 8;
// In the last so many rounds, one who would read this share of its urn reads it all.
constexpr double kFinishingRounds = 2;
constexpr double kNearlyAll = 0.7;
// To be sure of that, it asks for twice the terms that seem to be left, and so many more.
constexpr double kSpareTerms = 30;

// An expert lies at a boundary if its lead is below this share of the usual one, since it would
// cost nine times as much.
constexpr double kBoundary = 1.0 / 3;
// A lead above this, which is 60% of the way, never counts as a boundary.
constexpr double kWidestBoundary = 0.1;
// Every plain member is looked at in every round, and none must be given up for bad luck. So the
// lead must also be so many standard errors below the usual one.
constexpr double kBeyondDoubt = 3.5;
// Answers or blanks are few below this share of the terms, once there are more than so many.
constexpr double kFewShare = 0.05;
constexpr double kTellingTerms = 30;

// A few slow experts must not run the exemplars far ahead. In a round, the exemplars may add this
// share to their cells.
constexpr double kExemplarGrowth = 0.5;
// They may have this share of the others' queries, if that is more.
constexpr double kExemplarShare = 0.25;
// At their last chance, they may have so many times as much.
constexpr double kLastChanceFactor = 2;
// Their draws are cut by this factor until they fit.
constexpr double kDrawsCut = 0.9;
// No round looks further ahead than so many draws for each task, which is all that there are.
constexpr double kMostPasses = TaskDraws::kPasses + 1;
// So many queries are as good as none, and keep a ratio finite.
constexpr double kNoQueries = 1e-3;

// The evidence that the best bet gets from a term, as if terms were -1, 0 or 1.
double growth(double mean, double square) {
  square = std::max(square, mean);
  const double bet = std::min(kMostBet, mean / square);
  return mean > 0 ? ((square + mean) * std::log1p(bet) + (square - mean) * std::log1p(-bet)) / 2
                  : 0;
}

// What one trial is likely to need. Amounts are of terms read, from its first unread one on.
class Forecast {
 public:
  Forecast(const Trial& trial, const Usual& usual, Claims& claims)
      : own_(trial.progress), usual_(usual), sample_(claims.sample(trial.claim)) {
    const double steps = size_of(sample_.steps());
    rate_ = (sample_.reads() + 0.5) / (steps + 1);
    const Index urn = own_.next < steps ? sample_.steps()[own_.next].urn : sample_.urn();
    left_ = std::max({1.0, rate_ * urn, sample_.reads() - own_.read + rate_ * sample_.urn()});
    // A plain member's lead for a match is the tolerance, however far the groups are apart.
    const double least = claims.least_lead(trial.claim);
    usual_lead_ = trial.claim.is_of_tolerance() ? least : std::max(usual.lead.mean, least);
  }

  // If its terms turn out so many standard errors better than they seem.
  double need(double luck) const {
    if (own_.is_due) return 0;
    const double terms = own_.terms + usual_.worth();
    const double mean = (own_.sum + usual_.worth() * usual(usual_.mean)) / terms;
    const double square = (own_.squares + usual_.worth() * usual(usual_.square)) / terms;
    const double variance = std::max(square - mean * mean, square / terms);
    const double coming = 1 / unending(own_.lacking, growth(mean, square));
    const double error = std::sqrt(variance * (1 / terms + coming));
    const double hoped =
        luck > 0 || mean <= 0 ? mean + luck * error : mean / (1 - luck * error / mean);
    return unending(own_.lacking, growth(hoped, square));
  }
  // In a round with so many left, and any terms that it `had` in the one before. Early rounds hope
  // for the best, and the last makes sure.
  double wish(double rounds, double had = 0) const {
    if (own_.is_due) return 0;
    const double luck = rounds == 1 && had == 0
                            ? kLastCellsLuck
                            : std::min(kMostLuck, kLastLuck + std::log2(rounds));
    const double most =
        std::max(own_.terms + had, typical() / 2) * std::max(kMostStep, kMostStepInAll / rounds);
    const double wished = std::clamp(need(luck), kLeastStep * own_.terms, most + had);
    // Near the end of the urn, only reading all of it is sure to settle the claim.
    return wished > kNearlyAll * left_ && rounds <= kFinishingRounds ? 2 * left_ + kSpareTerms
                                                                     : std::ceil(wished);
  }
  bool is_hopeless(const Cells& cells) const {
    if (own_.is_due) return false;
    // An absent cell of a record costs nothing, and is only left out.
    if (own_.terms > kTellingTerms && own_.answers < kFewShare * own_.terms)
      return !cells.recorded() || own_.blanks > 0;
    const double band = std::min(kWidestBoundary, kBoundary * usual_lead_);
    const bool is_short = own_.lead + own_.lead_error < band &&
                          own_.lead + kBeyondDoubt * own_.lead_error < usual_lead_;
    // An expert who is half read may as well be read to the end, where only a tie stays open.
    return is_read_whole() || (is_short && left_ > own_.terms);
  }
  bool is_doubtful() const {
    return own_.has_score() && kLuckErrors * own_.lead_error > usual_lead_;
  }
  bool is_read_whole() const { return own_.error == 0 && own_.failed.empty(); }

  // Calls `read(task)` for so many terms, as far as the draws go. Returns the terms that they lack.
  template <class Read>
  double walk(double terms, Read read) const {
    for (Index at = own_.next; at < size_of(sample_.steps()) && terms > 0; ++at) {
      if (!sample_.steps()[at].is_read) continue;
      read(sample_.steps()[at].task);
      --terms;
    }
    return terms;
  }
  double rate() const { return rate_; }
  // The further draws that so many terms would take.
  double draws_for(double terms, double tasks) const {
    terms -= sample_.reads() - own_.read;
    const double share = terms / (rate_ * sample_.urn());
    return terms <= 0 ? 0 : share < 1 ? -tasks * std::log1p(-share) : HUGE_VAL;
  }

 private:
  static double usual(const Tally& tally) { return tally.count > 0 ? tally.mean : kGuessedTerm; }
  // What a usual expert needs in all.
  double typical() const {
    return unending(kUsualEvidence, growth(usual(usual_.mean), usual(usual_.square)));
  }
  // Drawing without replacement shortens a test, and ends it with the urn.
  double unending(double evidence, double each) const {
    return 1 / (each / std::max(evidence, kLeastLacking) + 1 / left_);
  }

  const Progress& own_;
  const Usual& usual_;
  const TaskSample& sample_;
  double rate_;  // terms read for each step
  double left_;  // terms in its urn
  double usual_lead_;
};

// What an expert is likely to need in the end, and what it would like now, by its hardest trial.
struct Wish {
  Span<const Trial> trials;
  double terms = 0;
  double draws = 0;  // beyond those that there are
  double cells = 1;  // for each of those terms, since its other trials read other tasks too
  double terms_now = 0;
  double draws_next = 0;
  double failed = 0;         // cells, to be asked again
  bool is_doubtful = false;  // might it yet prove to be a plain member?

  double cost() const { return failed + cells * terms; }
};

// If the blanks are the exemplars', the fault is not this expert's.
void note_hopeless(Index expert, const Progress& progress, ReadingPlan& plan) {
  const double few = kFewShare * progress.terms;
  if (progress.own_blanks > few || (progress.blanks <= few && progress.answers < few)) {
    plan.wanting.push_back(expert);
  } else if (progress.blanks <= few) {
    plan.between.push_back(expert);
  }
}

}  // namespace

ReadingPlan plan_reading(Batch& batch, Claims& claims, const OpenTrials& open, double rounds,
                         double drawing_rounds, const Context& context) {
  const auto forecast = [&](const Trial& trial) {
    return Forecast(trial, open.usual.at(trial.claim), claims);
  };
  const double drawn = size_of(claims.draws());
  const double tasks = context.cells.tasks();
  ReadingPlan plan;
  std::vector<Wish> wishes;
  for (const Trial *first = open.trials.data(), *end = first + open.trials.size(); first != end;) {
    context.poll();
    const Index expert = first->expert;
    const Trial* last =
        std::find_if(first, end, [=](const Trial& trial) { return trial.expert != expert; });
    Wish wish{{first, static_cast<std::size_t>(last - first)}};
    const Progress* hopeless = nullptr;
    bool is_given_up = false;
    double least = 0;
    double first_look = HUGE_VAL;
    double apart = 0;  // the cells, if no two trials shared one
    double tasks_drawn = 0;
    for (const Trial& trial : wish.trials) {
      const Forecast own = forecast(trial);
      const double now = own.wish(rounds);
      const bool seems_hopeless = own.is_hopeless(context.cells);
      // A trial that goes on against the odds is given one round's budget at a time.
      const double likely = std::min(own.need(kLikelyLuck), seems_hopeless ? now : HUGE_VAL);
      const double next = own.wish(std::max(1.0, rounds - 1), now);
      wish.is_doubtful = wish.is_doubtful || own.is_doubtful();
      if (seems_hopeless) hopeless = &trial.progress;
      is_given_up = is_given_up || (seems_hopeless && (!trial.is_pressed || own.is_read_whole()));
      wish.failed = std::max<double>(wish.failed, size_of(trial.progress.failed));
      least = std::max(least, own.need(kLuckErrors));
      first_look = std::min(first_look, now);
      wish.terms = std::max(wish.terms, likely);
      apart += likely;
      tasks_drawn = std::max(tasks_drawn, likely / own.rate());
      wish.draws = std::max(wish.draws, own.draws_for(likely, tasks));
      wish.terms_now = std::max(wish.terms_now, now);
      wish.draws_next = std::max(wish.draws_next, own.draws_for(next, tasks));
    }
    if (wish.terms > 0) wish.cells = std::sqrt(std::min(apart, tasks_drawn) / wish.terms);
    // Before any answer, its trials are probably not even the right ones.
    if (first->progress.terms == 0 && rounds > 1) {
      wish.terms_now = first_look;
      wish.cells *= kUntried;
    }
    if (drawing_rounds < 1) wish.draws = wish.draws_next = 0;
    if (claims.is_exemplar(expert)) wish.terms = wish.terms_now = wish.failed = least = 0;
    if (hopeless != nullptr) note_hopeless(expert, *hopeless, plan);
    if (!is_given_up && least <= kMostOverCap * context.room(expert)) wishes.push_back(wish);
    first = last;
  }

  // A short budget goes to those whom it can take to their end. What it has over pays for safety.
  std::stable_sort(wishes.begin(), wishes.end(),
                   [](const Wish& one, const Wish& other) { return one.terms < other.terms; });
  plan.has_hope = !wishes.empty();
  double left = context.spendable() - context.prices.of(batch);
  // Each answer takes more than one query if some fail.
  const double budget = left / context.prices.usual(0) * (1 - context.failures.share());
  Wish all{};
  double extra = 0;
  const auto is_refused = [&](const Wish& wish) {
    const double draws = std::max(all.draws, wish.draws);
    if (all.terms + wish.cost() + claims.cells_of_exemplars(draws) > budget)
      return plan.lacks_budget = true;
    all.terms += wish.cost();
    all.draws = draws;
    all.draws_next = std::max(all.draws_next, wish.draws_next);
    extra += wish.cells * std::max(0.0, wish.terms_now - wish.terms);
    return false;
  };
  std::vector<Wish> doubtful;
  std::copy_if(wishes.begin(), wishes.end(), std::back_inserter(doubtful),
               std::mem_fn(&Wish::is_doubtful));
  erase_where(wishes, is_refused);
  // A forecast from a few unlucky answers is no reason to leave the budget unspent.
  if (wishes.empty()) {
    for (Wish& wish : doubtful) {
      wish.terms = wish.terms_now;
      wish.draws = std::min(wish.draws_next, wish.terms_now);
    }
    erase_where(wishes = doubtful, is_refused);
  }
  const double fair =
      std::max(kExemplarGrowth * claims.cells_of_exemplars_so_far(), kExemplarShare * all.terms) *
      (drawing_rounds < 2 ? kLastChanceFactor : 1);
  all.draws_next = std::min(all.draws_next, kMostPasses * tasks);
  while (claims.cells_of_exemplars(all.draws_next) > fair) all.draws_next *= kDrawsCut;
  all.draws = std::min(all.draws, kMostPasses * tasks);
  const double spare = std::max(0.0, budget - all.terms - claims.cells_of_exemplars(all.draws)) /
                       (rounds < 2 ? 1 : 2);
  plan.spare = spare * context.prices.usual(0);
  const double ahead = std::max(
      0.0, claims.cells_of_exemplars(all.draws_next) - claims.cells_of_exemplars(all.draws));
  const double afforded = std::min(1.0, spare / (extra + ahead + kNoQueries));
  const auto granted = [afforded](double wished, double likely) {
    return std::ceil(wished > likely ? likely + afforded * (wished - likely) : wished);
  };
  plan.horizon = drawn + granted(all.draws_next, all.draws);

  for (const Wish& wish : wishes) {
    context.poll();
    const Index expert = wish.trials.first->expert;
    if (claims.is_exemplar(expert)) continue;
    std::set<Index> asked;
    const auto ask = [&](Index task) {
      if (!claims.answers().may_ask(expert, task, context) ||
          size_of(asked) >= context.room(expert) || context.prices[task] > left ||
          !asked.insert(task).second)
        return;
      batch.push_back({expert, task, 1});
      left -= context.prices[task];
    };
    for (const Trial& trial : wish.trials) {
      std::for_each(trial.progress.failed.begin(), trial.progress.failed.end(), ask);
      const Forecast own = forecast(trial);
      own.walk(std::min(own.wish(rounds), granted(wish.terms_now, wish.terms)), ask);
    }
  }
  plan.lacks_budget = plan.lacks_budget || left < context.prices.usual(0);
  return plan;
}

}  // namespace banditclust
