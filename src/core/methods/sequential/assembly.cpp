// The sequential method as the user has it: for two groups or for many, then its check, and then
// trials and a check for each batch of experts who were added later.
#include "core/methods/checks/checked.h"
#include "core/methods/many_groups/many_groups.h"
#include "core/methods/newcomers/newcomers.h"
#include "core/methods/sequential/sequential.h"

namespace banditclust {
namespace {

// Stands in for a run that had ended before experts were added.
class Settled final : public Method {
 public:
  explicit Settled(Outcome outcome) : outcome_(std::move(outcome)) {}

  Step propose(Batch& /*batch*/, const Context& /*context*/) override { return kClassifyStep; }
  void absorb(const Batch& /*batch*/, const Answers& /*answers*/) override {}
  bool takes_short_batches() const override { return true; }
  Outcome outcome() const override { return outcome_; }
  void persist(const Archive& archive, const Batch& pending) override {
    archive.require(pending.empty(), "settled");
  }

 private:
  Outcome outcome_;
};

}  // namespace

std::unique_ptr<Method> make_sequential(const Problem& problem, const Settings& settings) {
  const Tuning tuning(settings.number("haste"));
  const CheckSize size{settings.number("verify"), settings.flag("verify_by_search")};
  const std::vector<Addition>& additions = problem.additions;
  Problem so_far = problem;
  if (!additions.empty()) so_far.experts = additions.front().first;

  std::unique_ptr<Method> method;
  if (problem.settled) {
    method = std::make_unique<Settled>(*problem.settled);
  } else if (problem.most_groups == 2) {
    method = with_check(std::make_unique<Sequential>(so_far, tuning), so_far, size, "check");
  } else {
    method = with_check(std::make_unique<ManyGroups>(so_far, tuning), so_far, size, "check");
  }
  for (std::size_t place = 0; place < additions.size(); ++place) {
    so_far.experts = place + 1 < additions.size() ? additions[place + 1].first : problem.experts;
    const std::string scope = "added." + std::to_string(place);
    method =
        std::make_unique<Newcomers>(std::move(method), so_far, additions[place], tuning, scope);
    method = with_check(std::move(method), so_far, {size.share}, scope + ".check");
  }
  return method;
}

}  // namespace banditclust
