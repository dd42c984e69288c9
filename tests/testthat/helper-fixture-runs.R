# Stored runs with added experts, a history or a range of k. tools/make-fixtures.R stops each case
# at each of its `stages`, as a study and as a fit.

fixture_newcomers <- c("n1", "n2", "n3", "n4")

# Groups take turns among the experts, and each has two tasks of its own.
fixture_world <- function(k, newcomers = 0) {
  experts <- c(fixture_experts, fixture_newcomers[seq_len(newcomers)])
  truth <- stats::setNames(rep_len(seq_len(k), length(experts)), experts)
  answer <- function(expert, task) {
    stats::rnorm(length(expert), 6 * (match(task, fixture_tasks) %% 3 + 1 == truth[expert]), 4)
  }
  list(experts = experts, truth = truth, answer = answer)
}

# `groups` is the true number. `added` says when experts join: once so many have labels, or at the
# "end" of the run so far. Each addition brings two. A case has fixtures `since` that format.
fixture_runs <- local({
  case <- function(
    groups,
    k = groups,
    added = list(),
    history = FALSE,
    method = NULL,
    since = 4,
    job = NULL
  ) {
    as.list(environment())
  }
  job <- list(prices = c(0.5, 0.6, 0.4, 3, 9, 1), known = c(`01` = "x", `02` = "y"), mistakes = 0.1)
  list(
    `added-early` = case(2, added = list(0)),
    `added-midway` = case(2, added = list(4)),
    `added-late` = case(2, added = list("end")),
    `added-twice` = case(2, added = list(4, "end")),
    `added-many-early` = case(3, added = list(0)),
    `added-many-midway` = case(3, added = list(5)),
    `added-many-late` = case(3, added = list("end")),
    `added-range-late` = case(3, 2:5, added = list("end", "end")),
    `added-estimated` = case(2, added = list("end"), method = method_sequential(0, "estimated")),
    history = case(2, history = TRUE),
    `history-many` = case(3, history = TRUE),
    `history-mixture` = case(3, history = TRUE, method = method_mixture(rounds = 6)),
    range = case(3, 2:5),
    `range-mixture` = case(3, 2:5, method = method_mixture(rounds = 6)),
    `added-mixture` = case(3, added = list(0), method = method_mixture(rounds = 6), since = 7),
    `added-batched` = case(3, added = list("end"), method = method_batched(12), since = 7),
    priced = case(3, since = 8, job = job),
    # With `mistakes`, as in formats 8 and 9, a mixture mostly stops short of the exact groups.
    `priced-mixture` = case(3, method = method_mixture(rounds = 6), since = 8, job = job[1:2]),
    `priced-batched` = case(3, method = method_batched(12), since = 8, job = job)
  )
})

fixture_stages <- c("start", "midway", "end")

fixture_run_world <- function(case) fixture_world(case$groups, 2 * length(case$added))

fixture_world_bandit <- function(world, f = world$answer) {
  bandit_function(f, world$experts, fixture_tasks, 4)
}
