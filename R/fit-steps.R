#' The three steps, one at a time
#'
#' These run the steps of [method_three_step()] one at a time, for teaching and research. Each
#' result feeds the next.
#'
#' 1. `find_representatives()` finds a *representative*, who is an expert that differs from the
#'    `reference`. With probability at least `1 - delta` it names none from the reference's own
#'    group.
#' 2. `find_task()` finds a task on which the two differ by enough to classify everyone.
#' 3. `classify_experts()` compares each expert with the representative on that task. It shares
#'    Step 2's `delta`.
#'
#' The defaults add up to the procedure at `delta = 0.05`.
#'
#' @inheritParams cluster_experts
#' @inheritParams method_three_step
#' @param delta A number between 0 and 1: this step's own chance of error.
#' @param budget `NULL` or a whole number: the most queries for this step. It defaults to `1e9`, but
#'   must be given for a function bandit.
#' @param representatives The result of `find_representatives()`, or the ids of two experts known
#'   to be in different groups, the reference first.
#' @param task The result of `find_task()`.
#' @return Steps 1 and 2 return a list with the `status`, the `representatives` (the reference
#'   first), the `task` on which they were told apart, their estimated `gap` there, and the step's
#'   own `queries`, `rounds` and `delta`. Each step doubles its effort until a test passes, and
#'   `level` is how far it went. That test took `draws` answers from each of the two, and knew the
#'   gap to within `tolerance`. `classify_experts()` returns a [fit][banditclust_fit], whose
#'   queries, rounds and `delta` are those of the whole chain.
#' @examples
#' set.seed(1)
#' inst <- sparse_instance(n = 20, d = 100, s = 10, gap = 3)
#' bandit <- bandit_gaussian(inst)
#' (pair <- find_representatives(bandit))
#' (task <- find_task(bandit, pair))
#' fit <- classify_experts(bandit, task)
#' same_partition(fit, inst)
#' @export
find_representatives <- function(bandit, delta = 0.025, reference = NULL, budget = NULL) {
  check_bandit(bandit)
  plan <- new_plan(bandit, method_three_step(reference), delta, budget)
  plan$method[c("last", "search_delta")] <- list(1L, plan$delta)
  run_plan(bandit, plan)
}

#' @rdname find_representatives
#' @export
find_task <- function(bandit, representatives, delta = 0.025, budget = NULL) {
  check_bandit(bandit)
  check_given(missing(representatives), "representatives")
  earlier <- if (is.list(representatives)) check_step(representatives, "representatives", 1, bandit)
  pair <- earlier$representatives %||% representatives
  if (length(pair) != 2) {
    refuse("representatives", "two ids, or a result of Step 1", pair)
  }
  plan <- later_plan(bandit, pair, delta, budget)
  plan$method[c("first", "last")] <- list(2L, 2L)
  if (!is.null(earlier)) {
    plan$earlier <- replace(earlier$chain, "earlier_delta", earlier$delta)
  }
  run_plan(bandit, plan)
}

#' @rdname find_representatives
#' @export
classify_experts <- function(bandit, task, budget = NULL) {
  check_bandit(bandit)
  check_step(task, "task", 2, bandit)
  plan <- later_plan(bandit, task$representatives, task$delta, budget)
  plan$method[c("first", "task", "level")] <-
    list(3L, locate(task$task, bandit$tasks, "task"), task$level)
  plan$earlier <- task$chain
  run_plan(bandit, plan)
}

later_plan <- function(bandit, pair, delta, budget) {
  places <- locate(pair, bandit$experts, "representatives", distinct = TRUE)
  plan <- new_plan(bandit, method_three_step(pair[1]), delta, budget)
  plan$method[c("task_delta", "representative")] <- list(plan$delta, places[2])
  plan
}

check_step <- function(x, arg, step, bandit) {
  wanted <- paste0("the result of `", c("find_representatives", "find_task")[step], "()`")
  if (check_class(x, arg, "step", wanted)$step != step) {
    fail("argument", "{.arg {arg}} must be {wanted}, not of Step {x$step}.")
  }
  if (x$status != "complete") {
    fail(
      "argument",
      "{.arg {arg}} comes from a step that ended as {quoted(x$status)}.",
      i = "Run that step again with a larger {.arg budget}. Each try spends its own delta."
    )
  }
  if (
    length(x$chain$by_expert) != length(bandit$experts) ||
      length(x$chain$by_task) != length(bandit$tasks) ||
      !is_same_source(x$bandit, bandit)
  ) {
    fail("argument", "{.arg {arg}} was found on another bandit. Use one bandit for all steps.")
  }
  x
}

#' @export
print.banditclust_step <- function(x, ...) {
  say("Step ", x$step, " of the three-step procedure: ", x$status)
  if (x$status == "complete") {
    say(
      "Experts ",
      paste(encodeString(id_text(x$representatives)), collapse = " and "),
      " differ by about ",
      signif(abs(x$gap), 3),
      " on task ",
      encodeString(id_text(x$task)),
      "."
    )
  }
  say(
    "Queries: ",
    count_text(x$queries),
    " in ",
    counted(x$rounds, "round"),
    ", up to level ",
    x$level
  )
  invisible(x)
}
