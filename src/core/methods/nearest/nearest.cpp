// The nearest method: find exemplars, draw tasks at random, and read each expert along the draws
// until its verdict is proved. The exemplars are read a round ahead, and no cell is asked twice.
#include <cmath>
#include <set>

#include "core/design/probes.h"
#include "core/design/round.h"
#include "core/methods/nearest/exemplar_search.h"
#include "core/methods/nearest/reading_plan.h"

namespace banditclust {
namespace {

class Nearest final : public Method {
 public:
  Nearest(const Problem& problem, const Settings& settings)
      : problem_(problem),
        rules_{settings.number("margin"), settings.number("tolerance")},
        most_rounds_(settings.number("rounds")),
        most_queries_(settings.number("most_queries")),
        answers_(problem, settings),
        search_(problem.fewest_groups, problem.most_groups),
        standings_(problem.experts),
        per_expert_(settings.number("per_expert")),
        room_(problem.experts, per_expert_) {}

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  void remember(const Batch& cells, const Answers& answers, const Context& context) override;
  bool admits_control(Index /*expert*/, const Batch& /*pending*/) override { return false; }
  Outcome outcome() const override;
  void persist(const Archive& archive, const Batch& pending) override;

 private:
  enum class End : int { none, budget, rounds, data };

  double rounds_left() const { return most_rounds_ - rounds_; }
  double usual_draws() const { return std::max(kFirstDraws, search_.draws()); }
  void explore(Batch& batch, const Context& context);
  void release_leavers(const Cells& cells);
  Claims claims() const;
  // Takes in the draws that the exemplars have answered, and tests the experts on them.
  OpenTrials judge(Claims& claims, const Context& context);
  // Asks the exemplars for the draws up to the `horizon`. False if the budget is too short.
  bool read_ahead(Batch& batch, double horizon, const Context& context) const;
  double first_horizon(const Claims& claims, const Context& context) const;
  Index most_draws() const;
  Selection find_misfits(const Observations& observations, const Context& context);
  // Only the `spare` part of the budget goes to experts who are not suspect.
  void add_probes(Batch& batch, const Observations& observations, const Selection& fit,
                  double spare, const Context& context);
  Step certify(Batch& batch, const Context& context);

