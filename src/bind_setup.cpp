#include <chrono>
#include <string>

#include "bind.h"
#include "core/bandits/replay.h"
#include "core/bandits/simulated.h"
#include "core/methods/factory.h"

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
  means.rows = experts;
  if (TYPEOF(bandit["means"]) != VECSXP) {
    means.matrix = doubles(bandit, "means", static_cast<R_xlen_t>(experts) * tasks);
    return means;
  }
  const Rcpp::List instance = bandit["means"];
  means.groups = integers(instance, "groups", experts);
  if (!instance.containsElementNamed("centres")) {
    means.pair = {doubles(instance, "mu_a", tasks), doubles(instance, "mu_b", tasks)};
    return means;
  }
  const Index rows = Rf_length(instance["centres"]) / tasks;
  means.rows = rows;
  means.matrix = doubles(instance, "centres", static_cast<R_xlen_t>(rows) * tasks);
  const auto has_row = [rows](int group) { return group >= 1 && group <= rows; };
  if (!std::all_of(means.groups, means.groups + experts, has_row)) throw BadState("groups");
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

// Places that R counts from 1, up to `size`.
std::vector<Index> places_from(SEXP counted, Index size) {
  std::vector<Index> places = from_zero(Rcpp::as<std::vector<int>>(counted));
  const auto is_place = [=](Index place) { return place >= 0 && place < size; };
  if (!std::all_of(places.begin(), places.end(), is_place)) throw BadState("plan");
  return places;
}

std::vector<Addition> additions_from(const Rcpp::List& list, Index experts) {
  std::vector<Addition> additions;
  if (list.size() == 0) return additions;
  const std::vector<Index> firsts = places_from(list["first"], experts);
  const double* deltas = doubles(list, "delta", size_of(firsts));
  for (std::size_t place = 0; place < firsts.size(); ++place) {
    if (firsts[place] <= (place > 0 ? firsts[place - 1] : 1)) throw BadState("additions");
    additions.push_back({firsts[place], deltas[place]});
  }
  return additions;
}

Examples examples_from(const Rcpp::List& list, Index experts, Index most_names) {
  Examples examples;
  if (list.size() == 0) return examples;
  const std::vector<Index> places = places_from(list["expert"], experts);
  const std::vector<Index> names = places_from(list["name"], most_names);
  if (names.size() != places.size()) throw BadState("examples");
  for (std::size_t row = 0; row < places.size(); ++row)
    examples.push_back({places[row], names[row]});
  return examples;
}

Prices prices_from(SEXP given, Index tasks, std::uint64_t seed) {
  auto each = Rcpp::as<std::vector<double>>(given);
  const auto is_price = [](double price) { return price >= 1 && std::isfinite(price); };
  if (!(each.empty() || size_of(each) == tasks) || !std::all_of(each.begin(), each.end(), is_price))
    throw BadState("prices");
  return {std::move(each), Stream(seed, Role::prices)};
}

std::shared_ptr<const Knowledge> knowledge_from(const Rcpp::List& list, Index experts,
                                                Index tasks) {
  if (list.size() == 0) return nullptr;
  Columns columns = columns_from(list);
  return std::make_shared<const Knowledge>(Archive(columns, Archive::Mode::read), experts, tasks);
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
  const int* groups = integers(setup, "k", 2);
  if (groups[0] < 1 || groups[0] > groups[1]) throw BadState("k");
  Problem problem;
  problem.experts = experts;
  problem.tasks = tasks;
  problem.fewest_groups = groups[0];
  problem.most_groups = groups[1];
  problem.delta = Rcpp::as<double>(setup["delta"]);
  problem.mistakes = Rcpp::as<double>(setup["mistakes"]);
  problem.lenient_share = Rcpp::as<double>(setup["lenient_share"]);
  problem.independent_trials = Rcpp::as<bool>(setup["independent_trials"]);
  problem.budget = Rcpp::as<double>(setup["budget"]);
  problem.allowance = {Rcpp::as<double>(setup["rounds"]), Rcpp::as<double>(setup["per_expert"])};
  problem.noise = &noise_named(Rcpp::as<std::string>(setup["noise"]));
  problem.scale.assign(scale, scale + tasks);
  problem.origin = Rcpp::as<double>(setup["origin"]);
  problem.retries = Rcpp::as<bool>(setup["retries"]);
  problem.labels = from_zero(Rcpp::as<std::vector<int>>(setup["labels"]));
  problem.likely_tasks = places_from(setup["likely_tasks"], tasks);
  problem.examples = examples_from(setup["examples"], experts, groups[1]);
  problem.additions = additions_from(setup["additions"], experts);
  problem.known = knowledge_from(setup["known"], experts, tasks);
  const auto seed = static_cast<std::uint64_t>(whole_draws(Rcpp::as<double>(setup["seed"])));
  problem.prices = prices_from(setup["prices"], tasks, seed);
  const Cells cells(experts, tasks, bandit ? bandit->pattern() : std::nullopt,
                    Rcpp::as<int>(setup["absent"]));
  start = [=, name = Rcpp::as<std::string>(setup["core"]),
           settings = Settings{columns_from(setup["settings"])}] {
    return Driver(make_method(name, problem, settings), cells, problem, seed);
  };
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of what std::function owns

Columns columns_from(const Rcpp::List& list) {
  Columns columns;
  if (list.size() == 0) return columns;
  const Rcpp::CharacterVector names = list.names();
  for (R_xlen_t place = 0; place < names.size(); ++place)
    columns[Rcpp::as<std::string>(names[place])] = Rcpp::as<std::vector<double>>(list[place]);
  return columns;
}

Rcpp::IntegerVector from_one(const std::vector<Index>& places) {
  Rcpp::IntegerVector counted(Rcpp::no_init(size_of(places)));
  std::transform(places.begin(), places.end(), counted.begin(),
                 [](Index place) { return place == kNone ? NA_INTEGER : place + 1; });
  return counted;
}

std::vector<Index> from_zero(std::vector<int> counted) {
  for (int& place : counted) place = place < 1 ? kNone : place - 1;
  return counted;
}

Rcpp::NumericVector means_of(const Answers& answers) {
  Rcpp::NumericVector means(Rcpp::no_init(size_of(answers)));
  std::transform(answers.begin(), answers.end(), means.begin(),
                 [](const Answer& answer) { return answer.count > 0 ? answer.mean : NA_REAL; });
  return means;
}

Rcpp::NumericVector named_by_step(const std::vector<double>& queries,
                                  const std::vector<std::string>& steps) {
  Rcpp::NumericVector named(queries.begin(), queries.end());
  named.names() = steps;
  return named;
}

Poll paced_poll(Poll tick) {
  using Clock = std::chrono::steady_clock;
  return [last = Clock::now(), tick = std::move(tick)]() mutable {
    constexpr std::chrono::milliseconds kPollEvery{50};
    if (Clock::now() < last + kPollEvery) return;
    last = Clock::now();
    poll_r();
    tick();
  };
}

void poll_r() {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

}  // namespace banditclust
