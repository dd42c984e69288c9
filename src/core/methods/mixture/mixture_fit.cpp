#include "core/methods/mixture/mixture_fit.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/methods/table/k_means.h"

namespace banditclust {
namespace {

constexpr double kStartOdds = 3;  // log odds of a fresh start's labels
constexpr double kGuessOdds = 0.2;
constexpr Index kStartExperts = 1500;  // k-means needs no more, to give a start
constexpr int kPatience = 2;           // further classes tried after the last that paid

// What repeated cells have shown of the variance within a class.
struct Parts {
  double cells = 0;
  double lasting = 0;
  double whole = 0;

  // With `prior_cells` more, which have the share `prior`.
  double share(double prior, double prior_cells) const {
    const double seen = whole > 0 ? lasting / whole : prior;
    return std::clamp((cells * seen + prior_cells * prior) / (cells + prior_cells), 0.0, 1.0);
  }
};

std::vector<double> lasting_shares(const Standardised& scores, const Memberships& memberships) {
  const auto repeated = [](const Row& row) {
    return std::any_of(row.begin(), row.end(), [](const Entry& cell) { return cell.weight > 1; });
  };
  constexpr double kUsual = 0.2;
  std::vector<double> shares(scores.scales.size(), kUsual);
  if (std::none_of(scores.rows.begin(), scores.rows.end(), repeated)) return shares;

  Standardised even = scores;
  for (Row& row : even.rows) {
    for (Entry& entry : row) entry.weight = 1;
  }
  Mixture mixture(even, memberships);
  std::vector<std::vector<ClassFit>> classes(shares.size());
  std::vector<Parts> parts(shares.size());
  for (Index expert = 0; expert < size_of(scores.rows); ++expert) {
    const Label label = memberships.likeliest(expert);
    for (const auto& [task, draws, value] : scores.rows[expert]) {
      if (draws == 1) continue;
      if (classes[task].empty()) mixture.fit(task, classes[task]);
      const double noise = scores.scales[task].noise;
      const double lasting = std::pow(value - classes[task][label].mean, 2) - noise / draws;
      parts[task].cells += 1;
      parts[task].lasting += lasting;
      parts[task].whole += lasting + noise;
    }
  }
  Parts all;
  for (const Parts& part : parts)
    all = {all.cells + part.cells, all.lasting + part.lasting, all.whole + part.whole};
  // Repeats that never vary leave no doubt.
  const bool fixed = all.cells >= 20 && all.whole > 0 && all.lasting == all.whole;
  const double common = fixed ? 1 : all.share(kUsual, 4);
  for (std::size_t task = 0; task < shares.size(); ++task)
    shares[task] = parts[task].share(common, 100);
  return shares;
}

// Do two classes have a member, by more than a fit that is dying away would leave?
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

// Keeps the best of the fits with one number of classes.
class Contest {
 public:
  Contest(const Standardised& scores, const Poll& poll) : scores_(scores), poll_(poll) {}

  void enter(Memberships start) {
    Mixture mixture(scores_, std::move(start));
    mixture.converge(poll_);
    enter(std::move(mixture));
  }
  void enter(Mixture mixture) {
    const bool split = splits(mixture.memberships());
    if (best_ && (split == split_ ? mixture.score() <= best_->score() : split_)) return;
    best_ = std::move(mixture);
    split_ = split;
  }
  const Mixture& best() const { return best_.value(); }

 private:
  const Standardised& scores_;
  const Poll& poll_;
  std::optional<Mixture> best_;
  bool split_ = false;
};

// Fresh starts, from k-means on a sample of the experts.
class Starts {
 public:
  Starts(const Standardised& scores, Stream& random, const Poll& poll)
      : experts_(size_of(scores.rows)),
        tasks_(size_of(scores.scales)),
        random_(random),
        poll_(poll) {
    for (const Index expert : random.permutation(experts_)) {
      if (scores.rows[expert].empty()) continue;
      sample_.push_back(expert);
      rows_.push_back(scores.rows[expert]);
      // Standard scores would make much of a rare answer on an idle task.
      for (Entry& entry : rows_.back()) {
        const Scale& scale = scores.scales[entry.task];
        if (scale.two_valued) entry.value *= 2 * scale.spread / (scale.high - scale.low);
      }
      if (size_of(sample_) == kStartExperts) break;
    }
  }

