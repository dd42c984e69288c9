#include "core/methods/nearest/first_answers.h"

#include <algorithm>

namespace banditclust {
namespace {

// Sorts a row, leaves each task its first entry, and gives the others.
Row take_out_repeats(Row& row) {
  const auto before = [](const Entry& one, const Entry& other) { return one.task < other.task; };
  const auto same = [](const Entry& one, const Entry& other) { return one.task == other.task; };
  if (!std::is_sorted(row.begin(), row.end(), before))
    std::stable_sort(row.begin(), row.end(), before);
  Row repeats;
  for (std::size_t place = 1; place < row.size(); ++place) {
    if (same(row[place - 1], row[place])) repeats.push_back(row[place]);
  }
  row.erase(std::unique(row.begin(), row.end(), same), row.end());
  return repeats;
}

}  // namespace

FirstAnswers::FirstAnswers(const Problem& problem, const Settings& settings)
    : rows_(problem.experts),
      seconds_(problem.experts),
      categorical_(settings.by_task("categorical", problem.tasks)) {
  const Index scales = size_of(settings.numbers("low")) == 1 ? 1 : problem.tasks;
  const std::vector<double>& ranges = settings.by_task("range", scales);
  for (const double low : settings.by_task("low", scales))
    scales_.push_back({low, ranges[scales_.size()]});
}

Observations FirstAnswers::observations(bool unscaled) const {
  Observations found(size_of(rows_), categorical_);
  for (Index expert = 0; expert < size_of(rows_); ++expert) {
    for (const auto& [task, weight, value] : rows_[expert])
      found.add(expert, task, weight, unscaled ? this->unscaled(task, value) : value);
  }
  return found;
}

const Entry* FirstAnswers::find_second(Index expert, Index task) const {
  return find_cell(seconds_[expert], task);
}

int FirstAnswers::lacking(Index expert, Index task) const {
  return (find(expert, task) == nullptr ? 1 : 0) +
         (wants_twice(expert) && find_second(expert, task) == nullptr ? 1 : 0);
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
  for (Index expert = 0; expert < size_of(rows_); ++expert) {
    const Row later = take_out_repeats(rows_[expert]);
    if (later.empty()) continue;
    seconds_[expert].insert(seconds_[expert].end(), later.begin(), later.end());
    take_out_repeats(seconds_[expert]);
  }
}

void FirstAnswers::forget() {
  rows_.assign(rows_.size(), {});
  seconds_ = rows_;
}

Frame FirstAnswers::scales() const {
  Frame frame;
  for (const auto& [low, range] : scales_) frame.add_row({}, {{"low", low}, {"range", range}});
  return frame;
}

Frame FirstAnswers::listed() const {
  Frame frame;
  for (const Rows* rows : {&rows_, &seconds_}) {
    for (Index expert = 0; expert < size_of(*rows); ++expert) {
      for (const auto& [task, draws, value] : (*rows)[expert])
        frame.add_row({{"expert", expert}, {"task", task}},
                      {{"draws", draws}, {"value", unscaled(task, value)}});
    }
  }
  return frame;
}

void FirstAnswers::persist(const Archive& archive) {
  const Index tasks = size_of(categorical_);
  archive.length("low", scales_);
  archive.field("low", scales_, &Scale::low, kFinite);
  archive.field("range", scales_, &Scale::range, {kPositive.low});
  archive.require(scales_.size() == 1 || size_of(scales_) == tasks, "low");
  persist_rows(archive, rows_, tasks, {1, 1});
  if (!archive.lacks("second.task")) persist_rows(archive.scope("second"), seconds_, tasks, {1, 1});
}

}  // namespace banditclust
