#include "core/methods/nearest/exemplar_reading.h"

#include <cmath>
#include <string>
#include <utility>

namespace banditclust {
namespace {

// Tasks that fail for the whole group are no reason to let one member go. Its lag must be so many
// times that of the best, and rest on so many tasks.
constexpr double kLagRatio = 3;
constexpr double kFewestStuck = 4;

// Has the cell failed so often, or was it given up?
bool has_failed(Index expert, Index task, int times, const Context& context) {
  return context.failures.of(expert, task) >= times ||
         (!context.cells.dropped(expert) && !context.cells.open(expert, task));
}

}  // namespace

double ExemplarReading::level_share() const {
  double exemplars = leavers_;
  for (const std::vector<Index>& members : exemplars_) exemplars += size_of(members);
  return exemplars_share(exemplars, leavers_);
}

void ExemplarReading::fix(Exemplars exemplars, Stream& random) {
  exemplars_ = std::move(exemplars);
  seed_ = random.below(kMaxCount);
  note_lone_exemplars();
}

void ExemplarReading::note_lone_exemplars() {
  Exemplars lone = exemplars_;
  erase_where(lone, [this](const auto& members) { return !repeats_ || members.size() > 1; });
  answers_.want_twice(all_of(lone));
}

Index ExemplarReading::most_draws() const {
  const double pairs = groups() * (groups() + 1.0) / 2;
  return static_cast<Index>(std::min<double>(draws().size(), most_steps_ / pairs));
}

std::vector<Index> ExemplarReading::lacking(Index task, const Cells& cells) const {
  std::vector<Index> found;
  for (const std::vector<Index>& members : exemplars_) {
    std::copy_if(members.begin(), members.end(), std::back_inserter(found),
                 [&](Index expert) { return !answers_.is_known(expert, task, cells); });
  }
  return found;
}

void ExemplarReading::take_in(const Context& context) {
  for (auto task = unsure_.begin(); task != unsure_.end();)
    task = lacking(*task, context.cells).empty() ? unsure_.erase(task) : std::next(task);
  for (; drawn_ < most_draws(); ++drawn_) {
    const Index task = draws()[drawn_].task;
    if (seen_.count(task) > 0) continue;
    const std::vector<Index> experts = lacking(task, context.cells);
    const auto was_asked = [&](Index expert) { return has_failed(expert, task, 1, context); };
    if (!std::all_of(experts.begin(), experts.end(), was_asked)) return;
    seen_.insert(task);
    if (!experts.empty()) unsure_.insert(task);
  }
}

void ExemplarReading::rewind() {
  drawn_ = 0;
  seen_.clear();
  unsure_.clear();
}

double ExemplarReading::lag(Index expert, const Context& context) const {
  if (context.is_away(expert)) return 1;
  const auto is_stuck = [&](Index task) {
    return !answers_.is_known(expert, task, context.cells) &&
           has_failed(expert, task, Failures::kSuspect, context);
  };
  const double drawn = std::max(1, size_of(seen_));
  return static_cast<double>(std::count_if(unsure_.begin(), unsure_.end(), is_stuck)) / drawn;
}

bool ExemplarReading::release_laggards(double most_lag, const Context& context) {
  const double harmless = std::max({most_lag, context.failures.most_by_luck(Failures::kSuspect),
                                    kFewestStuck / std::max(1, size_of(seen_))});
  Exemplars staying = exemplars_;
  double leavers = 0;
  for (std::vector<Index>& members : staying) {
    double least = 1;
    for (const Index expert : members) least = std::min(least, lag(expert, context));
    // With one group out of reach, no further draw is of use whoever is let go.
    if (least == 1) return false;
    leavers += size_of(members);
    erase_where(members, [&](Index expert) {
      return context.is_away(expert) ||
             lag(expert, context) > std::max(harmless, kLagRatio * least);
    });
    leavers -= size_of(members);
  }
  if (leavers == 0) return false;
  exemplars_ = staying;
  leavers_ += leavers;
  note_lone_exemplars();
  // An exemplar who is now alone still owes its second answers.
  for (const Index task : seen_) {
    if (repeats_ && !lacking(task, context.cells).empty()) unsure_.insert(task);
  }
  return true;
}

void ExemplarReading::show(Claims& claims, const Context* context) const {
  using State = Claims::State;
  const auto state_of = [&](Index expert, Index task) {
    if (context == nullptr) return State::lost;
    if (answers_.is_known(expert, task, context->cells)) return State::known;
    return answers_.may_ask(expert, task, *context) ? State::awaited : State::lost;
  };
  for (Index place = 0; place < drawn_; ++place) {
    const TaskDraws::Draw draw = draws()[place];
    std::vector<State> states(groups(), State::known);
    for (Label label = 0; label < groups() && unsure_.count(draw.task) > 0; ++label) {
      for (const Index expert : exemplars_[label])
        states[label] = std::max(states[label], state_of(expert, draw.task));
    }
    claims.add(draw, std::move(states));
  }
}

namespace {

// Asks the exemplars task by task, since a task is of use only once all have answered it.
class Asker {
 public:
  enum class Result { asked, barred, too_dear };

