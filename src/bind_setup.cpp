#include <string>

#include "bind.h"
#include "core/bandits/replay.h"
#include "core/bandits/simulated.h"
#include "core/methods/halving.h"
#include "core/methods/sequential/sequential.h"
#include "core/methods/table/once.h"
#include "core/methods/table/uniform.h"
#include "core/methods/three_step.h"

namespace banditclust {
namespace {

// The core borrows these arrays, so they are checked and never converted.
SEXP array(const Rcpp::List& list, const char* name, int type, R_xlen_t length) {
  SEXP found = list[name];
  if (TYPEOF(found) != type || XLENGTH(found) != length) throw BadState(name);
  return found;
}
const double* doubles(const Rcpp::List& list, const char* name, R_xlen_t length) {
  return REAL(array(list, name, REALSXP, length));
}
const int* integers(const Rcpp::List& list, const char* name, R_xlen_t length) {
  return INTEGER(array(list, name, INTSXP, length));
}

Means means_from(const Rcpp::List& bandit, Index experts, Index tasks) {
  Means means;
  means.experts = experts;
  if (TYPEOF(bandit["means"]) != VECSXP) {
    means.matrix = doubles(bandit, "means", static_cast<R_xlen_t>(experts) * tasks);
    return means;
  }
  const Rcpp::List instance = bandit["means"];
  means.groups = integers(instance, "groups", experts);
  means.rows = {doubles(instance, "mu_a", tasks), doubles(instance, "mu_b", tasks)};
  return means;
}

std::unique_ptr<Bandit> replay_from(const Rcpp::List& record, Index experts, Index tasks) {
  const Index* task_start = integers(record, "task_start", tasks + 1);
  const Index cells = task_start[tasks];
  const Index* cell_experts = integers(record, "expert", cells);
  const Index* value_start = integers(record, "value_start", static_cast<R_xlen_t>(cells) + 1);
  const bool whole = task_start[0] == 0 && std::is_sorted(task_start, task_start + tasks + 1) &&
                     value_start[0] == 0 && std::is_sorted(value_start, value_start + cells + 1) &&
                     std::all_of(cell_experts, cell_experts + cells,
                                 [=](Index i) { return i >= 0 && i < experts; });
  if (!whole) throw BadState("record");
  return std::make_unique<Replay>(Pattern{task_start, cell_experts}, value_start,
                                  doubles(record, "value", value_start[cells]));
}

ThreeStepPlan plan_from(const Rcpp::List& method, Index experts, Index tasks) {
  const auto within = [&method](const char* name, int low, int high) {
    const int value = Rcpp::as<int>(method[name]);
    if (value < low || value > high) throw BadState(name);
    return value;
  };
  ThreeStepPlan plan;
  const int first = within("first", 1, kSteps);
  plan.first = static_cast<Step>(first - 1);
  plan.last = static_cast<Step>(within("last", first, kSteps) - 1);
  plan.search_delta = Rcpp::as<double>(method["search_delta"]);
  plan.task_delta = Rcpp::as<double>(method["task_delta"]);
  plan.reference = within("reference", 1, experts) - 1;
  plan.representative = within("representative", first > 1 ? 1 : 0, experts) - 1;
  plan.task = within("task", first > 2 ? 1 : 0, tasks) - 1;
  plan.level = within("level", 1, ThreeStep::kMaxLevel);
  return plan;
}

using MakeMethod = std::function<std::unique_ptr<Method>()>;

template <class Chosen, class... Arguments>
MakeMethod maker(Arguments... arguments) {
  return [=] { return std::make_unique<Chosen>(arguments...); };
}

MakeMethod method_from(const Rcpp::List& method, Index experts, const std::vector<double>& sigma,
                       Count budget) {
  const Index tasks = size_of(sigma);
  const auto name = Rcpp::as<std::string>(method["name"]);
  const auto number = [&method](const char* field) { return Rcpp::as<double>(method[field]); };
  if (name == "sequential") {
    return maker<Sequential>(experts, tasks, number("delta"), Tuning(number("haste")));
  }
  if (name == "three_step")
    return maker<ThreeStep>(experts, tasks, plan_from(method, experts, tasks));
  if (name == "uniform") return maker<Uniform>(experts, tasks, number("known_noise") != 0);
  if (name == "once") return maker<Once>(experts, tasks, number("confidence"));
  if (name == "halving") {
    return maker<Halving>(experts, sigma, budget, number("absolute") != 0, number("history") != 0);
  }
  throw BadState("method");
}

}  // namespace

std::unique_ptr<Bandit> bandit_from(const Rcpp::List& bandit) {
  const auto kind = Rcpp::as<std::string>(bandit["kind"]);
  const Index experts = Rf_length(bandit["experts"]);
  const Index tasks = Rf_length(bandit["tasks"]);
  if (kind == "function" || kind == "study") return nullptr;
  if (kind == "replay") return replay_from(bandit["record"], experts, tasks);
  const Means means = means_from(bandit, experts, tasks);
  if (kind == "gaussian") return gaussian_bandit(means, doubles(bandit, "noise", tasks));
  if (kind == "uniform") return uniform_bandit(means, doubles(bandit, "noise", tasks));
  if (kind == "bernoulli") return bernoulli_bandit(means);
  throw BadState("kind");
}

Job::Job(const Rcpp::List& setup) {
  const Rcpp::List source = setup["bandit"];
  const Index experts = Rf_length(source["experts"]);
  const Index tasks = Rf_length(source["tasks"]);
  if (experts < 1 || tasks < 1) throw BadState("experts");
  bandit = bandit_from(source);
  const double* scale = doubles(setup, "scale", tasks);
  const std::vector<double> sigma(scale, scale + tasks);
  const Count budget = whole_draws(Rcpp::as<double>(setup["budget"]));
  const auto seed = static_cast<std::uint64_t>(whole_draws(Rcpp::as<double>(setup["seed"])));
  const Cells cells(experts, tasks, bandit ? bandit->pattern() : std::nullopt);
  start = [=, make = method_from(setup["method"], experts, sigma, budget)] {
    return Driver(make(), cells, sigma, budget, seed);
  };
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of what std::function owns

Rcpp::IntegerVector groups_from(const std::vector<Label>& labels) {
  Rcpp::IntegerVector groups(Rcpp::no_init(size_of(labels)));
  std::transform(labels.begin(), labels.end(), groups.begin(),
                 [](Label label) { return label == kUndecided ? NA_INTEGER : label + 1; });
  return groups;
}

void poll_r() {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

const char* name_of(Status status) {
  constexpr std::array kNames{"in_progress", "complete", "budget_spent", "no_split",
                              "data_exhausted"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace banditclust
