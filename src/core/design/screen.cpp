#include "core/design/screen.h"

#include <algorithm>

namespace banditclust {
namespace {

// The usual variance of a task has as much say as so many of its own cells.
constexpr double kUsualWorth = 3;

// The draws that every cell would have, once `more` were given to those with fewest.
double water_level(std::vector<double> draws, double more) {
  std::sort(draws.begin(), draws.end());
  double level = 0;
  for (std::size_t filled = 0; filled < draws.size(); ++filled) {
    if (filled > 0 && draws[filled] >= level) break;
    more += draws[filled];
    level = more / static_cast<double>(filled + 1);
  }
  return level;
}

}  // namespace

std::vector<double> relative_variances(const Table& table, const std::vector<double>& units) {
  const std::vector<Tally> columns = table.columns();
  std::vector<double> variances(columns.size());
  Tally usual;
  for (std::size_t task = 0; task < columns.size(); ++task) {
    variances[task] = columns[task].squares / units[task] / units[task];
    if (columns[task].count > 1) usual.add(1, variances[task] / (columns[task].count - 1));
  }
  for (std::size_t task = 0; task < columns.size(); ++task) {
    variances[task] = (variances[task] + kUsualWorth * usual.mean) /
                      (std::max(0.0, columns[task].count - 1) + kUsualWorth);
  }
  return variances;
}

Screen::Block Screen::next(Block first, Block last, double left) const {
  if (tasks_.empty() && left > 1) return first;
  const auto toward = [left](double from, double to) {
    return std::pow(from, 1 - 1 / left) * std::pow(to, 1 / left);
  };
  return {std::round(std::min(first.tasks, toward(size_of(tasks_), last.tasks))),
          toward(std::max(1, size_of(panel_)), last.experts)};
}

// It also takes enough experts to have room for the queries.
void Screen::enlarge_panel(const Round& round, double wanted, double queries) {
  std::vector<char> seated(round.cells().experts());
  const auto seat = [&](Index expert) {
    seated[expert] = 1;
    if (round.room(expert) < 1) return;
    --wanted;
    queries -= round.room(expert);
  };
  std::for_each(panel_.begin(), panel_.end(), seat);
  for (const Index expert :
       examples_first(round.random().permutation(size_of(seated)), round.examples())) {
    if (wanted < 1 && queries <= 0) break;
    if (seated[expert] != 0 || round.room(expert) < 1) continue;
    panel_.push_back(expert);
    seat(expert);
  }
}

void Screen::ask(Round& round, const std::vector<Index>& tasks, double experts, double size,
                 double unit) {
  tasks_ = tasks;
  enlarge_panel(round, experts, size / round.usual_price());
  if (size <= 2 * size_of(tasks) * round.usual_price()) unit = 1;
  double tasks_left = size_of(tasks);
  for (const Index task : tasks) {
    std::vector<Index> asked;
    std::copy_if(panel_.begin(), panel_.end(), std::back_inserter(asked),
                 [&](Index expert) { return round.may_ask(expert, task); });
    // Each task draws its own experts, since a few may all be of one group.
    round.random().shuffle(asked.begin(), asked.end());
    std::vector<double> had(asked.size());
    for (std::size_t place = 0; place < asked.size(); ++place)
      had[place] = round.draws(asked[place], task);
    // The tasks share the cost equally, so a dear one gets fewer draws.
    const double price = round.price(task);
    const double level = water_level(had, size / tasks_left / price);
    double owed = unit * round.random().uniform();
    for (std::size_t place = 0; place < asked.size(); ++place) {
      owed += std::max(0.0, level - had[place]);
      const double fair = unit * std::ceil(round.room(asked[place]) / tasks_left / unit);
      const double wanted = std::min({unit * std::floor(owed / unit), fair, size / price});
      const double count = wanted >= 1 ? round.ask(asked[place], task, wanted) : 0;
      owed -= count;
      size -= count * price;
    }
    --tasks_left;
  }
}

void Screen::persist(const Archive& archive, Index experts, Index tasks) {
  if (archive.lacks("panel")) return;
  archive.list("panel", panel_, below(experts));
  archive.list("focus", tasks_, below(tasks));
}

}  // namespace banditclust
