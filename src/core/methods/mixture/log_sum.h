#pragma once

#include <cmath>
#include <utility>

namespace banditclust {

// A sum of logarithms that takes few of them, since they would be most of a fit's time.
class LogSum {
 public:
  void add(double term) { sum_ += term; }
  void add_log_of(double factor) {
    product_ *= factor;
    if (product_ > 1e-200 && product_ < 1e200) return;
    sum_ += std::log(std::exchange(product_, 1));
  }
  double value() const { return sum_ + std::log(product_); }

 private:
  double sum_ = 0;
  double product_ = 1;
};

}  // namespace banditclust
