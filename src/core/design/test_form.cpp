#include "core/design/test_form.h"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <utility>

#include "core/threads.h"

namespace banditclust {
namespace {

// No answer is taken to have less than this chance, so that no one answer decides.
constexpr double kLeastChance = 1e-3;
// Beyond the form's own length, so many of the tasks that are best alone stay in the running.
constexpr int kSpareTasks = 256;
// The imagined experts together count as so many real ones, who alone might mislead.
constexpr double kImaginedWorth = 30;
// Judging a task for an expert takes as long as so many visits of a cell, for each group.
constexpr double kVisitsAGain = 5;

}  // namespace

TestForm::TestForm(const Mixture& mixture, std::vector<double> prices)
    : mixture_(mixture), prices_(std::move(prices)), laws_(mixture.predictive_laws()) {
  for (Index column = 0; column < size_of(mixture.columns); ++column) {
    if (column == 0 || mixture.columns[column].task != mixture.columns[column - 1].task)
      chains_.push_back({column, column});
    ++chains_.back().end;
  }
}

void TestForm::update(Examinee& examinee) const {
  std::vector<double> logs;
  examinee.latents.clear();
  for (Label label = 0; label < mixture_.groups(); ++label) {
    explain(examinee.latents.emplace_back(), examinee.row, laws_[label], mixture_.factors,
            mixture_.freedom);
    logs.push_back(examinee.latents.back().log_density + std::log(mixture_.shares[label]));
  }
  examinee.chances.set(0, logs);
}

Label TestForm::label_of(const Row& row) const {
  Examinee examinee{row, {}, {1, mixture_.groups()}};
  update(examinee);
  return examinee.chances.likeliest(0);
}

// On a two-valued column, its mean is a chance.
Normal TestForm::expected(const Examinee& examinee, Index column, Label label) const {
  const Law& law = laws_[label][column];
  const Latent& latent = examinee.latents[label];
  const auto [mean, variance] = law.at(latent, mixture_.factors);
  if (law.precision > 0) return {mean, variance + 1 / law.precision / latent.scale};
  return {1 / (1 + std::exp(-mean * flattening(variance))), 0};
}

double TestForm::gain(const Examinee& examinee, Chain chain, std::vector<Normal>& answers) const {
  answers.clear();
  for (Index column = chain.first; column < chain.end; ++column) {
    for (Label label = 0; label < mixture_.groups(); ++label)
      answers.push_back(expected(examinee, column, label));
  }
  double sum = 0;
  for (Label one = 1; one < mixture_.groups(); ++one) {
    for (Label other = 0; other < one; ++other) {
      const double both = examinee.chances.of(0)[one] + examinee.chances.of(0)[other];
      if (both < -kCertainOdds) continue;
      double overlap = 0;
      double reach = 1;
      for (Index first = 0; first < size_of(answers); first += mixture_.groups()) {
        const auto [from, from_variance] = answers[first + one];
        const auto [to, to_variance] = answers[first + other];
        const double variance = from_variance + to_variance;
        overlap += variance > 0 ? 0 : reach * std::sqrt(from * to);
        reach *= variance > 0 ? std::sqrt(2 * std::sqrt(from_variance * to_variance) / variance) *
                                    std::exp(-std::pow(to - from, 2) / variance / 4)
                              : std::sqrt((1 - from) * (1 - to));
      }
      sum += std::exp(both / 2) * (1 - overlap - reach);
    }
  }
  const Index original = mixture_.columns[chain.first].copy_of;
  return original == kNone ? sum : kCopyWeight * sum;
}

double TestForm::error(const Examinee& examinee, std::vector<double> logs) const {
  for (Label label = 0; label < size_of(logs); ++label)
    logs[label] = mixture_.temper * (logs[label] + examinee.chances.of(0)[label]);
  const Label label = examinee.whole != nullptr ? examinee.label : place_of_most(logs);
  return -std::expm1(logs[label] - log_sum(logs.data(), size_of(logs)));
}

double TestForm::real_gain(const Examinee& examinee, Chain chain) const {
  std::vector<double> logs(mixture_.groups());
  for (Index column = chain.first; column < chain.end; ++column) {
    const Entry* cell = find_cell(*examinee.whole, column);
    for (Label label = 0; cell != nullptr && label < size_of(logs); ++label) {
      const auto [mean, variance] = expected(examinee, column, label);
      const double freedom = mixture_.freedom + examinee.latents[label].graded;
      const double off = std::abs(cell->value - mean);
      logs[label] +=
          variance > 0
              ? -(std::log(variance) + (freedom + 1) * std::log1p(off * off / variance / freedom)) /
                    2
              : std::log1p(-std::min(off, 1 - kLeastChance));
    }
  }
  return examinee.error - error(examinee, std::move(logs));
}

void TestForm::answer(Examinee& examinee, Chain chain, Stream& random) const {
  if (examinee.whole != nullptr) {
    for (Index column = chain.first; column < chain.end; ++column) {
      if (const Entry* cell = find_cell(*examinee.whole, column)) examinee.row.push_back(*cell);
    }
    return update(examinee);
  }
  Label label = 0;
  for (double left = random.uniform(); label + 1 < mixture_.groups(); ++label) {
    if ((left -= examinee.chances.chance(0, label)) < 0) break;
  }
  for (Index column = chain.first; column < chain.end; ++column) {
    const auto [mean, variance] = expected(examinee, column, label);
    const double value =
        variance > 0 ? boost::random::normal_distribution<double>(mean, std::sqrt(variance))(random)
                     : static_cast<double>(random.uniform() < mean);
    const bool is_copy = mixture_.columns[column].copy_of != kNone;
    examinee.row.push_back({column, static_cast<float>(is_copy ? kCopyWeight : 1), value});
    if (value == 1) break;
  }
  update(examinee);
}

std::vector<TestForm::Item> TestForm::extend(const Row& row, const std::vector<Index>& asked,
                                             Index size, Index imagined, const Rows& whole,
                                             const Poll& poll) const {
  std::vector<Examinee> examinees{{row, {}, {1, mixture_.groups()}}};
  update(examinees[0]);
  std::vector<std::pair<double, Chain>> open;
  const auto task_of = [this](Chain chain) { return mixture_.columns[chain.first].task; };
  for (const Chain chain : chains_) {
    if (!std::binary_search(asked.begin(), asked.end(), task_of(chain)))
      open.emplace_back(0, chain);
  }

  const auto rank = [&](double each) {
    for (Examinee& one : examinees) one.error = error(one, std::vector<double>(mixture_.groups()));
    const auto judge = [&](Index first, Index end, const Poll& own) {
      std::vector<Normal> answers;
      for (Index place = first; place < end; ++place) {
        own();
        const Chain chain = open[place].second;
        double worth = 0;
        for (const Examinee& one : examinees)
          worth += one.whole != nullptr ? real_gain(one, chain) : each * gain(one, chain, answers);
        open[place].first = worth / prices_[task_of(chain)];
      }
    };
    share_range(size_of(open),
                kVisitsAGain * mixture_.groups() * size_of(open) * size_of(examinees), judge, poll);
    std::stable_sort(open.begin(), open.end(),
                     [](const auto& one, const auto& other) { return one.first > other.first; });
  };
  rank(1);
  open.resize(std::min(size_of(open), size + kSpareTasks));
  examinees.resize(imagined, Examinee(examinees[0]));
  for (const Row& real : whole)
    examinees.push_back({row, examinees[0].latents, examinees[0].chances, &real, label_of(real)});

  Stream random(0, Role::method);
  const double each = kImaginedWorth / imagined;
  std::vector<Item> items;
  while (size_of(items) < size && !open.empty()) {
    if (!items.empty() || !whole.empty()) rank(each);
    const Chain best = open.front().second;
    open.erase(open.begin());
    Item& item = items.emplace_back(Item{task_of(best), 0});
    for (Examinee& one : examinees) {
      answer(one, best, random);
      item.error += (one.whole != nullptr ? 1 : each) *
                    error(one, std::vector<double>(mixture_.groups())) /
                    (kImaginedWorth + size_of(whole));
    }
    const auto is_sure = [](const Examinee& one) { return one.chances.log_odds(0) > kCertainOdds; };
    erase_where(examinees, is_sure);
  }
  return items;
}

std::vector<double> TestForm::mistakes(const std::vector<Item>& items, const Rows& whole,
                                       const Poll& poll) const {
  std::vector<Chain> chains;
  for (const Item& item : items) {
    const auto is_its = [&](Chain chain) {
      return mixture_.columns[chain.first].task == item.task;
    };
    chains.push_back(*std::find_if(chains_.begin(), chains_.end(), is_its));
  }
  Stream unused(0, Role::method);
  std::vector<double> counts(items.size());
  for (const Row& real : whole) {
    poll();
    Examinee one{{}, {}, {1, mixture_.groups()}, &real, label_of(real)};
    for (std::size_t place = 0; place < items.size(); ++place) {
      if (one.chances.log_odds(0) <= kCertainOdds) answer(one, chains[place], unused);
      counts[place] += one.chances.likeliest(0) != one.label ? 1 : 0;
    }
  }
  return counts;
}

}  // namespace banditclust
