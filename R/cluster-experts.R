#' Sort experts into two groups
#'
#' Chooses the queries, stops by itself, and returns the groups. With the default method they are
#' exactly right with probability at least `1 - delta`, if the [model][banditclust-package] holds.
#'
#' A long run shows its progress and can be interrupted; see [resume_clustering()].
#'
#' @param bandit A bandit: where the answers come from. See [bandit_gaussian()],
#'   [bandit_function()] and [bandit_replay()].
#' @param delta A number between 0 and 1: the greatest allowed chance that any label is wrong.
#'   Methods with no guarantee ignore it.
#' @param method A method: [method_sequential()], [method_three_step()], [method_once()] or
#'   [method_uniform()].
#' @param budget `NULL` or a whole number: the most queries to spend. It is never exceeded, and
#'   a round that is of use only whole is not begun unless it fits. It defaults to `1e9`, but must
#'   be given for a function bandit and for [method_uniform()].
#' @return A [fit][banditclust_fit].
#' @examples
#' set.seed(1)
#' inst <- sparse_instance(n = 200, d = 500, s = 20, gap = 1.5)
#' fit <- cluster_experts(bandit_gaussian(inst), delta = 0.05)
#' fit
#' same_partition(fit$groups, inst$groups)
#' @export
cluster_experts <- function(bandit, delta = 0.05, method = method_sequential(), budget = NULL) {
  check_bandit(bandit)
  plan <- new_plan(bandit, method, delta, budget)
  if (is_pac(method) && has_single_values(bandit)) {
    advise(c(
      "!" = "This table has one value a cell, so asking a cell again adds nothing.",
      i = "{.code method = method_once()} is made for such tables."
    ))
  }
  warn_of_misfit(run_plan(bandit, plan))
}

has_single_values <- function(bandit) {
  bandit$kind == "replay" && length(bandit$record$value) == length(bandit$record$expert)
}

run_plan <- function(bandit, plan, state = NULL, journal = NULL, build = new_fit) {
  with_run(bandit, plan, state, function(run, setup) {
    ended <- if (is_paid(bandit)) {
      drive_function(run, bandit, journal %||% new_journal())
    } else {
      drive_builtin(run)
    }
    if (is.null(ended$problem)) {
      return(build(run, setup, plan, ended$journal))
    }
    fit <- new_fit(run, setup, plan, ended$journal)
    raise_problem(ended, fit, if (is_paid(bandit)) raw_answers(fit))
  })
}

#' Go on with a run that stopped
#'
#' `resume_clustering()` takes up a run that failed, was interrupted or spent its budget, exactly
#' where it stood. No answer that was taken is asked for again, and the guarantee covers the run as
#' a whole, however often it is resumed. It assumes that failures do not depend on the answers (see
#' [bandit_function()]), and that you resume from the latest fit: going back to an earlier one for
#' another try spends `delta` again.
#'
#' `rescued_fit()` gives the fit so far of the last run that failed or was interrupted in this R
#' process. It is also the `fit` field of that condition.
#'
#' @param fit A fit from [cluster_experts()] or an earlier resumption. It may have been saved with
#'   [saveRDS()].
#' @param bandit The run's bandit, or one like it with the same ids and `sigma`, such as a mended
#'   function.
#' @param extra_budget A whole number: queries to add to the budget.
#' @return A [fit][banditclust_fit] of the whole run. A complete fit comes back unchanged.
#'   `rescued_fit()` returns `NULL` if no run has stopped early.
#' @examples
#' answer <- function(expert, task) rnorm(length(expert), mean = expert %% 2)
#' bandit <- bandit_function(answer, experts = 30, tasks = 5, sigma = 1)
#' fit <- cluster_experts(bandit, budget = 300)
#' fit$status
#' resume_clustering(fit, bandit, extra_budget = 10000)
#'
#' broken <- bandit_function(function(expert, task) stop("down"), 30, 5, sigma = 1)
#' try(cluster_experts(broken, budget = 10000))
#' resume_clustering(rescued_fit(), bandit)$status
#' @export
resume_clustering <- function(fit, bandit, extra_budget = 0) {
  check_fit(fit)
  check_bandit(bandit)
  same <- identical(id_text(bandit$experts), names(fit$groups)) &&
    identical(id_text(bandit$tasks), id_text(fit$tasks)) &&
    identical(bandit$sigma, fit$sigma) &&
    is_paid(bandit) == !is.null(fit$journal) &&
    (bandit$kind == "replay") == (fit$source == "replay")
  if (!same) {
    fail(
      "argument",
      c(
        "{.arg bandit} is not the one that {.arg fit} was run on.",
        i = "It must be of the same kind, with the same experts, tasks and sigma."
      )
    )
  }
  plan <- extend_plan(fit$resume$plan %||% fit, bandit, extra_budget)
  if (is.null(fit$resume)) {
    return(fit)
  }
  check_format(fit$resume$format, "fit")
  if (!identical(fit$resume$checksum, resume_checksum(fit$resume, fit$journal))) {
    fail("state", "{.arg fit} was damaged or edited, so its run cannot go on.")
  }
  warn_of_misfit(run_plan(bandit, plan, fit$resume$state, fit$journal))
}

last_stop <- new.env(parent = emptyenv())

#' @rdname resume_clustering
#' @export
rescued_fit <- function() last_stop$fit

# Passes on what stopped a run, with all that it had paid for.
raise_problem <- function(ended, fit, observations) {
  problem <- ended$problem
  kept <- list(fit = fit, observations = observations, rejected = ended$rejected)
  hint <- if (!is.null(fit)) {
    last_stop$fit <- fit
    "Nothing is lost: {.code resume_clustering(rescued_fit(), bandit)} goes on from here."
  }
  if (inherits(problem, "interrupt")) {
    signalCondition(structure(
      c(list(message = "Interrupted.", call = NULL), kept),
      class = c("banditclust_interrupt", "interrupt", "condition")
    ))
    advise(c("Interrupted.", i = hint))
    invokeRestart("abort")
  }
  kind <- if (inherits(problem, "banditclust_error_limit")) "limit" else "callback"
  fail(
    kind,
    c("The run stopped early.", i = if (kind == "callback") hint),
    parent = problem,
    fit = fit,
    observations = observations,
    rejected = ended$rejected
  )
}
