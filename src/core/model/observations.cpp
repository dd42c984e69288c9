#include "core/model/observations.h"

#include <algorithm>

namespace banditclust {

void Readings::Seen::note(double answer) {
  if (low < high && answer != low && answer != high) graded = true;
  low = std::min(low, answer);
  high = std::max(high, answer);
}

void Readings::add(Index expert, Index task, double count, double mean) {
  if (categorical_[task] != 0) {
    choices_.add(expert, task, mean);
    table_.add(expert, task, count, 0);
    return;
  }
  Seen& seen = tasks_[task];
  // A mean does not show its answers, but one of them lies at least as far out.
  if (count == 1 || mean < seen.low || mean > seen.high) seen.note(mean);
  if (const auto squares = table_.add(expert, task, count, mean)) {
    seen.squares += *squares;
    seen.freedom += 1;
  }
}

Standardised Readings::standardised(Index groups) const {
  // Standard deviations from a task's mean. A skewed task's tail would otherwise pass for a class.
  const double farthest = 2.5 * std::sqrt(groups / 2.0);
  const std::vector<Tally> columns = table_.columns();
  std::vector<double> averaged(columns.size());  // how much of the noise the cells' means have lost
  for (const Row& row : table_.rows()) {
    for (const Entry& entry : row) averaged[entry.task] += 1 - 1 / entry.weight;
  }
  // Among fewer, an expert's own cell would decide the scale of the others'.
  const double fewest_cells = std::min(3.0, size_of(table_.rows()) / 3.0);
  std::vector<Scale> scales;
  for (std::size_t task = 0; task < columns.size(); ++task) {
    const Seen& seen = tasks_[task];
    const Tally& column = columns[task];
    const double noise = seen.squares / std::max(1.0, seen.freedom);
    const double variance = (column.squares + noise * averaged[task]) / std::max(1.0, column.count);
    Scale scale{static_cast<Index>(task), column.count, column.mean};
    if (variance > 0 && std::isfinite(variance) && column.count >= fewest_cells) {
      scale.spread = std::sqrt(variance);
      scale.two_valued = !seen.graded && seen.low < seen.high;
      scale.low = scale.two_valued ? seen.low : scale.centre - farthest * scale.spread;
      scale.high = scale.two_valued ? seen.high : scale.centre + farthest * scale.spread;
      scale.noise = noise / variance;
      scale.set_shares();
    }
    scales.push_back(scale);
  }
  choices_.add_scales(scales);
  return {rows_on(scales), scales};
}

Rows Readings::rows_on(const std::vector<Scale>& scales) const {
  Rows rows(table_.rows().size());
  for (std::size_t expert = 0; expert < rows.size(); ++expert) {
    rows[expert].reserve(table_.rows()[expert].size());
    for (const auto& [task, draws, value] : table_.rows()[expert]) {
      const Scale& scale = scales[task];
      if (scale.spread == 0) continue;
      const double kept = std::clamp(value, scale.low, scale.high);
      rows[expert].push_back({task, draws, (kept - scale.centre) / scale.spread});
    }
  }
  choices_.add_cells(rows, scales);
  return rows;
}

void Readings::persist(const Archive& archive) {
  table_.persist(archive.scope("table"));
  choices_.persist(archive.scope("options"), table_.tasks());
  const Archive seen = archive.scope("seen");
  seen.field("low", tasks_, &Seen::low);
  seen.field("high", tasks_, &Seen::high);
  seen.field("graded", tasks_, &Seen::graded);
  seen.field("squares", tasks_, &Seen::squares, {0});
  seen.field("freedom", tasks_, &Seen::freedom, kCounts);
  if (!archive.reading()) return;
  // An upgraded state has only its cells.
  for (const Row& row : table_.rows()) {
    for (const auto& [task, draws, value] : row) {
      if (draws == 1) tasks_[task].note(value);
    }
  }
}

}  // namespace banditclust
