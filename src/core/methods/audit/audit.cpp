// The re-check of labels that are given. It may first survey some tasks. Each expert then bets on
// its group's contrasts, the most suspect first, and what is left may go to the search for a
// further group. vignette("proof") covers bet() and p_value(). The rest only decides who is asked.
#include <algorithm>
#include <queue>
#include <utility>

#include "core/design/contrasts.h"
#include "core/evidence/sum_test.h"
#include "core/methods/checks/further_group.h"

namespace banditclust {
namespace {

// The survey takes this share of the budget, and its deciding task about that share of the survey.
constexpr double kSurveyShare = 0.3;
constexpr double kDecidingShare = 0.25;
// It asks each other task of at least so many members of a group.
constexpr double kSmallestPanel = 10;
// The search for a further group may take this share of the budget, but leaves so many queries for
// each expert's bets.
constexpr double kSearchShare = 0.3;
constexpr double kBetQueries = 25;

// The bets have so many rounds. Each but the last spends one in so many of the queries that are
// left.
constexpr int kBettingRounds = 12;
constexpr double kRoundParts = 3;
// Where a group's experts vary, a contrast should have so many tasks, lest one habit decide.
constexpr double kFewestTasks = 8;
// An expert is cleared once its log odds of having moved are so far below those that would name it.
constexpr double kClearingOdds = 6;
// However suspect it is, its place in the queue is at most so many times those log odds.
constexpr double kMostSuspicion = 10;
// Random log odds up to this size break ties between experts.
constexpr double kTieOdds = 1e-3;
// Draws of cells that were read are free, but a round has at most so many for each query.
constexpr double kMostDrawsAQuery = 30;

// A mover gets at least so many answers on each contrast of its new group, or enough for these log
// odds.
constexpr double kFewestPlacingAnswers = 8;
constexpr double kPlacingOdds = 12;
// It is placed in that group if it seems less than this share of the way to each of its rivals.
constexpr double kFarthestMember = 0.4;

// This share of the level goes to naming experts who never answer. The proof rests on it.
constexpr double kSilenceShare = 0.2;

class Audit final : public Method {
 public:
  Audit(const Problem& problem, const Settings& settings);

  Step propose(Batch& batch, const Context& context) override;
  void absorb(const Batch& batch, const Answers& answers) override;
  bool takes_closing_answers() const override { return true; }
  bool admits_query(Index /*expert*/, Index /*task*/) const override { return repeats_; }
  Outcome outcome() const override;
  // An audit is never stored.
  void persist(const Archive& /*archive*/, const Batch& /*pending*/) override {}

 private:
  struct Expert {
    std::multimap<Index, double> answers;  // by task; NaN for none
    std::vector<Wealth> wealth;            // by contrast
    double most_wealth = 1;
  };
  struct Draw {
    Index expert = 0;
    Index contrast = 0;
    Index task = 0;
    Index entry = kNone;  // of the batch, unless the cell has its one answer or can have none
  };
  // Of an expert's answers on a contrast.
  struct Reading {
    double log_odds = 0;
    Tally way;  // to the rival
  };

  const std::vector<Contrast>& contrasts(Index expert) const {
    return contrasts_[problem_.labels[expert]];
  }
  double p_value(Index expert) const;
  bool has_moved(Index expert) const { return p_value(expert) <= problem_.delta; }
  Reading read(Index expert, const Contrast& contrast) const;
  std::pair<double, Label> new_group(Index expert) const;

  Index ask(Batch& batch, Index expert, Index task, const Cells& cells);
  void survey(Batch& batch, const Context& context);
  void fix_contrasts();
  void place_movers(Batch& batch, double size, const Context& context);
  void follow_up(Batch& batch, double size, const Context& context);
  void bet(const Draw& draw, const Answers& answers);

