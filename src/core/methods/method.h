// A method is a state machine: it proposes a batch, absorbs the answers, and so on until it
// proposes nothing. Answers come divided by their task's sigma, so the noise scale is 1.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/archive.h"
#include "core/batch.h"
#include "core/cells.h"
#include "core/random/stream.h"

namespace banditclust {

using Label = std::int8_t;  // group 0 or 1
constexpr Label kUndecided = -1;
constexpr Range kLabels{kUndecided, 1};

// Every query is booked under one step.
enum class Step : int { search, task, classify };
constexpr int kSteps = 3;

// Returns when work may go on, and throws when it must stop.
using Poll = std::function<void()>;

// All that a method may know of the world.
struct Context {
  const Cells& cells;
  Stream& random;
  Count budget_left;
  // May be called by `propose` while the method's state is whole.
  const Poll& poll;
};

struct Outcome {
  std::vector<Label> labels;
  bool split = false;  // were two experts shown to differ?
  Index task = kNone;
  std::array<Index, 2> representatives{kNone, kNone};  // of groups 0 and 1
  Columns details;                                     // particular to the method
};

class Method {
 public:
  virtual ~Method() = default;

  // Appends the next requests to an empty batch, or none when the method has reached its end.
  virtual Step propose(Batch& batch, const Context& context) = 0;

  // Takes the answers to the last proposal, entry for entry. A closed cell comes back lost, with
  // the request's count set to zero if it was known to be closed beforehand.
  virtual void absorb(const Batch& batch, const Answers& answers) = 0;

  // May the driver cut a batch down to the budget? If not, a batch that does not fit waits.
  virtual bool takes_short_batches() const = 0;

  // What is known so far; callable at any time.
  virtual Outcome outcome() const = 0;

  // `pending` is the batch that awaits its answers, for checking that stored state fits it.
  virtual void persist(const Archive& archive, const Batch& pending) = 0;
};

}  // namespace banditclust
