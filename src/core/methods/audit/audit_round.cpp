#include "core/methods/audit/audit_round.h"

#include <algorithm>

namespace banditclust {

// Prices are not heeded here, since dear tasks are where cheating pays.
ScreeningOrder::ScreeningOrder(const References& references, const std::vector<Index>& tasks,
                               double fresh, const Context& context) {
  if (references.empty()) return;
  const std::vector<Index>& kept = references.kept_tasks();
  std::vector<Index> known;
  std::vector<Index> others;
  for (const Index place : context.random.permutation(size_of(tasks))) {
    const Index task = tasks[place];
    (std::binary_search(kept.begin(), kept.end(), task) ? known : others).push_back(task);
  }
  fresh_ = static_cast<Index>(std::min<double>(fresh, size_of(others)));
  kept_ = size_of(known);
  order_ = std::move(others);
  order_.insert(order_.begin() + fresh_, known.begin(), known.end());
}

// Members start at different kept tasks, lest one odd task cast suspicion on them all.
Index ScreeningOrder::next(Index expert, bool is_reference, Stream& random) {
  const bool is_first = cursors_.empty();
  const auto [found, is_new] = cursors_.try_emplace(expert);
  Cursor& cursor = found->second;
  const Index skipped = is_reference ? fresh_ : 0;
  const Index shared = fresh_ + kept_ - skipped;
  if (is_new && !is_first) cursor.start = random.below(shared);
  const Index place = cursor.taken++;
  if (place < shared) return order_[skipped + (cursor.start + place) % shared];
  return !is_reference && place < size_of(order_) ? order_[place] : kNone;
}

Index AuditRound::add(Index expert, Index task) {
  if (!context_.cells.open(expert, task) || cost_ + context_.prices[task] > context_.spendable())
    return kNone;
  entries_.emplace(std::pair(expert, task), size_of(batch_));
  batch_.push_back({expert, task, 1});
  cost_ += context_.prices[task];
  return size_of(batch_) - 1;
}

Index AuditRound::ask(Index expert, Index task, bool anew) {
  if (anew || rules_.repeats) return add(expert, task);
  if (watch_.experts().at(expert).answers.count(task) > 0) return kNone;
  const auto found = entries_.find({expert, task});
  return found != entries_.end() ? found->second : add(expert, task);
}

void AuditRound::ask_references(const References& references, Index task) {
  const std::vector<Index> lacking = references.lacking(task, context_.cells);
  for (const Index member : lacking) {
    const auto needed = std::count(lacking.begin(), lacking.end(), member);
    if (static_cast<std::ptrdiff_t>(entries_.count({member, task})) < needed) add(member, task);
  }
}

bool AuditRound::draw(Index expert, Index bet, ScreeningOrder& order) {
  const Watch::Expert& own = watch_.experts().at(expert);
  const References& references = watch_.references(own.label);
  const Contrast* contrast = watch_.contrast(expert, bet);
  const bool on_trial = own.bets[bet].is_on_trial();
  const Prices& prices = context_.prices;
  // A trial's draw is made only if any task could be paid for, since leaving out the dear ones
  // would bias it.
  const double dearest = on_trial && prices.vary() ? prices[prices.ascending().back()] : 1;
  const Index queries = 1 + (contrast == nullptr && on_trial ? references.answers_a_task() : 0);
  if (cost_ + queries * dearest > context_.spendable()) return false;

  Stream& random = context_.random;
  const bool is_reference = references.has(expert);
  const std::vector<Index>& list = is_reference ? references.kept_tasks() : tasks_;
  Index task = kNone;
  if (contrast != nullptr) {
    task = contrast->terms[random.below(contrast->terms.size())].task;
  } else {
    task = on_trial ? list[random.below(list.size())] : order.next(expert, is_reference, random);
    if (task == kNone) return false;
    const bool lacks_standard =
        !references.lacking(task, context_.cells).empty() && !watch_.trusts(own.label);
    if (lacks_standard || !context_.cells.open(expert, task)) {
      draws_.push_back({expert, bet, task, kNone, on_trial});
      return true;
    }
    ask_references(references, task);
  }
  draws_.push_back({expert, bet, task, ask(expert, task, on_trial && !rules_.reuses), on_trial});
  return true;
}

}  // namespace banditclust