  Problem problem_;
  Settings settings_;
  bool repeats_;  // may a cell be asked again?
  bool is_exact_;
  std::vector<std::vector<Index>> members_;
  std::vector<GroupMean> means_;
  std::vector<std::vector<Contrast>> contrasts_;
  double bets_ = 0;  // the experts' contrasts
  std::map<Index, Expert> experts_;
  std::map<std::pair<Index, Index>, Index> entries_;  // of this round's cells
  std::vector<Draw> draws_;
  Step step_ = kSearchStep;
  int rounds_ = 0;
  FurtherGroup search_;
  std::vector<Finding> findings_;
  Frame log_;
};

Audit::Audit(const Problem& problem, const Settings& settings)
    : problem_(problem),
      settings_(settings),
      repeats_(settings.flag("repeats")),
      is_exact_(settings.flag("exact")),
      members_(problem.most_groups) {
  for (Index expert = 0; expert < problem.experts; ++expert) {
    if (problem.labels.at(expert) == kUndecided) continue;
    members_.at(problem.labels[expert]).push_back(expert);
    experts_[expert] = {};
  }
  for (std::size_t row = 0; row < settings.numbers("task").size(); ++row) {
    const auto at = [&](const char* name) { return settings.numbers(name).at(row); };
    means_.push_back({static_cast<Index>(at("task")) - 1,
                      static_cast<Label>(at("group")) - 1,
                      at("option"),
                      {at("cells"), at("mean"), at("cells") * at("sd") * at("sd")}});
  }
}

// Silence is evidence too: an expert who answers half its queries is seldom silent for long.
double Audit::p_value(Index expert) const {
  const Expert& own = experts_.at(expert);
  const bool is_silent = std::all_of(own.answers.begin(), own.answers.end(),
                                     [](const auto& answer) { return std::isnan(answer.second); });
  if (is_silent) return size_of(experts_) / kSilenceShare / std::exp2(size_of(own.answers));
  return std::max(1.0, bets_) / (1 - kSilenceShare) / own.most_wealth;
}

Audit::Reading Audit::read(Index expert, const Contrast& contrast) const {
  Reading reading;
  for (const auto& [task, answer] : experts_.at(expert).answers) {
    const Contrast::Term* term = contrast.find(task);
    if (term == nullptr || std::isnan(answer)) continue;
    reading.log_odds += term->log_odds(answer);
    reading.way.add(1, (term->value(answer) - term->own) / (term->rival - term->own));
  }
  return reading;
}

// The other group that suits a mover best, and how far it still seems toward some rival of that.
std::pair<double, Label> Audit::new_group(Index expert) const {
  std::pair<double, Label> best{HUGE_VAL, kNone};
  for (const Contrast& own : contrasts(expert)) {
    if (own.rival == kNone) continue;
    double farthest = 1 - read(expert, own).way.mean;
    for (const Contrast& theirs : contrasts_[own.rival])
      farthest = std::max(farthest, read(expert, theirs).way.mean);
    best = std::min(best, {farthest, own.rival});
  }
  return best;
}

// Gives the cell's entry in the batch, if it needs one.
Index Audit::ask(Batch& batch, Index expert, Index task, const Cells& cells) {
  if (!cells.open(expert, task) || (!repeats_ && experts_[expert].answers.count(task) > 0))
    return kNone;
  const auto [found, is_new] = entries_.try_emplace({expert, task}, size_of(batch));
  if (!repeats_ && !is_new) return found->second;
  batch.push_back({expert, task, 1});
  return size_of(batch) - 1;
}

// The deciding task for everyone, and then random tasks for some members of each group.
void Audit::survey(Batch& batch, const Context& context) {
  const double size = kSurveyShare * context.budget;
  const double each = repeats_ ? 2 : 1;
  const auto deciding = static_cast<Index>(settings_.number("deciding")) - 1;
  for (Index pass = 0;
       each == 2 && pass < std::floor(kDecidingShare * size / 2 / size_of(experts_)) * 2; ++pass) {
    for (const auto& [expert, unused] : experts_) ask(batch, expert, deciding, context.cells);
  }
  const double cells = (size - size_of(batch)) / problem_.tasks / size_of(members_) / each;
  const auto panel = static_cast<Index>(std::max(kSmallestPanel, cells));
  for (auto& members : members_) context.random.shuffle(members.begin(), members.end());
  Index turn = 0;
  for (const Index task : context.random.permutation(problem_.tasks)) {
    for (const std::vector<Index>& members : members_) {
      for (Index draw = 0; draw < each * panel && !members.empty(); ++draw) {
        if (size_of(batch) >= size) return;
        ask(batch, members[(turn + draw % panel) % size_of(members)], task, context.cells);
      }
    }
    turn += panel;
  }
}

void Audit::fix_contrasts() {
  std::map<std::pair<Index, Label>, Tally> surveyed;
  for (const auto& [expert, own] : experts_) {
    for (const auto& [task, answer] : own.answers) {
      if (!std::isnan(answer)) surveyed[{task, problem_.labels[expert]}].add(1, answer);
    }
  }
  // The fit's own means stay as they were, so that a whole group can be seen to have moved.
  for (const GroupMean& known : means_) surveyed.erase({known.task, known.label});
  for (const auto& [key, answers] : surveyed)
    means_.push_back({key.first, key.second, NAN, answers});
  std::vector<TaskScale> scales;
  for (Index task = 0; task < problem_.tasks; ++task) {
    const auto at = [&](const char* name) { return settings_.by_task(name, problem_.tasks)[task]; };
    scales.push_back({at("low"), at("high"), at("sigma")});
  }
  const double fewest = is_exact_ ? 1 : repeats_ ? kFewestTasks : kMostContrastTasks;
  contrasts_ =
      contrasts_of(means_, scales, size_of(members_), static_cast<Index>(fewest), !repeats_);
  for (auto& [expert, own] : experts_) {
    own.wealth.resize(contrasts(expert).size());
    bets_ += size_of(own.wealth);
  }
}

void Audit::place_movers(Batch& batch, double size, const Context& context) {
  for (const auto& [expert, own] : experts_) {
    const Label label = has_moved(expert) && own.most_wealth > 1 ? new_group(expert).second : kNone;
    if (label == kNone) continue;
    for (const Contrast& contrast : contrasts_[label]) {
      const double wanted = std::max(kFewestPlacingAnswers, kPlacingOdds / contrast.drift);
      for (double had = read(expert, contrast).way.count; had < wanted && size_of(batch) < size;
           ++had)
        ask(batch, expert, contrast.terms[context.random.below(contrast.terms.size())].task,
            context.cells);
    }
  }
}

void Audit::follow_up(Batch& batch, double size, const Context& context) {
  std::priority_queue<std::tuple<double, Index, Index>> turns;
  for (const auto& [expert, own] : experts_) {
    context.poll();
    for (Index place = 0; !has_moved(expert) && place < size_of(own.wealth); ++place) {
      const double tie = kTieOdds * context.random.uniform();
      turns.emplace(read(expert, contrasts(expert)[place]).log_odds + tie, expert, place);
    }
  }
  const double cleared = std::log(problem_.delta / bets_) - kClearingOdds;
  while (!turns.empty() && size_of(batch) < size && size_of(draws_) < kMostDrawsAQuery * size) {
    const auto [log_odds, expert, place] = turns.top();
    if (log_odds < cleared) return;
    turns.pop();
    const Contrast& contrast = contrasts(expert)[place];
    const Index task = contrast.terms[context.random.below(contrast.terms.size())].task;
    draws_.push_back({expert, place, task, ask(batch, expert, task, context.cells)});
    turns.emplace(std::min(log_odds, -kMostSuspicion * cleared) - contrast.drift, expert, place);
  }
}

// A draw with no answer leaves the wealth as it is.
void Audit::bet(const Draw& draw, const Answers& answers) {
  Expert& own = experts_[draw.expert];
  double answer = NAN;
  if (draw.entry != kNone) {
    if (answers[draw.entry].count > 0) answer = answers[draw.entry].mean;
  } else if (!repeats_ && own.answers.count(draw.task) > 0) {
    answer = own.answers.find(draw.task)->second;
  }
  if (std::isnan(answer)) return;
  const Contrast& contrast = contrasts(draw.expert)[draw.contrast];
  const Contrast::Term& term = *contrast.find(draw.task);
  own.wealth[draw.contrast].stake(1 + (term.value(answer) - term.edge) / contrast.bound);
  own.most_wealth = std::max(own.most_wealth, own.wealth[draw.contrast].total());
}

Step Audit::propose(Batch& batch, const Context& context) {
  entries_.clear();
  if (contrasts_.empty() && rounds_++ == 0 && (is_exact_ || means_.empty())) survey(batch, context);
  if (!batch.empty()) return step_;
  if (contrasts_.empty()) {
    fix_contrasts();
    step_ = kClassifyStep;
  }

  const bool searches = settings_.number("gap") > 0;
  const double spare = (1 - kSurveyShare) * context.budget - kBetQueries * size_of(experts_);
  const double kept = searches ? std::clamp(spare, 0.0, kSearchShare * context.budget) : 0;
  while (step_ == kClassifyStep && batch.empty() && ++rounds_ <= kBettingRounds) {
    const double size =
        std::floor((context.budget_left - kept) / (rounds_ < kBettingRounds ? kRoundParts : 1));
    place_movers(batch, size, context);
    follow_up(batch, size, context);
    if (batch.empty()) absorb(batch, {});
  }
  if (!batch.empty() || !searches) return step_;

  if (std::exchange(step_, kTaskStep) != kTaskStep) {
    std::vector<Label> labels = problem_.labels;
    for (const auto& [expert, unused] : experts_) {
      if (has_moved(expert)) labels[expert] = kUndecided;
    }
    search_.begin(labels, context.budget_left, settings_.number("gap"), 1, context);
  }
  if (findings_.empty()) search_.propose(batch, context);
  return step_;
}

void Audit::absorb(const Batch& batch, const Answers& answers) {
  if (step_ == kTaskStep) return search_.absorb(answers, *problem_.noise, findings_);
  for (const Draw& draw : std::exchange(draws_, {})) bet(draw, answers);
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, count] = batch[entry];
    if (count == 0) continue;
    experts_[expert].answers.emplace(task, answers[entry].count > 0 ? answers[entry].mean : NAN);
    if (answers[entry].count == 0) continue;
    log_.add_row({{"expert", expert}, {"task", task}},
                 {{"value", answers[entry].mean}, {"surveyed", step_ == kSearchStep ? 1 : 0}});
  }
}

