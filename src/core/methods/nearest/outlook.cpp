#include "core/methods/nearest/outlook.h"

#include <algorithm>

namespace banditclust {
namespace {

// The allowance for unlucky failures assumes at least so many terms.
constexpr double kFewestCells = 60;

}  // namespace

bool Outlook::sees_further() const {
  constexpr Index kMostUnasked = 30;
  return unasked_ < kMostUnasked;
}

void Outlook::pass(const TaskSample::Step& step) {
  if (unasked_ == 0) urn_ = std::max(0, step.urn - 1);
  if (!is_unbroken()) return;
  ++found_.next;
  found_.read += step.is_read ? 1 : 0;
  found_.is_due = hoped_.wealth() >= goal_;
}

void Outlook::add_answer(const TaskSample::Step& step, double term, double weight,
                         double flattery) {
  const double estimate = term / step.chance / unit_;
  weight = weight / step.chance / unit_;
  ++found_.terms;
  ++found_.answers;
  found_.flattery += flattery / step.chance / unit_;
  found_.sum += estimate;
  found_.squares += estimate * estimate;
  weights_ += weight;
  plain_sum_ += estimate * step.chance;
  plain_weights_ += weight * step.chance;
  weight_squares_ += weight * weight;
  products_ += weight * estimate;
  if (is_unbroken()) hoped_.add(step, term);
  pass(step);
}

void Outlook::add_nothing(const TaskSample::Step& step) {
  found_.terms += step.is_read ? 1 : 0;
  if (is_unbroken() && !step.is_repeat) hoped_.add(step, 0);
  pass(step);
}

void Outlook::add_blank(const TaskSample::Step& step, bool is_own) {
  ++found_.terms;
  ++found_.blanks;
  found_.own_blanks += is_own ? 1 : 0;
  if (is_unbroken()) hoped_.add_worst(step);
  pass(step);
}

// Suspect cells are asked again too, but the plan counts on no more of them than luck explains.
void Outlook::add_unknown(const TaskSample::Step& step, Index expert, const Context& context) {
  if (!context.cells.dropped(expert) && !context.cells.open(expert, step.task))
    return add_blank(step, true);
  const int failures = context.failures.of(expert, step.task);
  if (failures == 0) {
    ++unasked_;
    return;
  }
  if (is_unbroken()) found_.failed.push_back(step.task);
  if (failures >= Failures::kSuspect &&
      ++suspects_ > context.failures.most_by_luck(failures) * std::max(kFewestCells, found_.terms))
    return add_blank(step, true);
  // Its term is likely to be like those at hand.
  const double usual = found_.answers > 0 ? found_.sum / found_.answers : 0;
  if (is_unbroken()) hoped_.add(step, usual * step.chance * unit_);
  pass(step);
}

Progress Outlook::progress(Claim claim, double tolerance, double margin) const {
  Progress found = found_;
  found.lacking = std::log(goal_) - std::log(hoped_.wealth());
  // An absent cell that is left out of "unlike all" is what keeps the expert from a match.
  if (claim.is_of_tolerance()) found.own_blanks += found.terms - found.answers - found.blanks;
  found.sum -= found.blanks;
  found.squares += found.blanks;
  if (weights_ <= 0) return found;
  // As the urn empties, the terms that were read become the whole sum.
  const double unseen = static_cast<double>(urn_) / tasks_;
  const double ratio = unseen * found_.sum / weights_ + (1 - unseen) * plain_sum_ / plain_weights_;
  // One more term of full size keeps a run of equal ones from looking exact.
  const double residuals =
      std::max(0.0, found_.squares - 2 * ratio * products_ + ratio * ratio * weight_squares_ + 1);
  // From one centre to the other, the ratio goes from -1 to 1.
  const double scale = claim.is_of_tolerance() ? 1 : 0.5;
  found.error = scale * std::sqrt(residuals * unseen) / weights_;
  found.score = claim.is_of_tolerance() ? tolerance + (claim.is_match() ? -ratio : ratio)
                                        : (1 + ratio) / 2 - margin;
  const double all_weights = weights_ * (1 + found.blanks / found.answers);
  found.lead = scale * (ratio * weights_ - found.blanks) / all_weights;
  found.lead_error = scale * std::sqrt((residuals + found.blanks) * unseen) / all_weights;
  return found;
}

}  // namespace banditclust
