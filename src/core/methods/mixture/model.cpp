#include "core/methods/mixture/model.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/methods/mixture/strangers.h"
#include "core/methods/mixture/weighed.h"

namespace banditclust {

Model::Model(const std::vector<MixtureFit>& fits, const Ensemble& weights, double misfit_threshold)
    : misfit_threshold_(misfit_threshold), scales_(fits.front().scales) {
  for (std::size_t place = 0; place < fits.size(); ++place)
    fits_.push_back({weights.fits()[place].weight, fits[place].shares, fits[place].classes});
}

std::vector<RowLaw> Model::laws(const Fit& fit) const {
  const Index classes = size_of(fit.shares);
  std::vector<RowLaw> laws(classes, RowLaw(size_of(scales_)));
  auto fitted = fit.classes.begin();
  for (Index column = 0; column < size_of(scales_); ++column) {
    for (RowLaw& law : laws) law[column] = {scales_[column], *fitted++};
  }
  return laws;
}

Model::Prediction Model::predict(const Readings& readings, const Poll& poll) const {
  Rows rows = readings.rows_on(scales_);
  weigh(rows, scales_);
  const Index classes = size_of(fits_.front().shares);
  std::vector<Ensemble::Fit> placed;
  std::vector<Explanation> explained(classes);
  for (const Fit& fit : fits_) {
    const std::vector<RowLaw> laws = this->laws(fit);
    Memberships& chances =
        placed.emplace_back(Ensemble::Fit{{size_of(rows), classes}, fit.weight}).memberships;
    for (Index expert = 0; expert < size_of(rows); ++expert) {
      if (expert % 1024 == 0) poll();
      for (Label label = 0; label < classes; ++label) {
        explained[label] = laws[label].explain(rows[expert]);
        explained[label].log_density += std::log(fit.shares[label]);
      }
      chances.set(expert, explained);
    }
  }
  Strangers strangers(size_of(scales_), classes);
  for (std::size_t column = 0; column < scales_.size(); ++column)
    strangers.learn(static_cast<Index>(column), scales_[column],
                    &fits_.front().classes[column * classes]);
  Prediction prediction{average(placed), {}, {}};
  for (Index expert = 0; expert < size_of(rows); ++expert) {
    if (rows[expert].empty()) prediction.unread.push_back(expert);
    if (strangers.strangeness(rows[expert]) > misfit_threshold_)
      prediction.misfits.push_back(expert);
  }
  return prediction;
}

void Model::persist(const Archive& archive, Index tasks) {
  archive.value("misfit_threshold", misfit_threshold_, {0});
  const Archive columns = archive.scope("columns");
  columns.length("task", scales_);
  columns.require(size_of(scales_) >= tasks, "task");
  columns.field("task", scales_, &Scale::task, below(tasks));
  columns.field("centre", scales_, &Scale::centre);
  columns.field("spread", scales_, &Scale::spread, {0});
  columns.field("two_valued", scales_, &Scale::two_valued);
  columns.field("low", scales_, &Scale::low);
  columns.field("high", scales_, &Scale::high);
  columns.field("correlation", scales_, &Scale::correlation, {0, 1});
  columns.field("ordered", scales_, &Scale::ordered);
  columns.field("option", scales_, &Scale::option);
  for (Scale& scale : scales_) {
    columns.require(scale.low <= scale.high, "low");
    if (scale.two_valued) scale.set_shares();
  }
  archive.length("weight", fits_);
  archive.require(!fits_.empty(), "weight");
  archive.field("weight", fits_, &Fit::weight, kPositive);
  for (std::size_t place = 0; place < fits_.size(); ++place) {
    const Archive own = archive.scope(std::to_string(place + 1));
    auto& [weight, shares, classes] = fits_[place];
    own.list("share", shares, kPositive);
    own.require(!shares.empty() && shares.size() == fits_.front().shares.size(), "share");
    classes.resize(scales_.size() * shares.size());
    own.field("mean", classes, &ClassFit::mean);
    own.field("variance", classes, &ClassFit::variance, {0});
    own.field("doubt", classes, &ClassFit::doubt, {0});
    own.field("loading", classes, &ClassFit::loading);
  }
}

}  // namespace banditclust
