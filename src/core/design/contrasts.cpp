#include "core/design/contrasts.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/model/thresholds.h"

namespace banditclust {
namespace {

// A few answers understate a spread, so one from n answers is multiplied by 1 + this / n.
constexpr double kSpreadDoubt = 3;
// A group's means are shrunk only if it has so many, and are taken to vary at least this much.
constexpr double kFewestMeans = 30;
constexpr double kLeastMeansVariance = 1e-3;
// Where the noise is unknown, the gap is at most so many spreads, since any task has its slips.
constexpr double kMostSpreads = 5;
// A contrast takes tasks that are this many times weaker than its best while it has too few, and
// that many otherwise.
constexpr double kWeakestNeeded = 3;
constexpr double kWeakestWanted = 1.3;
// A member's and a rival's expected log odds from one answer differ by at most this.
constexpr double kMostAnswerOdds = 6;
// A bound stands for a broken expert only if a group's mean is this share of the range from it.
constexpr double kBrokenGap = 0.4;
// With no bounds, a group needs so many answers to show which ones are astray.
constexpr double kFewestAnswers = 8;
// An answer is astray beyond so many spreads, and a ramp reaches that many beyond either mean.
constexpr double kAstraySpreads = 2;
constexpr double kRampSpreads = 2;
// A member is planned to have this share of its answers astray, and a rival that share, with this
// variance.
constexpr double kMemberAstray = 0.04;
constexpr double kRivalAstray = 0.36;
constexpr double kAstrayVariance = 0.05;

using Term = Contrast::Term;

// If a task's range has more than so many spreads, its answers are clipped.
constexpr double kBoundedSpreads = 12;
// A member's fixed answers may lie so many standard errors toward the rival.
constexpr double kMemberErrors = 3.5;
// A contrast whose edge would lie further along the way to the rival is of no use.
constexpr double kFarthestEdge = 0.9;
// A task counts as fully like a coin once this multiple of its variance reaches its mean.
constexpr double kSlipSkew = 4;

struct Measured {
  double mean = 0;
  double spread = 0;
  double error = 0;
};

TaskScale scale_of(const GroupMean& cell, const std::vector<TaskScale>& scales) {
  return std::isnan(cell.option) ? scales[cell.task] : TaskScale{0, 1};
}

// A few equal answers do not show that there is no spread, so half a fair coin's toss is added.
Measured measured(const Tally& answers, TaskScale scale) {
  const double width = scale.high - scale.low;
  const double seen = std::isfinite(width) && scale.sigma == 0
                          ? std::sqrt((answers.squares + width * width / 8) / (answers.count + 0.5))
                          : std::sqrt(answers.squares / answers.count) *
                                (1 + (scale.sigma > 0 ? 0 : kSpreadDoubt / answers.count));
  const double spread = std::max(seen, scale.sigma);
  return {answers.mean, spread, spread / std::sqrt(answers.count)};
}

// Of many means between bounds, the extreme ones owe most to luck. So each is shrunk toward its
// group's usual share of the way (empirical Bayes).
void shrink(std::vector<GroupMean>& means, const std::vector<TaskScale>& scales, Label label) {
  Tally shares;
  Tally noise;
  double luck = 0;
  for (const GroupMean& cell : means) {
    const auto [low, high, unused] = scale_of(cell, scales);
    const auto [count, mean, squares] = cell.answers;
    if (cell.label != label || std::isinf(high - low)) continue;
    shares.add(1, (mean - low) / (high - low));
    noise.add(count - 1, squares / (count - 1) / std::pow(high - low, 2));
    luck += 1 / count;
  }
  const double between =
      std::max(kLeastMeansVariance, (shares.squares - noise.mean * luck) / shares.count);
  for (GroupMean& cell : means) {
    const auto [low, high, unused] = scale_of(cell, scales);
    if (cell.label != label || std::isinf(high - low) || shares.count < kFewestMeans) continue;
    const double doubt = noise.mean / (noise.mean + between * cell.answers.count);
    cell.answers.mean += doubt * (low + shares.mean * (high - low) - cell.answers.mean);
    cell.answers.squares += doubt * cell.answers.count * noise.mean * std::pow(high - low, 2);
  }
}

// The tasks are chosen for their gaps, so each mean is taken to be nearer to the other.
Term toward(const GroupMean& cell, Measured own, Measured rival, TaskScale scale) {
  const double sign = rival.mean > own.mean ? 1 : -1;
  const double near = own.mean + sign * kLuckErrors * own.error;
  const double far = rival.mean - sign * rival.error;
  const double spread = std::max(own.spread, rival.spread);
  if (!(sign * (far - near) > own.error) || spread == 0) return {};

  const double reach =
      scale.high - scale.low < kBoundedSpreads * spread ? HUGE_VAL : kRampSpreads * spread;
  Term term{cell.task, Term::Kind::ramp, std::clamp(own.mean - sign * reach, scale.low, scale.high),
            std::clamp(rival.mean + sign * reach, scale.low, scale.high)};
  term.own = term.value(near);
  term.rival = term.value(far);
  const double slips = scale.sigma > 0 ? 0 : (term.rival - term.own) / kMostSpreads;
  term.variance = std::pow(std::max(slips, spread / std::abs(term.to - term.from)), 2);
  term.separation = std::abs(far - near) / spread;
  if (std::isnan(cell.option)) return term;
  term.kind = sign > 0 ? Term::Kind::inside : Term::Kind::outside;
  term.from = term.to = cell.option;
  return term;
}

// A coin puts at most a fifth of its answers outside this band, and a normal law a twentieth.
Term straying(Index task, Measured own) {
  const double reach = kAstraySpreads * own.spread + own.error;
  return {task,          Term::Kind::outside, own.mean - reach, own.mean + reach,
          kMemberAstray, kRivalAstray,        kAstrayVariance,  1};
}

Contrast best_of(std::vector<Term> terms, Label rival, Index fewest, bool fixed) {
  std::stable_sort(terms.begin(), terms.end(), [](const Term& one, const Term& other) {
    return one.separation > other.separation;
  });
  Contrast contrast{rival, {}};
  std::set<Index> tasks;
  double gaps = 0;
  double variance = 0;
  double slip = 0;  // about 1 for a coin, and small for answers that spread evenly
  for (const Term& term : terms) {
    const double least =
        terms[0].separation / (size_of(tasks) < fewest ? kWeakestNeeded : kWeakestWanted);
    if (term.separation < least || size_of(tasks) == kMostContrastTasks) break;
    if (!tasks.insert(term.task).second) continue;
    gaps += term.rival - term.own;
    variance += term.variance;
    slip = std::max(slip, std::min(1.0, kSlipSkew * term.variance / term.own));
    contrast.terms.push_back(term);
  }
  // Fixed answers keep their luck, so the edge must lie beyond what luck gives a member. On a short
  // list, that is a few slips.
  const double luck = kMemberErrors * std::max(std::sqrt(variance), slip);
  const double way = fixed ? std::max(0.5, luck / gaps) : 0.5;
  if (!(way < kFarthestEdge)) contrast.terms.clear();
  for (Term& term : contrast.terms) {
    const double gap = term.rival - term.own;
    term.edge = term.own + way * gap;
    term.variance = std::max(term.variance, gap * gap / kMostAnswerOdds);
    contrast.bound = std::max(contrast.bound, term.edge);
    contrast.drift += way * gap * gap / term.variance / size_of(tasks);
  }
  std::sort(contrast.terms.begin(), contrast.terms.end(),
            [](const Term& one, const Term& other) { return one.task < other.task; });
  return contrast;
}

}  // namespace

double Contrast::Term::value(double answer) const {
  if (kind == Kind::ramp) return std::clamp((answer - from) / (to - from), 0.0, 1.0);
  return (answer >= from && answer <= to) == (kind == Kind::inside) ? 1 : 0;
}

const Term* Contrast::find(Index task) const {
  const auto found = std::partition_point(terms.begin(), terms.end(),
                                          [task](const Term& term) { return term.task < task; });
  return found != terms.end() && found->task == task ? &*found : nullptr;
}

std::vector<std::vector<Contrast>> contrasts_of(std::vector<GroupMean> means,
                                                const std::vector<TaskScale>& scales, Index groups,
                                                Index fewest, bool fixed, const Prices& prices) {
  const auto is_lone = [](const GroupMean& cell) { return cell.answers.count < 2; };
  erase_where(means, is_lone);
  for (Label label = 0; label < groups; ++label) shrink(means, scales, label);
  std::map<std::pair<Index, double>, std::vector<const GroupMean*>> columns;
  for (const GroupMean& cell : means)
    columns[{cell.task, std::isnan(cell.option) ? 0 : cell.option}].push_back(&cell);

  std::vector<std::vector<Contrast>> all(groups);
  for (Label label = 0; label < groups; ++label) {
    // After the groups come the rivals whose answers are all low, all high, or astray.
    std::vector<std::vector<Term>> terms(groups + 3);
    const auto offer = [&](Index rival, Term term) {
      term.separation = prices.worth(term.separation, term.task);
      if (term.separation > 0) terms[rival].push_back(term);
    };
    for (const auto& [key, cells] : columns) {
      for (const GroupMean* cell : cells) {
        if (cell->label != label) continue;
        const TaskScale scale = scale_of(*cell, scales);
        const Measured own = measured(cell->answers, scale);
        for (const GroupMean* other : cells)
          offer(other->label, toward(*cell, own, measured(other->answers, scale), scale));
        const double least = kBrokenGap * (scale.high - scale.low) + kLuckErrors * own.error;
        if (own.mean - scale.low > least) offer(groups, toward(*cell, own, {scale.low}, scale));
        if (scale.high - own.mean > least && std::isnan(cell->option))
          offer(groups + 1, toward(*cell, own, {scale.high}, scale));
        if (std::isinf(least) && cell->answers.count >= kFewestAnswers)
          offer(groups + 2, straying(cell->task, own));
      }
    }
    for (Index rival = 0; rival < size_of(terms); ++rival) {
      Contrast contrast = best_of(terms[rival], rival < groups ? rival : kNone, fewest, fixed);
      if (!contrast.terms.empty()) all[label].push_back(std::move(contrast));
    }
  }
  return all;
}

}  // namespace banditclust
