#include "core/methods/sequential/sorter.h"

#include <algorithm>
#include <numeric>

namespace banditclust {

void Sorter::widen(const GroupTable& table) {
  std::vector<Tally> wider(sample_.size() * table.width());
  for (Index index = 0; index < size_of(sample_) && width_ > 0; ++index) {
    std::copy_n(draws_of(index), std::min(width_, table.width()),
                wider.begin() + static_cast<std::ptrdiff_t>(index) * table.width());
  }
  draws_ = std::move(wider);
  width_ = table.width();
}

void Sorter::sort_again(const GroupTable& table) {
  widen(table);
  while (sets_.count() < table.groups()) sets_.add_set();
  for (Label group = 0; group < table.groups(); ++group)
    sets_.move(table.limits().representative(group), group);
  unsorted_.resize(sample_.size());
  std::iota(unsorted_.begin(), unsorted_.end(), 0);
}

void Sorter::enlarge(Index size, Stream& random) {
  if (sample_.empty()) order_.begin(shuffled_ = experts_, random);
  const auto add = [this](Index expert) {
    unsorted_.push_back(size_of(sample_));
    sample_.push_back(expert);
  };
  while (sample_.size() < examples_.size()) add(examples_[sample_.size()].expert);
  while (sampled() < std::min(size, experts_))
    add(order_.done(shuffled_) ? sampled() : order_.next(shuffled_));
  draws_.resize(sample_.size() * width_);
}

void Sorter::propose(Batch& batch, const GroupTable& table, const Cells& cells,
                     const Tuning& tuning) {
  asked_.clear();
  if (unsorted_.empty() || table.groups() < 2) return;
  if (width_ != table.width()) widen(table);
  Drifts drifts(table, [&table](Label own, Label rival, Index column) {
    return table.gap(own, rival, column, 1);
  });
  // A larger sample is for finding a rarer group, which misplaced experts would hide.
  const double wanted_odds = tuning.sorting_odds + 0.5 * std::log(sampled());
  const Likelihoods likelihoods(table);
  std::vector<double> fits;
  std::vector<double> needed(table.groups());
  std::vector<double> chances(table.groups());
  std::vector<char> open(width_);
  std::size_t kept = 0;
  for (const Index index : unsorted_) {
    const Index expert = sample_[index];
    const Label before = sets_.set_of(expert);
    if (cells.dropped(expert) ||
        (before != kUndecided && table.limits().representative(before) == expert))
      continue;
    fits.assign(table.groups(), 0);
    for (Index column = 0; column < width_; ++column)
      likelihoods.add(column, draws_of(index)[column], fits.data());
    const auto own = static_cast<Label>(std::max_element(fits.begin(), fits.end()) - fits.begin());
    for (Label rival = 0; rival < table.groups(); ++rival)
      needed[rival] = wanted_odds - (fits[own] - fits[rival]);
    // An expert of a group not yet found may lie between two, so its draws on a task are capped.
    for (Index column = 0; column < width_; ++column) {
      const bool spent = draws_of(index)[column].count >= 0.5 * wanted_odds * table.pilot(column);
      open[column] = static_cast<char>(!spent && cells.open(expert, table.task(column)));
    }
    for (Label rival = 0; rival < table.groups(); ++rival) {
      chances[rival] = needed[rival] > 0 ? std::exp(needed[rival] - wanted_odds) : 0;
    }
    const auto [column, rival] = drifts.best_for(own, chances, open);
    if (column == kNone) {
      sets_.move(expert, own);
      continue;
    }
    const double evidence =
        std::min(needed[rival], tuning.first_evidence + fits[own] - fits[rival]);
    const double least = 0.3 * draws_of(index)[column].count;
    const double draws = std::max(
        least, std::min(table.pilot(column), draws_for(evidence, drifts.at(own, rival, column))));
    batch.push_back({expert, table.task(column), whole_draws(draws + 0.5)});
    asked_.push_back({index, column});
    unsorted_[kept++] = index;
  }
  unsorted_.resize(kept);
}

void Sorter::absorb(const Answers& answers) {
  for (std::size_t entry = 0; entry < asked_.size(); ++entry) {
    draws_of(asked_[entry].index)[asked_[entry].column].add(answers[entry]);
  }
  asked_.clear();
}

void Sorter::persist(const Archive& archive, const GroupTable& table) {
  sets_.persist(archive.scope("sets"), experts_, std::max(1, table.groups()));
  order_.persist(archive.scope("order"));
  archive.value("shuffled", shuffled_, below(experts_ + 1));
  archive.list("sample", sample_, below(experts_));
  archive.list("unsorted", unsorted_, below(size_of(sample_)));
  archive.value("width", width_, below(table.width() + 1));
  draws_.resize(sample_.size() * width_);
  archive.tallies(draws_);
  archive.length("asked.index", asked_);
  archive.field("asked.index", asked_, &Asked::index, below(size_of(sample_)));
  archive.field("asked.column", asked_, &Asked::column, below(width_));
}

}  // namespace banditclust
