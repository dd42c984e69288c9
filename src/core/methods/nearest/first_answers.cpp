#include "core/methods/nearest/first_answers.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace banditclust {

FirstAnswers::FirstAnswers(const Problem& problem, const Settings& settings)
    : rows_(problem.experts),
      categorical_(settings.by_task("categorical", problem.tasks)),
      retries_(problem.retries),
      failed_(problem.experts),
      absences_(problem.experts) {
  const Index scales = size_of(settings.numbers("low")) == 1 ? 1 : problem.tasks;
  const std::vector<double>& ranges = settings.by_task("range", scales);
  for (const double low : settings.by_task("low", scales))
    scales_.push_back({low, ranges[scales_.size()]});
}

const Entry* FirstAnswers::find(Index expert, Index task, const Cells& cells) const {
  static constexpr Entry kNoAnswer{0, 0, 0};
  const Entry* cell = find_cell(rows_[expert], task);
  // The NA that a study writes for a dropped expert says nothing of the table.
  if (cell != nullptr) return cell->weight == 0 && cells.dropped(expert) ? nullptr : cell;
  return cells.recorded() && !cells.open(expert, task) ? &kNoAnswer : nullptr;
}

Observations FirstAnswers::observations(bool unscaled) const {
  Observations found(size_of(rows_), categorical_);
  for (Index expert = 0; expert < size_of(rows_); ++expert) {
    for (const auto& [task, weight, value] : rows_[expert]) {
      const auto [low, range] = unscaled && !is_categorical(task) ? scale(task) : Scale{};
      if (weight > 0) found.add(expert, task, 1, low + range * value);
    }
  }
  return found;
}

bool FirstAnswers::has_left(Index expert, const Cells& cells) const {
  return absences_[expert] >= 2 || cells.dropped(expert);
}

// A failure is the cell's own only if its expert is there. An outage or a late worker must not make
// holes in the table, since they fall on the cells that were drawn.
void FirstAnswers::add_failures(const Batch& batch, const Answers& answers,
                                const std::vector<char>& answered) {
  const bool any = std::count(answered.begin(), answered.end(), 1) > 0;
  std::vector<char> is_asked(rows_.size());
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, asked] = batch[entry];
    is_asked[expert] = 1;
    if (asked == 0 || answers[entry].count > 0) continue;
    Row& failed = failed_[expert];
    // A row with a few holes, and nothing else left to ask, can have no control.
    const bool is_whole = size_of(rows_[expert]) + size_of(failed) >= size_of(categorical_) &&
                          3 * failed.size() <= categorical_.size() + 2;
    if (answered[expert] == 0 && !is_whole) continue;
    if (find_cell(failed, task) != nullptr) {
      rows_[expert].push_back({task, 0, 0});
    } else {
      const auto is_later = [task = task](const Entry& cell) { return cell.task > task; };
      failed.insert(std::find_if(failed.begin(), failed.end(), is_later), {task, 0, 0});
    }
  }
  for (std::size_t expert = 0; expert < rows_.size() && any; ++expert)
    absences_[expert] = answered[expert] != 0 ? 0 : absences_[expert] + is_asked[expert];
}

void FirstAnswers::add_controls(Batch& batch, const std::vector<double>& room,
                                const Context& context) const {
  if (!retries_) return;
  std::map<Index, double> retried;  // by expert; infinite if it has a new cell too
  for (const auto& [expert, task, count] : batch) {
    if (!failed_[expert].empty())
      retried[expert] += find_cell(failed_[expert], task) != nullptr ? 1 : HUGE_VAL;
  }
  double left = context.spendable() - context.prices.of(batch);
  const Index tasks = size_of(categorical_);
  for (const auto& [expert, cells] : retried) {
    const Index start = context.random.below(tasks);
    for (Index place = 0; place < tasks && cells < room[expert]; ++place) {
      const Index task = (start + place) % tasks;
      if (!may_ask(expert, task, context.cells) || find_cell(failed_[expert], task) != nullptr ||
          context.prices[task] > left)
        continue;
      batch.push_back({expert, task, 1});
      left -= context.prices[task];
      break;
    }
  }
}

bool FirstAnswers::add(const Batch& batch, const Answers& answers) {
  std::vector<char> answered(rows_.size());
  bool any = false;
  for (std::size_t entry = 0; entry < batch.size(); ++entry) {
    const auto [expert, task, asked] = batch[entry];
    const Answer& answer = answers[entry];
    if (answer.count == 0 && (retries_ || asked == 0)) continue;
    const auto [low, range] = scale(task);
    const double value =
        is_categorical(task) ? answer.mean : std::clamp((answer.mean - low) / range, 0.0, 1.0);
    rows_[expert].push_back({task, answer.count > 0 ? 1.0F : 0.0F, value});
    answered[expert] = 1;
    any = true;
  }
  if (retries_) add_failures(batch, answers, answered);
  const auto before = [](const Entry& one, const Entry& other) {
    return one.task < other.task || (one.task == other.task && one.weight > other.weight);
  };
  const auto same = [](const Entry& one, const Entry& other) { return one.task == other.task; };
  for (std::size_t expert = 0; expert < rows_.size(); ++expert) {
    Row& row = rows_[expert];
    if (!std::is_sorted(row.begin(), row.end(), before))
      std::stable_sort(row.begin(), row.end(), before);
    row.erase(std::unique(row.begin(), row.end(), same), row.end());
    const auto is_read = [&row](const Entry& cell) { return find_cell(row, cell.task) != nullptr; };
    Row& failed = failed_[expert];
    erase_where(failed, is_read);
  }
  return any;
}

void FirstAnswers::forget_answers() {
  const auto is_answer = [](const Entry& cell) { return cell.weight > 0; };
  for (Row& row : rows_) erase_where(row, is_answer);
}

void FirstAnswers::persist(const Archive& archive) {
  const Index tasks = size_of(categorical_);
  archive.length("low", scales_);
  archive.field("low", scales_, &Scale::low, kFinite);
  archive.field("range", scales_, &Scale::range, {kPositive.low});
  archive.require(scales_.size() == 1 || size_of(scales_) == tasks, "low");
  persist_rows(archive, rows_, tasks, {0, 1});
  persist_rows(archive.scope("failed"), failed_, tasks, {0, 0});
  archive.fixed("absences", archive.by_expert(absences_), {0, 1e6});
}

}  // namespace banditclust
