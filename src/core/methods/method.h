// A method is a state machine: it proposes a batch, absorbs the answers, and so on until it
// proposes nothing. Answers come on the scale that the problem's `Noise` expects.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "core/context.h"
#include "core/outcome.h"
#include "core/problem.h"

namespace banditclust {

// A method's own arguments, by name.
struct Settings {
  Columns values;

  const std::vector<double>& numbers(const std::string& name) const {
    const auto found = values.find(name);
    if (found == values.end()) throw BadState(name);
    return found->second;
  }
  double number(const std::string& name) const {
    if (numbers(name).size() != 1) throw BadState(name);
    return numbers(name).front();
  }
  const std::vector<double>& by_task(const std::string& name, Index tasks) const {
    if (size_of(numbers(name)) != tasks) throw BadState(name);
    return numbers(name);
  }
  // The length of a column that may be left out.
  Index rows(const std::string& name) const {
    return values.count(name) > 0 ? size_of(numbers(name)) : 0;
  }
  double at(const std::string& name, Index row) const {
    if (row >= rows(name)) throw BadState(name);
    return numbers(name)[row];
  }
  // One of `size` places, which R counts from 1. NA is none, where that is allowed.
  Index place(const std::string& name, Index row, Index size, bool may_be_none = false) const {
    const double value = at(name, row);
    if (may_be_none && std::isnan(value)) return kNone;
    if (!(value >= 1 && value <= size)) throw BadState(name);
    return static_cast<Index>(value) - 1;
  }
  bool flag(const std::string& name) const { return number(name) != 0; }
  int whole(const std::string& name, int low, int high) const {
    const double value = number(name);
    if (!(value >= low && value <= high)) throw BadState(name);
    return static_cast<int>(value);
  }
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

  // Takes single answers in place of all that it has had, if it is a method that uses them as data:
  // those from before the run, or those and the run's own once some were corrected.
  virtual void remember(const Batch& /*cells*/, const Answers& /*answers*/,
                        const Context& /*context*/) {
    throw BadState("history");
  }

  // May the driver cut a batch down to the budget? If not, a batch that does not fit waits.
  virtual bool takes_short_batches() const { return false; }
  // May a batch that waits for more budget be dropped, so that newcomers need not wait behind it?
  virtual bool plans_afresh() const { return false; }

  // Can it do with fewer answers than it asked for, or none, when queries have failed? If not, the
  // driver asks again until they are whole.
  virtual bool takes_short_answers() const { return true; }

  // Does it want the answers that a cell gave in the round in which an NA closed it?
  virtual bool takes_closing_answers() const { return false; }

  // May the driver ask this cell of its own accord: as a control, to see if anyone answers, or
  // again after a round with no answer? It sees to the caps.
  virtual bool admits_query(Index /*expert*/, Index /*task*/) const { return true; }
  // Takes the controls' answers, if it is a method that can use any answer. False if not.
  virtual bool overhear(const Batch& /*controls*/, const Answers& /*answers*/) { return false; }

  // The run had ended, and has been given more budget. False if it had given up on nobody.
  virtual bool take_up_undecided() { return false; }
  // Cells that were taken to be absent are no longer known, so what rests on them must be tested
  // again.
  virtual void reconsider(const Context& /*context*/) {}

  // What is known so far; callable at any time.
  virtual Outcome outcome() const = 0;

  // If it keeps its cells: each one's `expert`, `task`, `draws` and mean `value`. On a categorical
  // task, a cell has a row for each option that it gave.
  virtual Frame cells_read() const { return {}; }

  // `pending` is the batch that awaits its answers, for checking that stored state fits it.
  virtual void persist(const Archive& archive, const Batch& pending) = 0;
};

}  // namespace banditclust
