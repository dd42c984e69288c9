// A method is a state machine: it proposes a batch, absorbs the answers, and so on until it
// proposes nothing. Answers come on the scale that the problem's `Noise` expects.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "core/batch.h"
#include "core/cells.h"
#include "core/noise/noise.h"
#include "core/random/stream.h"

namespace banditclust {

using Label = Index;  // a group, from zero
constexpr Label kUndecided = kNone;

// Every query is booked under a step: a place in the method's `steps()`.
using Step = int;
constexpr Step kSearchStep = 0;
constexpr Step kTaskStep = 1;
constexpr Step kClassifyStep = 2;

// Returns when work may go on, and throws when it must stop.
using Poll = std::function<void()>;

// Named columns of equal length. Experts, tasks and labels are `places`, which R counts from 1.
struct Frame {
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::vector<Index>> places;
};

// A fit's status, for each way in which a run can stop.
struct Reasons {
  std::string at_end;     // the method proposes nothing more
  std::string at_budget;  // it does, but the budget is short
};

// `split`: were two experts shown to differ?
inline Reasons usual_reasons(const std::vector<Label>& labels, bool split) {
  const bool all_labelled = std::find(labels.begin(), labels.end(), kUndecided) == labels.end();
  return {all_labelled ? "complete" : "data_exhausted", split ? "budget_spent" : "no_split"};
}

struct Outcome {
  std::vector<Label> labels;
  Reasons reasons;
  Index task = kNone;                  // the one that mattered most
  std::vector<Index> representatives;  // by label
  std::map<std::string, Frame> tables;
};

// Experts who joined later: from `first` up to the next addition's, or to the last.
struct Addition {
  Index first = 0;
  double delta = 0;  // for their labels together
};

// What a method is asked to do.
struct Problem {
  Index experts = 0;
  Index tasks = 0;
  double delta = 0;
  Count budget = 0;
  // The number of groups lies in this range.
  Index fewest_groups = 2;
  Index most_groups = 2;
  std::vector<Label> labels;  // those known beforehand, if any
  std::vector<double> scale;  // what each task's answers have been divided by
  double origin = 0;          // what was taken off them first
  const Noise* noise = &known_noise();
  bool retries = false;             // is an NA a failed query, rather than a lost cell?
  std::vector<Index> likely_tasks;  // where earlier answers suggest looking first, the best first
  std::vector<Addition> additions;
  std::optional<Outcome>
      settled;  // of the experts before the first addition, if their run had ended
};

// A method's own arguments, by name.
struct Settings {
  std::map<std::string, double> values;

  double number(const std::string& name) const {
    const auto found = values.find(name);
    if (found == values.end()) throw BadState(name);
    return found->second;
  }
  bool flag(const std::string& name) const { return number(name) != 0; }
  int whole(const std::string& name, int low, int high) const {
    const double value = number(name);
    if (!(value >= low && value <= high)) throw BadState(name);
    return static_cast<int>(value);
  }
};

// All that a method may know of the world while it runs.
struct Context {
  const Cells& cells;
  const Noise& noise;
  Stream& random;
  Count budget_left;
  // May be called by `propose` while the method's state is whole.
  const Poll& poll;
  const std::vector<Index>& likely_tasks;
  // The driver's account of the whole run so far.
  const std::vector<double>& spent_by_step;
};

class Method {
 public:
  virtual ~Method() = default;

  virtual std::vector<std::string> steps() const { return {"search", "task", "classify"}; }

  // Appends the next requests to an empty batch, or none when the method has reached its end.
  virtual Step propose(Batch& batch, const Context& context) = 0;

  // Takes the answers to the last proposal, entry for entry. A closed cell comes back lost, with
  // the request's count set to zero if it was known to be closed beforehand.
  virtual void absorb(const Batch& batch, const Answers& answers) = 0;

  // Takes an answer from before the run, if it is a method that uses such answers as data.
  virtual void remember(Index /*expert*/, Index /*task*/, double /*value*/) {
    throw BadState("history");
  }

  // May the driver cut a batch down to the budget? If not, a batch that does not fit waits.
  virtual bool takes_short_batches() const = 0;

  // Can it do with fewer answers than it asked for, or none, when queries have failed? If not, the
  // driver asks again until they are whole.
  virtual bool takes_short_answers() const { return true; }

  // May the driver ask this expert once, besides the `pending` batch, to see if anyone answers?
  virtual bool admits_control(Index /*expert*/, const Batch& /*pending*/) { return true; }

  // What is known so far; callable at any time.
  virtual Outcome outcome() const = 0;

  // `pending` is the batch that awaits its answers, for checking that stored state fits it.
  virtual void persist(const Archive& archive, const Batch& pending) = 0;
};

}  // namespace banditclust