  bool empty() const { return sample_.empty(); }
  std::vector<Label> clustered(Index classes) {
    return for_all(k_means(rows_, tasks_, classes, random_, poll_));
  }
  std::vector<Label> divided(const Memberships& fewer) {
    std::vector<Label> labels;
    labels.reserve(sample_.size());
    for (const Index expert : sample_) labels.push_back(fewer.likeliest(expert));
    return for_all(with_one_more(rows_, tasks_, labels, fewer.classes(), random_, poll_));
  }
  std::optional<std::vector<Label>> plainest() const {
    const auto labels = plainest_split(rows_, tasks_);
    return labels ? std::optional(for_all(*labels)) : std::nullopt;
  }

 private:
  std::vector<Label> for_all(const std::vector<Label>& labels) const {
    std::vector<Label> all(experts_, kUndecided);
    for (std::size_t place = 0; place < sample_.size(); ++place)
      all[sample_[place]] = labels[place];
    return all;
  }

  Index experts_;
  Index tasks_;
  Stream& random_;
  const Poll& poll_;
  std::vector<Index> sample_;
  Rows rows_;
};

}  // namespace

Weighed::Weighed(const Readings& readings, Index most_groups, const Memberships& memberships)
    : Standardised(readings.standardised(most_groups)),
      lasting(lasting_shares(*this, memberships)) {
  for (Row& row : rows) {
    for (Entry& entry : row)
      entry.weight = static_cast<float>(worth(entry.weight, lasting[entry.task]));
  }
}

Memberships fit_mixture(const Weighed& scores, const Memberships& running, Index fewest, Index most,
                        bool restart, Stream& random, const Poll& poll) {
  Mixture refined(scores, running);
  refined.converge(poll);
  if (!restart && splits(refined.memberships())) return refined.memberships();
  Starts starts(scores, random, poll);
  if (starts.empty()) return {running.experts(), fewest};

  std::optional<Mixture> best;
  std::optional<Memberships> fewer;
  for (Index classes = fewest; classes <= most; ++classes) {
    const Index leading = best ? best->memberships().classes() : classes;
    if (classes > std::max(leading + kPatience, running.classes())) break;
    Contest contest(scores, poll);
    const auto enter = [&](const std::vector<Label>& labels) {
      contest.enter(Memberships(labels, classes, kStartOdds + std::log(classes - 1)));
    };
    if (classes == running.classes()) contest.enter(refined);
    if (classes + 1 == running.classes())
      contest.enter(refined.memberships().without(most_redundant(refined)));
    enter(starts.clustered(classes));
    if (classes == 2) {
      if (const auto plain = starts.plainest()) enter(*plain);
    } else {
      if (!fewer) fewer = contest.best().memberships().without(most_redundant(contest.best()));
      enter(starts.divided(*fewer));
    }
    fewer = contest.best().memberships();
    if (!best || contest.best().merit() > best->merit()) best = contest.best();
  }
  if (best && splits(best->memberships())) return best->memberships();
  // Too few cells to support a split. The best guess is k-means', with next to no confidence.
  return {starts.clustered(fewest), fewest, kGuessOdds};
}

bool beats_one_group(const Weighed& scores, const Memberships& memberships, const Poll& poll) {
  Mixture one(scores, Memberships(memberships.experts(), 1));
  one.converge(poll);
  Mixture many(scores, memberships);
  many.converge(poll);
  return many.merit() > one.merit();
}

MixtureFit::MixtureFit(const Weighed& scores, const Memberships& memberships)
    : scales(scores.scales), lasting(scores.lasting) {
  Mixture mixture(scores, memberships);
  shares = mixture.shares();
  std::vector<ClassFit> classes;
  for (Index task = 0; task < size_of(scales); ++task) {
    tasks.push_back(mixture.fit(task, classes));
    classes_.insert(classes_.end(), classes.begin(), classes.end());
  }
}

double MixtureFit::divergence(Index task, Label one, Label other) const {
  const ClassFit& first = of(task, one);
  const ClassFit& second = of(task, other);
  const double gap = first.mean - second.mean;
  return gap * gap / (first.variance + second.variance);
}

}  // namespace banditclust