Outcome Audit::outcome() const {
  Outcome outcome{problem_.labels, {"complete", "budget_spent"}, kNone, {}, {}, {}, findings_};
  outcome.tables["answers"] = log_;
  Frame& moved = outcome.tables["moved"] = {{}, {{"expert", {}}, {"to", {}}}};
  double least = 1;
  for (const auto& [expert, own] : experts_) {
    least = std::min(least, p_value(expert));
    if (!has_moved(expert)) continue;
    const auto [farthest, label] = new_group(expert);
    moved.add_row({{"expert", expert}, {"to", farthest < kFarthestMember ? label : kNone}});
  }
  Frame& listed = outcome.tables["contrasts"];
  for (Label label = 0; label < size_of(contrasts_); ++label) {
    for (const Contrast& contrast : contrasts_[label]) {
      listed.add_row({{"label", label}, {"rival", contrast.rival}},
                     {{"tasks", size_of(contrast.terms)}});
    }
  }
  outcome.tables["p"].numbers = {{"experts", {least}},
                                 {"third_group", {findings_.empty() ? 1 : FurtherGroup::kLevel}}};
  return outcome;
}

}  // namespace

std::unique_ptr<Method> make_audit(const Problem& problem, const Settings& settings) {
  return std::make_unique<Audit>(problem, settings);
}

}  // namespace banditclust
