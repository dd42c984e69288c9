// State as named columns of doubles. One `persist(Archive)` function both writes and reads an
// object, so the two directions cannot drift apart. docs/study-format.md lists the rules.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/batch.h"

namespace banditclust {

using Columns = std::map<std::string, std::vector<double>>;

struct BadState : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The values that a stored field may take, ends included.
struct Range {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};
inline Range below(Index size) { return {0, static_cast<double>(size) - 1}; }
inline Range none_or_below(Index size) { return {kNone, static_cast<double>(size) - 1}; }
constexpr Range kFinite{std::numeric_limits<double>::lowest(), std::numeric_limits<double>::max()};
constexpr Range kPositive{std::numeric_limits<double>::min(), kFinite.high};
constexpr Range kCounts{0, static_cast<double>(kMaxCount)};

template <class Record>
struct Span {
  Record* first;
  std::size_t count;

  Record* begin() const { return first; }
  Record* end() const { return first + count; }
  std::size_t size() const { return count; }
};

class Archive {
 public:
  enum class Mode { write, read };
  Archive(Columns& columns, Mode mode) : columns_(&columns), mode_(mode) {}

  bool reading() const { return mode_ == Mode::read; }

  Archive scope(const std::string& name) const {
    Archive inner = *this;
    inner.prefix_ += name + ".";
    return inner;
  }

  bool has(const std::string& name) const { return columns_->count(prefix_ + name) > 0; }

  // For a part that a run may start without.
  bool lacks(const std::string& name) const { return reading() && !has(name); }

  // From here on, the state is that of a run among the first `experts`. Others have joined since.
  Archive among(Index experts) const {
    Archive changed = *this;
    changed.experts_ = experts;
    return changed;
  }
  // Those of the records, `each` for each expert, that the state covers.
  template <class Record>
  Span<Record> by_expert(std::vector<Record>& records, Index each = 1) const {
    return {records.data(), std::min(records.size(), static_cast<std::size_t>(experts_) * each)};
  }

  void require(bool holds, const std::string& name) const {
    if (!holds) throw BadState(prefix_ + name);
  }

  // One field of every record. The first field read after `length()` finds the records in place.
  template <class Records, class Field>
  void field(const std::string& name, Records&& records, Field field, Range range = {}) const {
    std::vector<double>& column = (*columns_)[prefix_ + name];
    if (!reading()) column.resize(records.size());
    require(column.size() == records.size(), name);
    auto stored = column.begin();
    for (auto& record : records) {
      auto& member = std::invoke(field, record);
      if (reading()) {
        member = checked<std::decay_t<decltype(member)>>(*stored, range, name);
      } else {
        *stored = static_cast<double>(member);
      }
      ++stored;
    }
  }

  // Gives `records` the length of the stored column `name`.
  template <class Record>
  void length(const std::string& name, std::vector<Record>& records) const {
    if (!reading()) return;
    const auto found = columns_->find(prefix_ + name);
    require(found != columns_->end(), name);
    records.resize(found->second.size());
  }

  // Numbers whose quantity is known beforehand.
  template <class Numbers>
  void fixed(const std::string& name, Numbers&& numbers, Range range = {}) const {
    field(
        name, numbers, [](auto& number) -> auto& { return number; }, range);
  }

  template <class Number>
  void list(const std::string& name, std::vector<Number>& numbers, Range range = {}) const {
    length(name, numbers);
    fixed(name, numbers, range);
  }

  template <class Number>
  void value(const std::string& name, Number& number, Range range = {}) const {
    std::vector<std::reference_wrapper<Number>> one{number};
    field(
        name, one, [](auto& held) -> Number& { return held.get(); }, range);
  }

  // From here on, tallies are stored with their squares or without.
  Archive with_squares(bool squares) const {
    Archive changed = *this;
    changed.squares_ = squares;
    return changed;
  }
  bool has_squares() const { return squares_; }

  // The tally that `tally` picks from each record.
  template <class Records, class Pick>
  void tallies(Records& records, Pick tally) const {
    const auto part = [&tally](double Tally::*member) {
      return
          [&tally, member](auto& record) -> double& { return std::invoke(tally, record).*member; };
    };
    field("count", records, part(&Tally::count), kCounts);
    field("mean", records, part(&Tally::mean));
    if (squares_) field("squares", records, part(&Tally::squares), {0});
  }

  template <class Records>
  void tallies(Records& records) const {
    tallies(records, [](Tally& tally) -> Tally& { return tally; });
  }

  void requests(Batch& batch, Index experts, Index tasks, Range counts = kCounts) const {
    length("expert", batch);
    field("expert", batch, &Request::expert, below(experts));
    field("task", batch, &Request::task, below(tasks));
    field("count", batch, &Request::count, counts);
  }

  // Search heuristics may change between releases. Their scratch carries a revision, and is
  // skipped when another revision wrote it.
  bool same_revision(int current) const {
    int stored = current;
    value("revision", stored);
    return stored == current;
  }

 private:
  template <class Number>
  Number checked(double stored, Range range, const std::string& name) const {
    if constexpr (std::is_enum_v<Number>) {
      return static_cast<Number>(checked<std::underlying_type_t<Number>>(stored, range, name));
    } else {
      bool valid = stored >= range.low && stored <= range.high;
      if constexpr (std::is_integral_v<Number>) {
        valid = valid && stored == std::floor(stored) && std::abs(stored) <= kCounts.high &&
                stored >= static_cast<double>(std::numeric_limits<Number>::min()) &&
                stored <= static_cast<double>(std::numeric_limits<Number>::max());
      }
      if (!valid) require(false, name);
      return static_cast<Number>(stored);
    }
  }

  Columns* columns_;
  Mode mode_;
  bool squares_ = false;
  Index experts_ = std::numeric_limits<Index>::max();
  std::string prefix_;
};

}  // namespace banditclust
