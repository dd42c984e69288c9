#include "core/methods/mixture/mixture_fit.h"

#include <cmath>

namespace banditclust {

MixtureFit::MixtureFit(const Standardised& scores, const Mixture& mixture)
    : scales(scores.scales), shares(mixture.shares()) {
  std::vector<ClassFit> own;
  for (Index column = 0; column < size_of(scales); ++column) {
    const ColumnFit found = mixture.fit(column, own);
    classes.insert(classes.end(), own.begin(), own.end());
    if (scales[column].ordered) {
      tasks.push_back(found);
      continue;
    }
    ColumnFit& task = tasks[scales[column].task];
    const double reach = std::sqrt(scales[column].reach);
    task.separation = std::hypot(task.separation, reach * found.separation);
    task.doubt = std::max(task.doubt, reach * found.doubt);
  }
}

std::vector<double> MixtureFit::divergences(Label one, Label other) const {
  std::vector<double> divergences(tasks.size());
  for (Index column = 0; column < size_of(scales); ++column) {
    const ClassFit& first = of(column, one);
    const ClassFit& second = of(column, other);
    const double gap = first.mean - second.mean;
    divergences[scales[column].task] +=
        scales[column].reach * gap * gap / (first.whole_variance() + second.whole_variance());
  }
  return divergences;
}

}  // namespace banditclust
