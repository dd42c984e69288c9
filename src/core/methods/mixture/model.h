// A fitted mixture, as it is kept for other experts: its scales, and the fits that it averages.
#pragma once

#include <vector>

#include "core/methods/mixture/ensemble.h"
#include "core/methods/mixture/mixture_fit.h"
#include "core/model/observations.h"

namespace banditclust {

class Model {
 public:
  struct Prediction {
    Memberships chances;
    std::vector<Index> misfits;
    std::vector<Index> unread;  // experts with no cell on a column that varies
  };

  Model() = default;
  Model(const std::vector<MixtureFit>& fits, const Ensemble& weights, double misfit_threshold);

  Prediction predict(const Readings& readings, const Poll& poll) const;
  void persist(const Archive& archive, Index tasks);

 private:
  struct Fit {
    double weight = 1;
    std::vector<double> shares;
    std::vector<ClassFit> classes;  // by column, then class
  };

  std::vector<RowLaw> laws(const Fit& fit) const;

  double misfit_threshold_ = 0;
  std::vector<Scale> scales_;
  std::vector<Fit> fits_;
};

}  // namespace banditclust
