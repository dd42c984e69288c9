#include "core/methods/sequential/sorter.h"

#include <algorithm>
#include <numeric>

namespace banditclust {

void Sorter::widen(const GroupTable& table) {
  std::vector<Tally> wider(sample_.size() * table.width());
  for (Index index = 0; index < sampled() && width_ > 0; ++index) {
    std::copy_n(draws_of(index), std::min(width_, table.width()),
                wider.begin() + static_cast<std::ptrdiff_t>(index) * table.width());
  }
  draws_ = std::move(wider);
  width_ = table.width();
}

void Sorter::sort_again(const GroupTable& table) {
  widen(table);
  while (sets_.count() < table.groups()) sets_.add_set();
  for (Label group = 0; group < table.groups(); ++group) sets_.move(table.row(group).anchor, group);
  unsorted_.resize(sample_.size());
  std::iota(unsorted_.begin(), unsorted_.end(), 0);
}

void Sorter::enlarge(Index size, Stream& random) {
  if (sample_.empty()) order_.begin(experts_, random);
  while (sampled() < std::min(size, experts_)) {
    unsorted_.push_back(sampled());
    sample_.push_back(order_.next(experts_));
  }
  draws_.resize(sample_.size() * width_);
}

void Sorter::propose(Batch& batch, const GroupTable& table, const Cells& cells,
                     const Tuning& tuning) {
  asked_.clear();
  if (unsorted_.empty() || table.groups() < 2) return;
  if (width_ != table.width()) throw BadState("sorter.width");
  Drifts drifts(table, [&table](Label own, Label rival, Index place) {
    return table.gap(own, rival, place, 1);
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
    if (cells.dropped(expert) || (before != kUndecided && table.row(before).anchor == expert))
      continue;
    fits.assign(table.groups(), 0);
    for (Index place = 0; place < width_; ++place)
      likelihoods.add(place, draws_of(index)[place], fits.data());
    const auto own = static_cast<Label>(std::max_element(fits.begin(), fits.end()) - fits.begin());
    for (Label rival = 0; rival < table.groups(); ++rival)
      needed[rival] = wanted_odds - (fits[own] - fits[rival]);
    // An expert of a group not yet found may lie between two, so its draws on a task are capped.
    for (Index place = 0; place < width_; ++place) {
      const bool spent = draws_of(index)[place].count >= 0.5 * wanted_odds * table.pilot(place);
      open[place] = static_cast<char>(!spent && cells.open(expert, table.column(place).task));
    }
    for (Label rival = 0; rival < table.groups(); ++rival) {
      chances[rival] = needed[rival] > 0 ? std::exp(needed[rival] - wanted_odds) : 0;
    }
    const auto [place, rival] = drifts.best_for(own, chances, open);
    if (place == kNone) {
      sets_.move(expert, own);
      continue;
    }
    const double evidence =
        std::min(needed[rival], tuning.first_evidence + fits[own] - fits[rival]);
    const double least = 0.3 * draws_of(index)[place].count;
    const double draws = std::max(
        least, std::min(table.pilot(place), draws_for(evidence, drifts.at(own, rival, place))));
    batch.push_back({expert, table.column(place).task, whole_draws(draws + 0.5)});
    asked_.push_back({index, place});
    unsorted_[kept++] = index;
  }
  unsorted_.resize(kept);
}

void Sorter::absorb(const Answers& answers) {
  for (std::size_t entry = 0; entry < asked_.size(); ++entry) {
    draws_of(asked_[entry].index)[asked_[entry].place].add(answers[entry]);
  }
  asked_.clear();
}

void Sorter::persist(const Archive& archive, const GroupTable& table) {
  sets_.persist(archive.scope("sets"), experts_, std::max(1, table.groups()));
  order_.persist(archive.scope("order"));
  archive.list("sample", sample_, below(experts_));
  archive.list("unsorted", unsorted_, below(sampled()));
  archive.value("width", width_, below(table.width() + 1));
  draws_.resize(sample_.size() * width_);
  archive.tallies(draws_);
  archive.length("asked.seat", asked_);
  archive.field("asked.seat", asked_, &Asked::index, below(sampled()));
  archive.field("asked.place", asked_, &Asked::place, below(width_));
}

}  // namespace banditclust