  // Each cap keeps room for asking again the share of the queries that are `failing`.
  Asker(Batch& batch, const FirstAnswers& answers, double failing, const Context& context)
      : failing_(failing),
        batch_(batch),
        answers_(answers),
        context_(context),
        left_(context.spendable() - context.prices.of(batch)) {
    for (const auto& [expert, task, count] : batch) asked_[expert].insert(task);
  }

  Result ask(std::vector<Index> experts, Index task) {
    erase_where(experts, [&](Index expert) { return asked_[expert].count(task) > 0; });
    for (const Index expert : experts) {
      if (!answers_.may_ask(expert, task, context_) ||
          with_retries(size_of(asked_[expert]) + answers_.lacking(expert, task)) >
              context_.room(expert))
        return Result::barred;
    }
    for (const Index expert : experts)
      left_ -= answers_.lacking(expert, task) * context_.prices[task];
    if (left_ < 0) return Result::too_dear;
    for (const Index expert : experts) {
      for (int answer = 0; answer < answers_.lacking(expert, task); ++answer) {
        asked_[expert].insert(task);
        batch_.push_back({expert, task, 1});
      }
    }
    return Result::asked;
  }

 private:
  // The queries that so many answers are unlikely to take more than.
  double with_retries(double answers) const {
    return (answers + kLuckErrors * std::sqrt(answers * failing_)) / (1 - failing_);
  }

  double failing_;
  Batch& batch_;
  const FirstAnswers& answers_;
  const Context& context_;
  double left_;
  std::map<Index, std::multiset<Index>> asked_;  // the batch's tasks, by expert
};

}  // namespace

bool ExemplarReading::ask_again(Batch& batch, const Context& context) const {
  if (unsure_.empty()) return true;
  Asker asker(batch, answers_, 0, context);
  for (Index place = 0; place < drawn_; ++place) {
    const Index task = draws()[place].task;
    if (unsure_.count(task) > 0 &&
        asker.ask(lacking(task, context.cells), task) == Asker::Result::too_dear)
      return false;
  }
  return true;
}

bool ExemplarReading::read_ahead(Batch& batch, double horizon, const Context& context) const {
  if (horizon <= drawn_) return true;
  Asker asker(batch, answers_, context.failures.share(), context);
  for (Index place = drawn_; place < std::min<double>(horizon, most_draws()); ++place) {
    const Index task = draws()[place].task;
    if (seen_.count(task) > 0) continue;
    std::vector<Index> experts = lacking(task, context.cells);
    // A cell that was given up holds up no later draw.
    erase_where(experts, [&](Index expert) {
      return !context.cells.dropped(expert) && !context.cells.open(expert, task);
    });
    const Asker::Result result = asker.ask(std::move(experts), task);
    if (result != Asker::Result::asked) return result == Asker::Result::barred;
  }
  return true;
}

std::vector<Index> ExemplarReading::barred(const Context& context) const {
  if (drawn_ == most_draws()) return {};
  std::vector<Index> experts = lacking(draws()[drawn_].task, context.cells);
  erase_where(experts, [&](Index expert) { return context.room(expert) >= 1; });
  return experts;
}

std::vector<Index> ExemplarReading::failing(const Context& context) const {
  std::set<Index> experts;
  for (const Index task : unsure_) {
    for (const Index expert : lacking(task, context.cells)) {
      if (!answers_.may_ask(expert, task, context)) experts.insert(expert);
    }
  }
  return {experts.begin(), experts.end()};
}

void ExemplarReading::persist(const Archive& archive, Index experts, Index most_groups) {
  archive.length("exemplars.size", exemplars_);
  archive.require(groups() <= most_groups, "exemplars");
  std::vector<Index> sizes;
  for (Label label = 0; label < groups(); ++label) {
    archive.list("exemplars." + std::to_string(label), exemplars_[label], below(experts));
    sizes.push_back(size_of(exemplars_[label]));
    archive.require(sizes.back() > 0, "exemplars");
  }
  archive.fixed("exemplars.size", sizes);
  if (!archive.lacks("repeats")) archive.value("repeats", repeats_);
  note_lone_exemplars();
  archive.value("leavers", leavers_, below(experts));
  archive.value("seed", seed_, kCounts);
  archive.value("drawn", drawn_, {0, 1.0 * most_draws()});
  for (Index place = 0; place < drawn_; ++place) seen_.insert(draws()[place].task);
  std::vector<Index> unsure(unsure_.begin(), unsure_.end());
  archive.list("unsure", unsure, below(tasks_));
  unsure_ = {unsure.begin(), unsure.end()};
}

}  // namespace banditclust
