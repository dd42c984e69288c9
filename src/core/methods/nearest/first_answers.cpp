#include "core/methods/nearest/first_answers.h"

#include <algorithm>

namespace banditclust {

FirstAnswers::FirstAnswers(const Problem& problem, const Settings& settings)
    : rows_(problem.experts), categorical_(settings.by_task("categorical", problem.tasks)) {
  const Index scales = size_of(settings.numbers("low")) == 1 ? 1 : problem.tasks;
  const std::vector<double>& ranges = settings.by_task("range", scales);
  for (const double low : settings.by_task("low", scales))
    scales_.push_back({low, ranges[scales_.size()]});
}

Observations FirstAnswers::observations(bool unscaled) const {
  Observations found(size_of(rows_), categorical_);
  for (Index expert = 0; expert < size_of(rows_); ++expert) {
    for (const auto& [task, weight, value] : rows_[expert]) {
      const auto [low, range] = unscaled && !is_categorical(task) ? scale(task) : Scale{};
      found.add(expert, task, weight, low + range * value);
    }
  }
  return found;
}

void FirstAnswers::add(const Batch& batch, const Answers& answers) {
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, asked] = batch[entry];
    const Answer& answer = answers[entry];
    if (answer.count == 0) continue;
    const auto [low, range] = scale(task);
    const double value =
        is_categorical(task) ? answer.mean : std::clamp((answer.mean - low) / range, 0.0, 1.0);
    rows_[expert].push_back({task, 1, value});
  }
  const auto before = [](const Entry& one, const Entry& other) { return one.task < other.task; };
  const auto same = [](const Entry& one, const Entry& other) { return one.task == other.task; };
  for (Row& row : rows_) {
    if (!std::is_sorted(row.begin(), row.end(), before))
      std::stable_sort(row.begin(), row.end(), before);
    row.erase(std::unique(row.begin(), row.end(), same), row.end());
  }
}

void FirstAnswers::persist(const Archive& archive) {
  const Index tasks = size_of(categorical_);
  archive.length("low", scales_);
  archive.field("low", scales_, &Scale::low, kFinite);
  archive.field("range", scales_, &Scale::range, {kPositive.low});
  archive.require(scales_.size() == 1 || size_of(scales_) == tasks, "low");
  persist_rows(archive, rows_, tasks, {1, 1});
}

}  // namespace banditclust