  Problem problem_;
  Claims::Rules rules_;
  double most_rounds_;
  double most_queries_;
  FirstAnswers answers_;
  ExemplarSearch search_;
  Standings standings_;
  double per_expert_;
  std::vector<double> room_;  // for each expert's further queries
  Exemplars exemplars_;
  double leavers_ = 0;  // exemplars who were let go
  Count seed_ = 0;      // of the draws
  Index drawn_ = 0;     // that the exemplars have answered
  std::vector<Index> misfits_;
  double probed_ = 0;  // the cost of looking for them
  double rounds_ = 0;
  double budget_ = 0;  // at the last proposal
  End end_ = End::none;
};

void Nearest::explore(Batch& batch, const Context& context) {
  if (count_names(problem_.examples) == problem_.most_groups) {
    exemplars_.resize(problem_.most_groups);
    for (const auto& [expert, name] : problem_.examples) exemplars_[name].push_back(expert);
  } else {
    // Two rounds must be left: one for the exemplars, and one for the others.
    const auto limits = [&](double share) -> ExemplarSearch::Limits {
      const double left = context.spendable();
      if (rounds_left() < 3 || (rounds_ > 0 && rounds_ + 1 > share * most_rounds_)) return {};
      const double late = std::clamp(rounds_ / most_rounds_, kPilot, share);
      return {share * (context.spent() + left) - context.spent(),
              std::ceil(kCapShare * late * per_expert_)};
    };
    exemplars_ = search_.step(batch, answers_, limits(kPilot), limits(kExploring), context);
  }
  if (exemplars_.empty()) return;
  // Under a tight cap the exemplars have few draws to give, and none can be spared.
  rules_.skips = per_expert_ > 4 * usual_draws();
  seed_ = context.random.below(kMaxCount);
  standings_.begin(size_of(exemplars_));
}

// An exemplar who has left would hold up all further draws. Without it the centres are others, and
// all tests begin again.
void Nearest::release_leavers(const Cells& cells) {
  Exemplars staying = exemplars_;
  double leavers = 0;
  for (std::vector<Index>& members : staying) {
    const auto gone = std::remove_if(members.begin(), members.end(), [&](Index expert) {
      return answers_.has_left(expert, cells);
    });
    leavers += static_cast<double>(members.end() - gone);
    members.erase(gone, members.end());
    if (members.empty()) return;
  }
  if (leavers == 0 || standings_.settled_share() > 0.5) return;
  exemplars_ = staying;
  leavers_ += leavers;
  standings_.begin(size_of(exemplars_));
}

Claims Nearest::claims() const {
  Claims claims(exemplars_, answers_, rules_, problem_.tasks);
  const TaskDraws draws(problem_.tasks, seed_);
  for (Index place = 0; place < drawn_; ++place) claims.add(draws[place]);
  return claims;
}

OpenTrials Nearest::judge(Claims& claims, const Context& context) {
  const TaskDraws draws(problem_.tasks, seed_);
  const auto is_answered = [&](Index task) {
    return std::all_of(claims.exemplars().begin(), claims.exemplars().end(), [&](Index expert) {
      return answers_.find(expert, task, context.cells) != nullptr;
    });
  };
  while (drawn_ < most_draws() && is_answered(draws[drawn_].task)) claims.add(draws[drawn_++]);
  const double share = exemplars_share(size_of(claims.exemplars()) + leavers_, leavers_);
  const auto level = [&](Index expert) { return share * expert_level(problem_, expert); };
  return standings_.judge(claims, level, context);
}

bool Nearest::read_ahead(Batch& batch, double horizon, const Context& context) const {
  double cost = context.spendable() - context.prices.of(batch);
  const TaskDraws draws(problem_.tasks, seed_);
  std::set<Index> tasks;
  std::map<Index, double> asked;
  for (Index place = drawn_; place < std::min<double>(horizon, most_draws()); ++place) {
    const Index task = draws[place].task;
    if (!tasks.insert(task).second) continue;
    Batch cells;
    bool is_barred = false;
    for (const std::vector<Index>& members : exemplars_) {
      for (const Index expert : members) {
        if (answers_.find(expert, task, context.cells) != nullptr) continue;
        cells.push_back({expert, task, 1});
        is_barred = is_barred || ++asked[expert] > room_[expert] ||
                    !answers_.may_ask(expert, task, context.cells);
      }
    }
    cost -= context.prices.of(cells);
    if (is_barred || cost < 0) return is_barred;
    batch.insert(batch.end(), cells.begin(), cells.end());
  }
  return true;
}

// The samples of all pairs of groups are held at once.
Index Nearest::most_draws() const {
  const double pairs = size_of(exemplars_) * (size_of(exemplars_) + 1.0) / 2;
  return static_cast<Index>(
      std::min<double>(TaskDraws(problem_.tasks, seed_).size(), most_queries_ / pairs));
}

double Nearest::first_horizon(const Claims& claims, const Context& context) const {
  const double each =
      (size_of(claims.exemplars()) + problem_.experts / 4.0) * context.prices.usual(0);
  // With few rounds, there is little time to draw more.
  return std::min(usual_draws() * std::max(1.0, std::pow(4, 4 - rounds_left())),
                  std::max(2 * kUsualEvidence, context.spendable() / each));
}

// With a tolerance, that verdict must be proved.
Selection Nearest::find_misfits(const Observations& observations, const Context& context) {
  if (rules_.tolerance > 0 || drawn_ == 0) return {0, 1};
  Selection fit(observations, standings_.guesses(), size_of(exemplars_), context.poll);
  // The exemplars define what a group is like.
  for (const std::vector<Index>& members : exemplars_) {
    for (const Index expert : members) fit.misfit_odds[expert] = -kNegligible;
  }
  const auto is_cleared = [&fit](Index expert) { return fit.misfit_odds[expert] < 0; };
  misfits_ = fit.misfits;
  erase_where(misfits_, is_cleared);
  return fit;
}

void Nearest::add_probes(Batch& batch, const Observations& observations, const Selection& fit,
                         double spare, const Context& context) {
  // A trial that is under way comes first within a cap.
  Caps caps{room_, observations.categorical(), 1};
  for (const Request& request : batch) {
    if (std::isfinite(per_expert_))
      caps.room[request.expert] = room_[request.expert] - 0.75 * per_expert_;
  }
  Round round(observations.table(), std::move(caps), context, batch);
  const double cost = context.prices.of(batch);
  // Its trials skip the tasks on which the groups agree, so a few are due however cheap those are.
  // More wait until most have ended, when the budget's slack is known.
  const double share = standings_.settled_share() > 1 - kPilot ? kProbing : 0;
  const double due = std::max(share * (context.spent() + cost),
                              kFewestProbes * problem_.experts * context.prices.usual());
  const double routine =
      batch.empty() ? 0 : std::min(spare - kLateShare * context.budget, due - probed_);
  const double most =
      std::min(context.spendable() - cost, std::max(spare, kPanel * context.prices.usual()));
  probe(observations.table(), fit, routine, most, context,
        [&](Index expert, Index task, double /*draws*/) {
          return answers_.may_ask(expert, task, context.cells) ? round.top_up(expert, task, 0) : 0;
        });
  if (rounds_left() > 0) probed_ += round.size();
}

Step Nearest::certify(Batch& batch, const Context& context) {
  release_leavers(context.cells);
  Claims claims = this->claims();
  OpenTrials open = judge(claims, context);
  const Observations observations = answers_.observations();
  const Selection fit = find_misfits(observations, context);
  const auto is_misfit = [this](const Trial& trial) {
    return std::binary_search(misfits_.begin(), misfits_.end(), trial.expert);
  };
  erase_where(open.trials, is_misfit);
  ReadingPlan plan;
  // Failed cells may have held up the first draws.
  if (drawn_ < kUsualEvidence && rounds_left() > 1)
    read_ahead(batch, first_horizon(claims, context), context);
  if (batch.empty())
    plan = plan_reading(batch, claims, open, room_, std::max(1.0, rounds_left()), context);
  for (const Index expert : plan.hopeless) standings_.give_up(expert);
  const Step step = plan.horizon == 0 || batch.empty() ? kTaskStep : kClassifyStep;
  read_ahead(batch, plan.horizon, context);
  add_probes(batch, observations, fit, plan.spare, context);
  if (!batch.empty() && rounds_left() > 0) return step;
  // Would further rounds be of use?
  batch.clear();
  plan = plan_reading(batch, claims, open, room_, 2, context);
  const bool fits = read_ahead(batch, plan.horizon, context) && !plan.lacks_budget;
  end_ = !batch.empty() && rounds_left() < 2 ? End::rounds : fits ? End::data : End::budget;
  batch.clear();
  return step;
}

Step Nearest::propose(Batch& batch, const Context& context) {
  if (end_ != End::none && context.budget > budget_) {
    rounds_ = 0;
    answers_.await_everyone();
  }
  budget_ = context.budget;
  end_ = End::none;
  Context held = context;
  double cells = 0;
  for (const Row& row : answers_.rows()) cells += size_of(row);
  held.budget_left =
      std::min(context.budget_left, (most_queries_ - cells) * context.prices.usual(0));
  if (exemplars_.empty()) explore(batch, held);
  if (!exemplars_.empty()) {
    const Step step = certify(batch, held);
    answers_.add_controls(batch, room_, held);
    return step;
  }
  if (batch.empty()) end_ = End::budget;
  return kSearchStep;
}

void Nearest::absorb(const Batch& batch, const Answers& answers) {
  for (const Request& request : batch) room_[request.expert] -= static_cast<double>(request.count);
  // An outage uses up no round.
  if (answers_.add(batch, answers)) ++rounds_;
}

void Nearest::remember(const Batch& cells, const Answers& answers, const Context& context) {
  answers_.forget_answers();
  answers_.add(cells, answers);
  answers_.await_everyone();
  if (exemplars_.empty()) return;
  standings_.begin(size_of(exemplars_));
  // An answer may have been taken back.
  drawn_ = 0;
  Claims claims = this->claims();
  judge(claims, context);
  find_misfits(answers_.observations(), context);
}

Outcome Nearest::outcome() const {
  Outcome outcome;
  standings_.report(outcome, misfits_);
  const bool split = !exemplars_.empty();
  outcome.reasons = usual_reasons(outcome.labels, split);
  if (std::count(outcome.labels.begin(), outcome.labels.end(), kUndecided) ==
      size_of(outcome.findings)) {
    outcome.reasons.at_end = "complete";
  } else if (end_ != End::data) {
    outcome.reasons.at_end = end_ == End::rounds ? "rounds_spent" : outcome.reasons.at_budget;
  }
  Frame& listed = outcome.tables["exemplars"] = {{}, {{"expert", {}}, {"label", {}}}};
  for (Label label = 0; label < size_of(exemplars_); ++label) {
    outcome.representatives.push_back(exemplars_[label].front());
    for (const Index expert : exemplars_[label])
      listed.add_row({{"expert", expert}, {"label", label}});
  }
  answers_.observations(true).describe(outcome);
  outcome.tables["excess"] = claims().excesses();
  if (!split && end_ != End::none) report(search_.shape(), outcome);
  outcome.tables["rounds"].numbers["left"] = {rounds_left()};
  return outcome;
}

void Nearest::persist(const Archive& archive, const Batch& /*pending*/) {
  answers_.persist(archive.scope("answers"));
  search_.persist(archive.scope("search"));
  archive.length("exemplars.size", exemplars_);
  archive.require(size_of(exemplars_) <= problem_.most_groups, "exemplars");
  std::vector<Index> sizes;
  for (Label label = 0; label < size_of(exemplars_); ++label) {
    archive.list("exemplars." + std::to_string(label), exemplars_[label], below(problem_.experts));
    sizes.push_back(size_of(exemplars_[label]));
    archive.require(sizes.back() > 0, "exemplars");
  }
  archive.fixed("exemplars.size", sizes);
  standings_.persist(archive, size_of(exemplars_));
  archive.fixed("room", archive.by_expert(room_), {0});
  archive.value("leavers", leavers_, below(problem_.experts));
  archive.value("skips", rules_.skips);
  archive.value("seed", seed_, kCounts);
  archive.value("drawn", drawn_, {0, 1.0 * most_draws()});
  archive.list("misfits", misfits_, below(problem_.experts));
  archive.value("probed", probed_, kCounts);
  archive.value("rounds", rounds_, kCounts);
  archive.value("budget", budget_, kCounts);
  archive.value("end", end_, {0, static_cast<int>(End::data)});
  // Newcomers get the rounds afresh.
  if (archive.by_expert(room_).size() < room_.size() && (!exemplars_.empty() || end_ != End::none))
    rounds_ = 0;
}

}  // namespace

std::unique_ptr<Method> make_nearest(const Problem& problem, const Settings& settings) {
  return std::make_unique<Nearest>(problem, settings);
}

}  // namespace banditclust
