#include "core/prices.h"

#include <algorithm>
#include <utility>

namespace banditclust {
namespace {

// A band's dearest task over its cheapest: in the first band, and at the most.
constexpr double kFirstSpan = 1.5;
constexpr double kMostSpan = 2.5;

double usual_of(const std::vector<double>& prices, double thrift) {
  Tally mean;
  for (const double price : prices) mean.add(std::pow(price, -2 * thrift), price);
  return mean.mean;
}

}  // namespace

Prices::Prices(std::vector<double> each, Stream random) {
  if (each.empty()) return;
  const auto list = std::make_shared<List>();
  list_ = list;
  list->each = std::move(each);
  list->ascending = random.permutation(size_of(list->each));
  sort(list->ascending);
  list->bands = bands_of(list->ascending);
  list->usual = usual_of(list->each, 1);
}

void Prices::sort(std::vector<Index>& tasks) const {
  std::stable_sort(tasks.begin(), tasks.end(),
                   [this](Index one, Index other) { return (*this)[one] < (*this)[other]; });
}

std::vector<Prices::Band> Prices::bands_of(std::vector<Index> tasks) const {
  sort(tasks);
  std::vector<Band> bands;
  double top = 0;
  for (const Index task : tasks) {
    const double price = (*this)[task];
    if (price > top) {
      top = price * std::min(kMostSpan, kFirstSpan + 0.5 * size_of(bands));
      // A sliver at the end gets no band of its own.
      if (!bands.empty() && (*this)[tasks.back()] < kFirstSpan * top) top = HUGE_VAL;
      bands.emplace_back();
    }
    Band& band = bands.back();
    band.tasks.push_back(task);
    band.price += (price - band.price) / size_of(band.tasks);
  }
  if (bands.size() > 1) std::reverse(bands.back().tasks.begin(), bands.back().tasks.end());
  return bands;
}

double Prices::of(const Batch& batch) const {
  double cost = 0;
  for (const auto& [expert, task, count] : batch)
    cost += static_cast<double>(count) * (*this)[task];
  return cost;
}

// If no request gets more than `cap`. Counting down keeps whole numbers exact up to 2^53.
double Prices::left_after(const Batch& batch, Count cap, double total) const {
  for (const auto& [expert, task, count] : batch) {
    total -= static_cast<double>(std::min(count, cap)) * (*this)[task];
    if (total < 0) break;
  }
  return total;
}

bool Prices::fit_in(const Batch& batch, double total) const {
  return left_after(batch, kMaxCount, total) >= 0;
}

bool Prices::any_fits_in(const Batch& batch, double total) const {
  return std::any_of(batch.begin(), batch.end(), [&](const Request& request) {
    return request.count > 0 && (*this)[request.task] <= total;
  });
}

void Prices::cut_to(Batch& batch, double total) const {
  if (fit_in(batch, total)) return;
  Count cap = 0;
  for (Count too_high = whole_draws(total) + 1; too_high - cap > 1;) {
    const Count middle = cap + (too_high - cap) / 2;
    (left_after(batch, middle, total) >= 0 ? cap : too_high) = middle;
  }
  double spare = left_after(batch, cap, total);
  for (auto& [expert, task, count] : batch) {
    if (count <= cap) continue;
    count = spare >= (*this)[task] ? cap + 1 : cap;
    if (count > cap) spare -= (*this)[task];
  }
}

std::vector<Index> Prices::best_first(std::vector<double> gaps, Stream& random,
                                      double thrift) const {
  std::vector<Index> order = random.permutation(size_of(gaps));
  // The times of a race between exponential clocks.
  std::vector<double> times(gaps.size());
  for (Index task = 0; vary() && task < size_of(gaps); ++task) {
    gaps[task] = worth(gaps[task], task, thrift);
    times[task] = -std::log1p(-random.uniform()) * std::pow(weight(task, thrift), 2);
  }
  std::stable_sort(order.begin(), order.end(), [&](Index one, Index other) {
    return gaps[one] != gaps[other] ? gaps[one] > gaps[other] : times[one] < times[other];
  });
  return order;
}

double Prices::usual(double thrift) const {
  if (!vary()) return 1;
  return thrift == 1 ? list_->usual : usual_of(list_->each, thrift);
}

}  // namespace banditclust
