#include "core/model/options.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/threads.h"

namespace banditclust {
namespace {

// A task has at most so many options of its own. The rarer ones count as one.
constexpr int kMostOptions = 20;

}  // namespace

void Options::add(Index expert, Index task, double code) {
  const auto [found, is_new] = places_.try_emplace({task, code}, size_of(options_));
  if (is_new) options_.push_back({task, code});
  picks_.add(expert, found->second, 1, 1);
}

Index Options::tasks() const { return places_.empty() ? 0 : places_.rbegin()->first.first + 1; }

void Options::add_cells(Rows& rows, const std::vector<Column>& columns) const {
  if (options_.empty()) return;
  // Each option's column, or the end of its task's chain if it has none.
  std::map<Index, std::pair<Index, Index>> chains;
  std::vector<Index> places(options_.size(), kNone);
  for (Index place = 0; place < size_of(columns); ++place) {
    if (columns[place].kind != Column::Kind::option) continue;
    chains.try_emplace(columns[place].task, place, place).first->second.second = place + 1;
    const auto found = places_.find({columns[place].task, columns[place].option});
    if (found != places_.end()) places[found->second] = place;
  }
  std::vector<std::pair<Index, Index>> chain_of;
  for (const Option& option : options_) chain_of.push_back(chains[option.task]);

  const auto fill = [&](Index from, Index until, const Poll&) {
    std::vector<Tally> cells(columns.size());
    for (Index expert = from; expert < until; ++expert) {
      for (const Entry& pick : picks_.rows()[expert]) {
        const auto [first, end] = chain_of[pick.task];
        const Index own = places[pick.task];
        for (Index place = first; place < (own == kNone ? end : own + 1); ++place)
          cells[place].add(pick.weight, place == own ? 1 : 0);
      }
      std::vector<Index> firsts;
      for (const Entry& pick : picks_.rows()[expert]) firsts.push_back(chain_of[pick.task].first);
      if (!std::is_sorted(firsts.begin(), firsts.end())) std::sort(firsts.begin(), firsts.end());
      for (Index place : firsts) {
        for (; place < size_of(cells) && cells[place].count > 0; ++place) {
          const Tally cell = std::exchange(cells[place], {});
          rows[expert].push_back({place, static_cast<float>(cell.count), cell.mean});
        }
      }
    }
  };
  share_range(size_of(rows), count_cells(picks_.rows()), fill, [] {});
}

void Options::add_columns(std::vector<Column>& columns) const {
  std::vector<double> counts(options_.size());
  std::vector<double> totals(tasks());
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
  std::vector<double> left = totals;
  std::vector<Index> lengths(totals.size());
  for (const Index place : order) {
    const auto [task, code] = options_[place];
    const double count = counts[place];
    if (count < 2 || count == left[task] || ++lengths[task] > kMostOptions) continue;
    Column& column = columns.emplace_back(Column{task, Column::Kind::option, left[task]});
    column.option = code;
    column.share = count / left[task];
    column.reach = left[task] / totals[task];
    left[task] -= count;
  }
}

Frame Options::group_shares(Index groups, const std::function<double(Index, Label)>& share) const {
  Frame frame{{{"share", {}}, {"option", {}}}, {{"task", {}}, {"label", {}}}};
  for (Label label = 0; label < groups && !options_.empty(); ++label) {
    std::vector<double> counts(options_.size());
    std::vector<double> totals(tasks());
    for (Index expert = 0; expert < size_of(picks_.rows()); ++expert) {
      const double part = share(expert, label);
      if (part == 0) continue;
      for (const Entry& pick : picks_.rows()[expert]) {
        counts[pick.task] += part * pick.weight;
        totals[options_[pick.task].task] += part * pick.weight;
      }
    }
    for (Index place = 0; place < size_of(options_); ++place) {
      const auto [task, code] = options_[place];
      frame.add_row(
          {{"task", task}, {"label", label}},
          {{"option", code}, {"share", totals[task] > 0 ? counts[place] / totals[task] : 0}});
    }
  }
  return frame;
}

void Options::list(Frame& cells) const {
  for (Index expert = 0; expert < size_of(picks_.rows()); ++expert) {
    for (const auto& [place, draws, unused] : picks_.rows()[expert])
      cells.add_row({{"expert", expert}, {"task", options_[place].task}},
                    {{"draws", draws}, {"value", options_[place].code}});
  }
}

void Options::persist(const Archive& archive, Index tasks) {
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
