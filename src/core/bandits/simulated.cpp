#include "core/bandits/simulated.h"

#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>

#include "core/random/binomial.h"

namespace banditclust {
namespace {

// `Sample(mean, task, count, noise)` returns the mean of `count` observations.
template <class Sample>
class Simulated : public Bandit {
 public:
  Simulated(Means means, Sample sample) : means_(means), sample_(sample) {}

  [[gnu::flatten]] void draw(const Batch& batch, Answers& answers, Stream& noise) const override {
    // Local copies stay in registers, and are this thread's own.
    Stream local = noise;
    Sample sample = sample_;
    const Means means = means_;
    for (std::size_t entry = 0; entry < batch.size(); ++entry) {
      const auto [expert, task, count] = batch[entry];
      if (count == 0) continue;
      answers[entry].count = count;
      answers[entry].mean = sample(means.at(expert, task), task, count, local);
    }
    noise = local;
  }

 private:
  Means means_;
  Sample sample_;
};

template <class Sample>
std::unique_ptr<Bandit> simulate(Means means, Sample sample) {
  return std::make_unique<Simulated<Sample>>(means, sample);
}

double standard_normal(Stream& noise) {
  return boost::random::normal_distribution<double>()(noise);
}

// The binary digits of a uniform value are fair coins, so a long sum is one binomial a digit.
double mean_of_uniforms(Count count, Stream& noise) {
  constexpr Count kShortSum = 2000;
  constexpr int kDigits = 53;
  double sum = 0;
  if (count <= kShortSum) {
    for (Count draw = 0; draw < count; ++draw) sum += noise.uniform();
  } else {
    for (int digit = kDigits; digit >= 1; --digit) {
      sum += std::ldexp(static_cast<double>(binomial(count, 0.5, noise)), -digit);
    }
  }
  return sum / static_cast<double>(count);
}

struct GaussianMean {
  const double* sigma;
  // Halving asks one count over and over, so its root is kept.
  Count last = 1;
  double shrink = 1;

  double operator()(double mean, Index task, Count count, Stream& noise) {
    if (count != last) shrink = 1 / std::sqrt(static_cast<double>(count));
    last = count;
    return mean + sigma[task] * shrink * standard_normal(noise);
  }
};

class Gaussian final : public Simulated<GaussianMean> {
 public:
  Gaussian(Means means, const double* sigma) : Simulated(means, {sigma}), sigma_(sigma) {}

  // They are chi-square, and independent of the mean.
  void draw_squares(const Batch& batch, Answers& answers, Stream& noise) const override {
    for (std::size_t entry = 0; entry < batch.size(); ++entry) {
      if (batch[entry].count < 2) continue;
      const double sigma = sigma_[batch[entry].task];
      const double shape = 0.5 * static_cast<double>(batch[entry].count - 1);
      answers[entry].squares =
          sigma * sigma * boost::random::gamma_distribution<double>(shape, 2)(noise);
    }
  }

 private:
  const double* sigma_;
};

}  // namespace

std::unique_ptr<Bandit> gaussian_bandit(Means means, const double* sigma) {
  return std::make_unique<Gaussian>(means, sigma);
}

std::unique_ptr<Bandit> bernoulli_bandit(Means means) {
  return simulate(means, [](double mean, Index /*task*/, Count count, Stream& noise) {
    return static_cast<double>(binomial(count, mean, noise)) / static_cast<double>(count);
  });
}

std::unique_ptr<Bandit> uniform_bandit(Means means, const double* half_width) {
  return simulate(means, [half_width](double mean, Index task, Count count, Stream& noise) {
    return mean + half_width[task] * (2 * mean_of_uniforms(count, noise) - 1);
  });
}

}  // namespace banditclust
