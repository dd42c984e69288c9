// What a query of each task costs. The unit is the cheapest, so no batch has more queries than its
// cost, and without prices the two are the same.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "core/batch.h"
#include "core/random/stream.h"

namespace banditclust {

class Prices {
 public:
  // Tasks of about the same price, from the cheapest up. The last band goes from the dearest down,
  // since those are the tasks that a thrifty search would otherwise come to last.
  struct Band {
    std::vector<Index> tasks;
    double price = 1;  // their mean
  };

  Prices() = default;
  // `each` is by task, or empty if all cost the same. `random` orders tasks of equal price.
  Prices(std::vector<double> each, Stream random);

  bool vary() const { return list_ != nullptr; }
  double operator[](Index task) const { return vary() ? list_->each[task] : 1; }
  double of(const Batch& batch) const;

  bool fit_in(const Batch& batch, double total) const;
  // Does one query of it?
  bool any_fits_in(const Batch& batch, double total) const;
  // Cuts a batch to at most `total` by capping its largest requests, so that none goes without
  // while another has more than one.
  void cut_to(Batch& batch, double total) const;

  // These need prices that vary, and go from the cheapest up.
  const std::vector<Index>& ascending() const { return list_->ascending; }
  const std::vector<Band>& bands() const { return list_->bands; }
  std::vector<Band> bands_of(std::vector<Index> tasks) const;

  // In the rest, a choice heeds the prices to the power `thrift`, from 0 (not at all) to 1.
  double weight(Index task, double thrift = 1) const {
    return !vary() || thrift == 1 ? (*this)[task] : std::pow(list_->each[task], thrift);
  }
  // A gap, in units of the noise, as the gap that gives as much evidence for the least price.
  double worth(double gap, Index task, double thrift = 1) const {
    return vary() && gap > 0 ? gap / std::sqrt(weight(task, thrift)) : gap;
  }
  // The tasks from the best worth of their `gaps` down. Ties are in a random order in which a
  // task's chance to come next goes with the inverse square of its weight.
  std::vector<Index> best_first(std::vector<double> gaps, Stream& random, double thrift = 1) const;
  // The mean price of the first among such ties.
  double usual(double thrift = 1) const;

 private:
  struct List {
    std::vector<double> each;
    std::vector<Index> ascending;
    std::vector<Band> bands;
    double usual = 1;
  };

  double left_after(const Batch& batch, Count cap, double total) const;
  void sort(std::vector<Index>& tasks) const;

  std::shared_ptr<const List> list_;
};

}  // namespace banditclust
