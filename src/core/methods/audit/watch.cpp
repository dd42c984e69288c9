#include "core/methods/audit/watch.h"

#include <algorithm>
#include <cmath>

namespace banditclust {
namespace {

// This share of the level goes to naming experts who never answer. The proof rests on it.
constexpr double kSilenceShare = 0.1;
// The first so many trials take 29% of what trials have. Stored audits go on with it, so it must
// stay.
constexpr double kEarlyTrials = 4;

// This share of the purse starts all the contrasts in the first audit, whose draws then count at
// once. Trials have the rest.
constexpr double kStartingShare = 0.3;

// A bet goes on trial at this suspicion. Less would waste the purse, and more the answers before.
constexpr double kTrialOdds = 2;
// An expert is reported as suspect, and keeps the audit from passing, at this suspicion.
constexpr double kSuspectOdds = 3.5;
// A trial is opened anew once its wealth is below this part of the next share.
constexpr double kSpentWealth = 0.25;
// An audit takes over at most this suspicion, so that a run of bad luck is soon outlived.
constexpr double kMostCarriedOdds = 10;

// What is left of a purse of 1 after so many trials.
double purse_after(double trials) {
  return (1 - kStartingShare) / std::sqrt(1 + trials / kEarlyTrials);
}

void suspect(Watch::Bet& bet, double log_odds, double gross_odds) {
  bet.suspicion += log_odds;
  bet.gross += gross_odds;
}

}  // namespace

Watch::Watch(const Problem& problem, const Settings& settings)
    : settings_(settings),
      level_(problem.delta),
      number_(settings.number("number")),
      trials_(settings.number("trials")) {
  for (Label label = 0; label < problem.most_groups; ++label)
    references_.emplace_back(problem, settings, label);
  for (Index expert = 0; expert < problem.experts; ++expert) {
    const Label label = problem.labels.at(expert);
    if (label >= problem.most_groups) throw BadState("labels");
    if (label != kUndecided) experts_[expert].label = label;
  }
}

void Watch::begin(Contrasts contrasts, const Context& context) {
  contrasts_ = std::move(contrasts);
  for (References& references : references_) references.begin(context);
  for (auto& [expert, own] : experts_) {
    // A reference can only be compared with what it has said before.
    const References& references = references_[own.label];
    const bool has_excess =
        references.has(expert) ? !references.kept_tasks().empty() : !references.empty();
    own.bets.resize(contrasts_[own.label].size() + (has_excess ? 1 : 0));
  }
  double lists = 0;
  for (const auto& [expert, own] : experts_) lists += size_of(contrasts_[own.label]);
  for (auto& [expert, own] : experts_) {
    for (Index bet = 0; number_ == 1 && bet < size_of(contrasts_[own.label]); ++bet)
      own.bets[bet].wealth.invest(kStartingShare / lists);
  }
  for (Index row = 0; row < settings_.rows("bets.expert"); ++row) {
    const auto found = experts_.find(settings_.place("bets.expert", row, context.cells.experts()));
    const Index place = settings_.place("bets.bet", row, INT32_MAX);
    if (found == experts_.end() || place >= size_of(found->second.bets)) continue;
    Wealth::Parts parts{};
    for (Index part = 0; part < size_of(parts); ++part)
      parts[part] = settings_.at("wealth.part", row * size_of(parts) + part);
    const double earlier = std::min(kMostCarriedOdds, settings_.at("bets.suspicion", row));
    // The expert may have moved before the last audit, or since.
    found->second.bets[place] = {std::log1p(std::exp(earlier)), 0, Wealth(parts)};
  }
}

const Contrast* Watch::contrast(Index expert, Index bet) const {
  const std::vector<Contrast>& own = contrasts_[experts_.at(expert).label];
  return bet < size_of(own) ? &own[bet] : nullptr;
}

// Silence is evidence too: an expert who answers half its queries is seldom silent for long.
double Watch::p_value(Index expert) const {
  const Expert& own = experts_.at(expert);
  const double silence =
      own.failures < size_of(own.answers)
          ? HUGE_VAL
          : size_of(experts_) * number_ * (number_ + 1) / std::exp2(own.failures);
  return std::min(silence / kSilenceShare, 1 / (1 - kSilenceShare) / own.most_wealth);
}

void Watch::open_trials() {
  std::vector<Bet*> suspects;
  for (auto& [expert, own] : experts_) {
    for (Bet& bet : own.bets) {
      if (bet.suspicion >= kTrialOdds && !has_moved(expert)) suspects.push_back(&bet);
    }
  }
  std::stable_sort(suspects.begin(), suspects.end(), [](const Bet* one, const Bet* other) {
    return one->suspicion > other->suspicion;
  });
  for (Bet* bet : suspects) {
    const double share = purse_after(trials_) - purse_after(trials_ + 1);
    if (bet->wealth.total() >= kSpentWealth * share) continue;
    bet->wealth.invest(share);
    ++trials_;
  }
}

bool Watch::trusts(Label label) const {
  const auto is_suspect = [](const Bet& bet) { return bet.suspicion >= kSuspectOdds; };
  const std::vector<Index>& members = references_[label].members();
  return std::none_of(members.begin(), members.end(), [&](Index member) {
    const auto found = experts_.find(member);
    return found == experts_.end() || has_moved(member) ||
           std::any_of(found->second.bets.begin(), found->second.bets.end(), is_suspect);
  });
}

void Watch::keep(Index expert, Index task, double answer) {
  const Label label = experts_.at(expert).label;
  if (references_[label].has(expert) && trusts(label))
    references_[label].keep(expert, task, answer);
}

void Watch::note(Index expert, Index task, double answer, const Cells& cells) {
  Expert& own = experts_.at(expert);
  own.answers.emplace(task, answer);
  own.failures += std::isnan(answer) ? 1 : 0;
  if (!has_begun()) return;
  for (Index bet = 0; bet < size_of(contrasts_[own.label]) && !std::isnan(answer); ++bet) {
    const Contrast::Term* term = contrasts_[own.label][bet].find(task);
    if (term != nullptr) suspect(own.bets[bet], term->log_odds(answer), term->log_odds(answer));
  }
  const References& references = references_[own.label];
  const std::vector<Index>& kept = references.kept_tasks();
  if (!bets_on_excess(own) ||
      (references.has(expert) && !std::binary_search(kept.begin(), kept.end(), task)))
    return;
  if (std::isnan(answer)) {
    // An expert must not pass by staying silent where it differs.
    own.bets.back().gross += references.gross().of_miss;
  } else if (const auto comparison = references.compare(task, answer, cells)) {
    suspect(own.bets.back(), references.mild().log_odds(*comparison),
            references.gross().log_odds(*comparison));
  }
}

// A draw with no answer, or none from the references, is void, and has a term of 0.
void Watch::settle(Index expert, Index bet, Index task, double answer, bool on_trial,
                   const Cells& cells) {
  Expert& own = experts_.at(expert);
  double odds = 1;
  if (const Contrast* list = contrast(expert, bet)) {
    const Contrast::Term& term = *list->find(task);
    if (!std::isnan(answer)) odds += (term.value(answer) - term.edge) / list->bound;
  } else {
    const References& references = references_[own.label];
    const auto comparison =
        std::isnan(answer) ? std::nullopt : references.compare(task, answer, cells);
    odds = references.odds(expert, task, comparison);
    if (comparison) {
      own.excesses.add(1, comparison->excess);
      own.agreements += comparison->agreement;
    }
  }
  if (!on_trial) return;
  own.bets[bet].wealth.stake(odds);
  own.most_wealth = std::max(own.most_wealth, own.bets[bet].wealth.total());
}

void Watch::report(Outcome& outcome) const {
  report_contrasts(contrasts_, outcome);
  for (const References& references : references_) references.report(outcome.tables["kept"]);
  Frame& bets = outcome.tables["bets"];
  std::vector<double>& wealth = outcome.tables["wealth"].numbers["part"];
  Frame& listed = outcome.tables["watched"];
  for (const auto& [expert, own] : experts_) {
    double suspicion = -HUGE_VAL;
    bool is_tested = !own.bets.empty();
    for (Index place = 0; place < size_of(own.bets); ++place) {
      const Bet& bet = own.bets[place];
      suspicion = std::max(suspicion, bet.suspicion);
      is_tested = is_tested && bet.gross <= kTestedOdds;
      if (has_moved(expert)) continue;
      bets.add_row({{"expert", expert}, {"bet", place}}, {{"suspicion", bet.suspicion}});
      wealth.insert(wealth.end(), bet.wealth.parts().begin(), bet.wealth.parts().end());
    }
    listed.add_row({{"expert", expert}}, {{"p", std::min(1.0, p_value(expert))},
                                          {"suspicion", suspicion},
                                          {"is_suspect", suspicion >= kSuspectOdds},
                                          {"is_tested", is_tested},
                                          {"failed", own.failures},
                                          {"compared", own.excesses.count},
                                          {"excess", own.excesses.mean},
                                          {"squares", own.excesses.squares},
                                          {"agreements", own.agreements}});
  }
  outcome.tables["purse"].numbers["trials"] = {trials_};
}

}  // namespace banditclust
