#include "core/methods/nearest/standings.h"

namespace banditclust {
namespace {

// What is usual is read off about so many experts.
constexpr Index kUsualSample = 256;
// An exemplar is nearer to its centre than others are, so it has only this weight among them.
constexpr double kExemplarWeight = 0.05;
// Any other expert has half of its full weight once it has so many terms.
constexpr double kHalfWeightTerms = 4;
// The others' terms are worth at least so many of an expert's own.
constexpr double kUsualTerms = 4;
// The experts' mean terms are taken to spread by at least this share of their mean, and to vary by
// at least one in so many parts of their noise.
constexpr double kLeastSpread = 0.15;
constexpr double kNoiseParts = 5;

// An expert is tried for a diversion only while its excess seems to lie between these multiples of
// the tolerance. With less, noise alone could lead it so far. With more, it is plainly unlike all.
constexpr double kLeastDivertedExcess = 0.5;
constexpr double kMostDivertedExcess = 1.5;

bool are_proved(const std::vector<Trial>& trials) {
  return std::all_of(trials.begin(), trials.end(),
                     [](const Trial& trial) { return trial.progress.is_proved; });
}

double least_lead(const std::vector<Trial>& trials) {
  double least = HUGE_VAL;
  for (const Trial& trial : trials) least = std::min(least, trial.progress.lead);
  return least;
}

// The `trials` behind a label, with a diversion in place of the match. None unless it seems true.
std::vector<Trial> diversion_trials(std::vector<Trial> trials, Claims& claims, double level,
                                    const Context& context) {
  const auto [margin, tolerance, is_relative, skips] = claims.rules();
  if (!is_relative || margin > 0 || tolerance >= 0.5) return {};
  Trial& trial = *std::find_if(trials.begin(), trials.end(),
                               [](const Trial& one) { return one.claim.is_match(); });
  const double excess = trial.progress.score / tolerance;
  if (excess < kLeastDivertedExcess || excess > kMostDivertedExcess) return {};
  const Label own = trial.claim.own;
  trial.progress = {};
  for (Label other = 0; other < claims.groups(); ++other) {
    if (other == own) continue;
    const Claim claim{own, other, true};
    const Progress progress = claims.test(trial.expert, claim, level, context);
    if (progress.lead > trial.progress.lead)
      trial = {trial.expert, claim, progress, trial.is_pressed};
  }
  return trial.claim.is_diversion ? trials : std::vector<Trial>();
}

}  // namespace

void Usual::add(const Progress& progress, double weight) {
  const double own = (progress.sum - progress.flattery) / progress.terms;
  mean.add(weight, own);
  square.add(weight, progress.squares / progress.terms);
  lead.add(weight, progress.lead);
  noise.add(weight, (progress.squares / progress.terms - own * own) / progress.terms);
}

double Usual::worth() const {
  if (mean.count < 2) return kUsualTerms;
  const double between = std::max({mean.squares / mean.count - noise.mean, noise.mean / kNoiseParts,
                                   std::pow(kLeastSpread * mean.mean, 2), kPositive.low});
  return std::max(kUsualTerms, (square.mean - mean.mean * mean.mean) / between);
}

void Standings::begin(Index groups) {
  groups_ = groups;
  experts_.assign(experts_.size(), {});
  scores_.assign(experts_.size() * groups, {});
}

void Standings::reopen() {
  for (Expert& expert : experts_) {
    if (expert.is_settled())
      expert.verdict = expert.verdict == Verdict::labelled ? Verdict::withdrawn : Verdict::open;
  }
}

bool Standings::press(bool is_pressed) {
  for (Expert& expert : experts_) expert.is_pressed = is_pressed && !expert.is_settled();
  return settled_share() < 1;
}

// Any verdict may be tried, so it tries the one that the estimates point to.
std::vector<Trial> Standings::judge(Index expert, Claims& claims, double level,
                                    const Context& context) {
  Expert& standing = experts_[expert];
  const auto tried = [&](Label label) {
    std::vector<Trial> trials;
    for (const Claim claim : claims.behind(label))
      trials.push_back(
          {expert, claim, claims.test(expert, claim, level, context), standing.is_pressed});
    return trials;
  };
  Label guess = std::max(0, standing.guess);
  std::vector<Trial> trials = tried(guess);
  if (standing.verdict == Verdict::withdrawn && are_proved(trials))
    standing.verdict = Verdict::labelled;
  for (Index turn = 0; turn < groups_ && !standing.is_settled(); ++turn) {
    Label nearer = guess;
    double least = 0.5;
    for (const auto& [unused, claim, progress, is_pressed] : trials) {
      if (claim.is_of_excess() || !progress.has_score() || progress.score >= least) continue;
      least = progress.score;
      nearer = claim.other;
    }
    if (nearer == guess) break;
    trials = tried(guess = nearer);
  }
  double match_lead = 0;
  scores_[static_cast<std::size_t>(expert) * groups_ + guess] = {};
  for (const auto& [unused, claim, progress, is_pressed] : trials) {
    scores_[static_cast<std::size_t>(expert) * groups_ + claim.other] = {progress.score,
                                                                         progress.error};
    if (progress.has_score()) standing.guess = guess;
    if (claim.is_match()) match_lead = progress.lead;
  }
  if (standing.is_settled()) return trials;
  standing.verdict = Verdict::open;
  // A label waits while a diversion seems true, although the match may be true as well.
  std::vector<Trial> diverted = diversion_trials(trials, claims, level, context);
  if (diverted.empty() && are_proved(trials)) {
    standing = {Verdict::labelled, guess};
  } else if (match_lead < 0) {
    std::vector<Trial> unlike = tried(kNone);
    if (are_proved(unlike)) standing.verdict = Verdict::unlike;
    // Blanks count against both verdicts, so both may seem false.
    if (least_lead(unlike) > match_lead) trials = std::move(unlike);
  }
  if (standing.is_settled() || diverted.empty()) return trials;
  for (const Trial& trial : diverted) {
    if (trial.claim.is_diversion && are_proved(diverted))
      standing = {Verdict::mixed, guess, false, trial.claim.other};
  }
  return are_proved(trials) || least_lead(diverted) > least_lead(trials) ? diverted : trials;
}

OpenTrials Standings::judge(Claims& claims, const std::function<double(Index)>& level,
                            const Context& context) {
  OpenTrials open;
  const Index stride = size_of(experts_) / kUsualSample + 1;
  for (Index expert = 0; expert < size_of(experts_); ++expert) {
    const bool shows_usual = expert % stride == 0 || claims.is_exemplar(expert);
    if (experts_[expert].is_settled() && !shows_usual) continue;
    context.poll();
    for (const Trial& trial : judge(expert, claims, level(expert), context)) {
      const Progress& progress = trial.progress;
      Usual& usual = open.usual[trial.claim];
      if (shows_usual && progress.has_score())
        usual.add(progress, claims.is_exemplar(expert)
                                ? kExemplarWeight
                                : progress.terms / (progress.terms + kHalfWeightTerms));
      if (!experts_[expert].is_settled() && !progress.is_proved && !context.is_away(expert))
        open.trials.push_back(trial);
    }
  }
  return open;
}

double Standings::settled_share() const {
  const auto settled =
      std::count_if(experts_.begin(), experts_.end(), std::mem_fn(&Expert::is_settled));
  return static_cast<double>(settled) / size_of(experts_);
}

std::vector<Label> Standings::guesses() const {
  std::vector<Label> found(experts_.size());
  std::transform(experts_.begin(), experts_.end(), found.begin(), std::mem_fn(&Expert::guess));
  return found;
}

void Standings::report(Outcome& outcome, const std::vector<Index>& misfits) const {
  Frame& scores = outcome.tables["scores"] = {{{"score", {}}, {"error", {}}},
                                              {{"expert", {}}, {"low", {}}, {"high", {}}}};
  Frame& mixed = outcome.tables["mixed"] = {{}, {{"expert", {}}, {"toward", {}}}};
  auto& between = outcome.tables["between"].places["expert"];
  auto& wanting = outcome.tables["wanting"].places["expert"];
  for (Index expert = 0; expert < size_of(experts_); ++expert) {
    auto [verdict, guess, is_pressed, toward] = experts_[expert];
    if (std::binary_search(misfits.begin(), misfits.end(), expert)) verdict = Verdict::unlike;
    outcome.labels.push_back(verdict == Verdict::labelled ? guess : kUndecided);
    outcome.tables["experts"].places["guess"].push_back(guess);
    if (verdict == Verdict::between) between.push_back(expert);
    if (verdict == Verdict::wanting) wanting.push_back(expert);
    if (verdict == Verdict::mixed) mixed.add_row({{"expert", expert}, {"toward", toward}});
    if (verdict == Verdict::unlike) outcome.add_misfits({expert});
    for (Label other = 0; other < groups_; ++other) {
      const auto [score, error] = scores_[static_cast<std::size_t>(expert) * groups_ + other];
      if (!std::isfinite(error)) continue;
      scores.add_row({{"expert", expert}, {"low", other}, {"high", guess}},
                     {{"score", score}, {"error", error}});
    }
  }
}

void Standings::persist(const Archive& archive, Index groups) {
  if (archive.reading()) begin(groups);
  const auto experts = archive.by_expert(experts_);
  archive.field("verdict", experts, &Expert::verdict, {0, static_cast<int>(Verdict::mixed)});
  if (!archive.lacks("toward"))
    archive.field("toward", experts, &Expert::toward, none_or_below(groups));
  archive.field("pressed", experts, &Expert::is_pressed);
  archive.field("guess", experts, &Expert::guess, none_or_below(groups));
  archive.field("score", archive.by_expert(scores_, groups), &Score::value);
  archive.field("error", archive.by_expert(scores_, groups), &Score::error, {0});
}

}  // namespace banditclust
