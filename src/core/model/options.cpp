#include "core/model/options.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace banditclust {

void Choices::add(Index expert, Index task, double code) {
  const auto [found, is_new] = places_.try_emplace({task, code}, size_of(options_));
  if (is_new) options_.push_back({task, code});
  picks_.add(expert, found->second, 1, 1);
}

template <class Visit>
void Choices::each_cell(const std::vector<Scale>& scales, Visit visit) const {
  std::map<Index, Index> first_columns;
  for (Index column = 0; column < size_of(scales); ++column) {
    if (!scales[column].ordered) first_columns.try_emplace(scales[column].task, column);
  }
  std::vector<Index> option_of(scales.size(), kNone);
  for (Index column = 0; column < size_of(scales); ++column) {
    const auto found = places_.find({scales[column].task, scales[column].option});
    if (!scales[column].ordered && found != places_.end()) option_of[column] = found->second;
  }
  for (Index expert = 0; expert < size_of(picks_.rows()) && !options_.empty(); ++expert) {
    std::map<Index, double> draws_by_task;
    for (const Entry& pick : picks_.rows()[expert])
      draws_by_task[options_[pick.task].task] += pick.weight;
    for (auto [task, draws] : draws_by_task) {
      const auto first = first_columns.find(task);
      if (first == first_columns.end()) continue;
      for (Index column = first->second;
           draws > 0 && column < size_of(scales) && scales[column].task == task; ++column) {
        const double picked = picks_.draws(expert, option_of[column]);
        visit(expert, column, draws, picked / draws);
        draws -= picked;
      }
    }
  }
}

void Choices::add_scales(std::vector<Scale>& scales) const {
  constexpr Index kMostColumns = 20;  // of a task; its rarer options count as one
  std::vector<double> counts(options_.size());
  std::vector<double> totals(scales.size());
  for (const Row& row : picks_.rows()) {
    for (const Entry& pick : row) {
      counts[pick.task] += pick.weight;
      totals[options_[pick.task].task] += pick.weight;
    }
  }
  std::vector<Index> order(options_.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](Index one, Index other) {
    return std::pair(options_[one].task, -counts[one]) <
           std::pair(options_[other].task, -counts[other]);
  });
  const std::size_t tasks = scales.size();
  std::vector<double> left = totals;
  std::vector<Index> columns(tasks);
  for (const Index place : order) {
    const auto [task, code] = options_[place];
    if (counts[place] < 2 || counts[place] == left[task] || ++columns[task] > kMostColumns)
      continue;
    Scale& scale = scales.emplace_back(Scale{task});
    scale.ordered = false;
    scale.option = code;
    scale.reach = left[task] / totals[task];
    left[task] -= counts[place];
  }
  std::vector<Tally> shares(scales.size());
  std::vector<Tally> noises(scales.size());
  each_cell(scales, [&](Index /*expert*/, Index column, double draws, double share) {
    shares[column].add(1, share);
    if (draws > 1) noises[column].add(draws - 1, share * (1 - share) * draws / (draws - 1));
  });
  for (std::size_t column = tasks; column < scales.size(); ++column) {
    Scale& scale = scales[column];
    scale.cells = shares[column].count;
    scale.centre = shares[column].mean;
    scale.spread = std::sqrt(scale.centre * (1 - scale.centre));
    scale.two_valued = true;
    scale.high = 1;
    scale.noise = noises[column].mean / (scale.spread * scale.spread);
    scale.set_shares();
  }
}

void Choices::add_cells(Rows& rows, const std::vector<Scale>& scales) const {
  each_cell(scales, [&](Index expert, Index column, double draws, double share) {
    const double score = (share - scales[column].centre) / scales[column].spread;
    rows[expert].push_back({column, static_cast<float>(draws), score});
  });
}

Frame Choices::group_shares(Index groups, const std::function<double(Index, Label)>& share) const {
  Frame frame{{{"share", {}}, {"option", {}}}, {{"task", {}}, {"label", {}}}};
  for (Label label = 0; label < groups && !options_.empty(); ++label) {
    std::vector<double> counts(options_.size());
    std::map<Index, double> totals;
    for (Index expert = 0; expert < size_of(picks_.rows()); ++expert) {
      const double part = share(expert, label);
      for (const Entry& pick : picks_.rows()[expert]) {
        counts[pick.task] += part * pick.weight;
        totals[options_[pick.task].task] += part * pick.weight;
      }
    }
    for (Index place = 0; place < size_of(options_); ++place) {
      const auto [task, code] = options_[place];
      frame.places["task"].push_back(task);
      frame.places["label"].push_back(label);
      frame.numbers["option"].push_back(code);
      frame.numbers["share"].push_back(totals[task] > 0 ? counts[place] / totals[task] : 0);
    }
  }
  return frame;
}

void Choices::persist(const Archive& archive, Index tasks) {
  if (archive.lacks("task")) return;
  archive.length("task", options_);
  archive.field("task", options_, &Option::task, below(tasks));
  archive.field("code", options_, &Option::code, kFinite);
  picks_.persist(archive.scope("picks"));
  if (!archive.reading()) return;
  for (Index place = 0; place < size_of(options_); ++place)
    places_[{options_[place].task, options_[place].code}] = place;
  for (const Row& row : picks_.rows())
    archive.require(row.empty() || row.back().task < size_of(options_), "picks");
}

}  // namespace banditclust
