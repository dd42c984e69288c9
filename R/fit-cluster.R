#' Sort experts into groups
#'
#' Experts, such as workers, models or samples, fall into a few hidden groups. A *query* shows one
#' expert's answer on one task. This function chooses the queries, stops by itself, and returns the
#' groups. Given a table, it sorts the rows.
#'
#' With [method_sequential()], the groups are exactly right with probability at least `1 - delta`,
#' if [its assumptions][banditclust-package] hold. [method_features()] helps you to choose among the
#' methods. [Prices, known experts, earlier answers and tolerated mistakes][banditclust_savings] can
#' all make a job cheaper. A long run shows its progress, and can be interrupted and
#' [resumed][resume_clustering()].
#'
#' @section The number of groups:
#' If you know the number of groups, give it as `k`. The labels are then right if there are no more
#' than that. If there are fewer, a method with a guarantee looks for the missing ones until its
#' budget ends. It then labels only one expert of each group that it has found, and gives the others
#' a `guess`.
#'
#' If you do not know it, give a range, such as `k = 2:8`. [method_sequential()] then adds groups
#' until a search for one more finds nothing. That search costs about as much as the rest of the
#' run, or up to four times as much if the run is cheap and the tasks are many. The fit says that at
#' least `fit$k` groups exist, and that the labels are right if there are no more. No method can
#' show that there are no more, since a rare group may go unseen. [method_mixture()] takes the
#' number that fits best, with no guarantee.
#'
#' @param bandit The source of the answers. It may be a function that is wrapped in
#'   [bandit_function()], chat services in [bandit_chat()], or a simulation such as
#'   [bandit_gaussian()]. It may also be a data frame or a matrix of recorded answers, which is read
#'   as by [bandit_replay()].
#' @param delta A number between 0 and 1: the greatest allowed chance that any label is wrong, or
#'   that more are than `mistakes` allows. The usual value is 0.05, and a tenth of that costs only
#'   about a quarter more. Methods with no guarantee ignore it.
#' @param method `NULL`, or a [method][method_features()]. `NULL` means [method_once()] for a table,
#'   [method_nearest()] for other `categorical` answers, and otherwise [method_sequential()].
#'   Categorical tasks beside amounts with no `bounds` also go to `method_once()`.
#' @param budget `NULL` or a number: the most to spend in all, in whole queries or in the unit of
#'   the `prices`. It is never exceeded. You must give one for a function bandit, [method_batched()]
#'   and [method_uniform()], and otherwise it is a billion queries. If you have no figure, begin
#'   with about 30 queries for each expert. [budget_forecast()] then says how much more the run
#'   needs, and nothing that was spent is lost.
#' @param checkpoint `NULL`, or a string: a file that keeps a function bandit's answers, so that the
#'   same call [goes on from there][resume_clustering()] after a crash. Give one if answers cost
#'   money.
#' @param k A whole number from 2 to 100: the number of groups. It may also be a range, such as
#'   `2:8`. For a mixture or [method_nearest()], a range may begin at 1, and with a `tolerance` it
#'   may be just 1.
#' @param history `NULL`, or a table of [earlier answers][banditclust_savings], as for
#'   [bandit_replay()]. It may have 10 million rows or, if it is wide, cells. Answers of unknown
#'   experts or tasks are left out, with a message.
#' @param prices `NULL`, or positive numbers: what one query of each task costs, named by task or in
#'   the tasks' order. The highest may be a million times the lowest.
#' @param known `NULL`, or the names of some experts' groups, named by expert, such as `c(ep07 =
#'   "large", ep31 = "small")`. Two experts of each group are usually enough. There may be as many
#'   different names as `k` allows groups.
#' @param mistakes A number from 0 to less than 0.5: the share of the experts whose labels may be
#'   wrong. With thousands of experts, 0.01 or 0.02 saves much. With few, leave it at 0.
#' @param categorical For a data frame or a matrix: `NULL`, `TRUE` if all its answers are options
#'   with no order, or the names of the columns that are. Other columns of text are left out.
#' @return A [fit][banditclust_fit].
#' @examples
#' set.seed(1)
#' inst <- sparse_instance(n = 200, d = 500, s = 20, gap = 1.5)
#' fit <- cluster_experts(bandit_gaussian(inst), delta = 0.05)
#' fit
#' same_partition(fit$groups, inst$groups)
#'
#' four <- many_groups(centres = 2 * diag(4), groups = rep(1:4, 25))
#' cluster_experts(bandit_gaussian(four), k = 2:8)
#'
#' # Priced tasks, and a known expert of each group
#' prices <- runif(500, 0.01, 1)
#' known <- setNames(c("a", "b"), match(1:2, inst$groups))
#' cluster_experts(bandit_gaussian(inst), prices = prices, known = known)
#'
#' # A data frame, with amounts and options
#' fit <- cluster_experts(iris, k = 2:4, categorical = "Species")
#' head(augment(fit, iris))
#' @export
cluster_experts <- function(
  bandit,
  delta = 0.05,
  method = NULL,
  budget = NULL,
  checkpoint = NULL,
  k = 2,
  history = NULL,
  prices = NULL,
  known = NULL,
  mistakes = 0,
  categorical = NULL
) {
  check_given(missing(bandit), "bandit")
  if (missing(k) && is_number(delta) && delta >= 2) {
    fail("argument", "{.arg delta} is a chance. For {delta} groups, give {.code k = {delta}}.")
  }
  if (!is_plain_table(bandit) && !is.null(categorical)) {
    fail("argument", "{.arg categorical} is for a data frame or a matrix. Give it to the bandit.")
  }
  bandit <- as_bandit(bandit, new_reading(categorical = categorical))
  method <- method %||% default_method(bandit)
  job <- list(prices = prices, known = known, mistakes = check_mistakes(mistakes))
  plan <- new_plan(bandit, method, delta, budget, k, job = job)
  if (!method_traits(method)$compares_text(plan)) {
    bandit <- with_usual_spellings(bandit)
    plan$spellings <- bandit[["spellings"]]
  }
  if (!is.null(advice <- method_traits(method)$advice(bandit))) {
    advise(advice)
  }
  run_from_start(bandit, plan, checkpoint, history)
}

run_from_start <- function(bandit, plan, checkpoint, history = NULL) {
  start <- start_from_history(history, bandit, plan)
  if (is.null(checkpoint)) {
    return(run_plan(bandit, start$plan, start$state))
  }
  kept <- open_run_checkpoint(checkpoint, bandit, start)
  on.exit(kept$close())
  run_plan(bandit, kept$plan, kept$state, kept$journal, kept)
}

default_method <- function(bandit) {
  has_options <- !is.null(.subset2(bandit, "categorical"))
  if (is_recorded(bandit) || has_options && !has_ranges(bandit)) {
    method_once()
  } else if (has_options) {
    method_nearest()
  } else {
    method_sequential()
  }
}

# Runs from the start, or from a stored `state` and `journal`, and gives the run's result.
run_plan <- function(bandit, plan, state = NULL, journal = NULL, checkpoint = NULL) {
  with_run(bandit, plan, state, function(run, setup) {
    recorder <- if (is_paid(bandit)) new_recorder(journal, checkpoint)
    fit_so_far <- function(...) {
      new_fit(run, setup, plan, if (!is.null(recorder)) recorder$journal(), ...)
    }
    # A warning that the caller catches, or a time limit, may end this call at any point.
    delivered <- FALSE
    rescue <- function(fit) last_stop$fit <- fit
    on.exit(
      if (!delivered) {
        suspendInterrupts(try(rescue(fit_so_far(keep = rescue)), silent = TRUE))
      }
    )
    # The budget may have been raised since the method ended.
    run_reopen(run)
    failure <- drive(run, setup, recorder)
    if (!is.null(failure)) {
      fit <- rescue(fit_so_far())
      delivered <- TRUE
      remedy <- if (is.null(setup$traits$script)) how_to_go_on(checkpoint)
      if (isTRUE(failure$is_outage) && !is.null(remedy)) {
        caution(outage_text, i = "No cell was closed for that.", i = remedy, kind = "outage")
        return(fit)
      }
      raise_failure(failure, if (!is.null(recorder)) raw_answers(fit), fit, remedy)
    }
    report <- run_report(run)
    result <- setup$traits$result(report, setup, plan) %||% warn_of_misfit(fit_so_far(report))
    delivered <- TRUE
    result
  })
}

how_to_go_on <- function(checkpoint) {
  resume <- "{.code resume_clustering(rescued_fit(), bandit)} goes on from here."
  if (is.null(checkpoint)) {
    paste("The answers so far are kept:", resume)
  } else {
    paste("The same call goes on from its checkpoint. Without it,", resume)
  }
}

#' Go on with a run that stopped
#'
#' `resume_clustering()` takes up a run that failed, was interrupted or spent its budget, exactly
#' where it stood. No answer that was taken is asked for again, and the guarantee covers the run as
#' a whole, however often it is resumed. It assumes that errors do not depend on the answers (see
#' [bandit_function()]), and that you resume from the latest fit: going back to an earlier one for
#' another try spends `delta` again.
#'
#' Nobody is given up for good. With any `extra_budget`, a run that has stopped takes up its
#' undecided experts, asks again the cells that kept failing, and has its method's `rounds` afresh.
#' Only the cap on each expert's queries stays as it is. [study_extend()] does the same.
#'
#' `rescued_fit()` gives the fit so far of the last run in this R process that did not return:
#' because it failed, was interrupted or met a time limit, or because a warning was caught or made
#' an error.
#'
#' @section Checkpoints:
#' With the `checkpoint` of [cluster_experts()], each call's answers reach that file before the next
#' call is made. If R is killed or the run fails, the same call goes on from there, and asks again
#' at most the call that was in flight. It also sets R's random generator to where the run had left
#' it, so a function that simulates its answers gives the result of an unbroken run.
#'
#' A finished run is read back without a query, and a larger total `budget` extends it. A file is
#' refused if it was made with other ids, `sigma`, `delta`, `k`, `prices`, `known`, `mistakes`,
#' `method` or chat prompts. The function itself is not compared, since it may have been mended. So
#' give each real run its own file.
#'
#' @param fit A fit from [cluster_experts()] or an earlier resumption. It may have been saved with
#'   [saveRDS()].
#' @param bandit The run's bandit or table. A function may have been mended, or have another
#'   `missing`, but ids, `sigma`, a simulation's means and a table's values must be the same.
#'   After [add_experts()], it may have the newcomers alone, or all the experts.
#' @param extra_budget A number to add to the run's total budget, in queries or in the unit of the
#'   `prices`. `budget_forecast(fit)` is usually enough to finish.
#' @return A [fit][banditclust_fit] of the whole run. A complete fit comes back unchanged,
#'   unless there is now room for a check that the budget had cut short. A run of
#'   [sequential_halving()] or of [one step][find_representatives()] gives that result.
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
  fit <- check_fit(fit)
  bandit <- as_bandit(bandit, reading_for(fit))
  if (!is.null(fit$added)) {
    bandit <- as_seen_by(bandit, fit)
  }
  check_same_bandit(fit, bandit)
  if (is.null(fit$resume)) {
    check_budget(extra_budget, "extra_budget", fit$prices, 0)
    return(fit)
  }
  check_storable(fit$method, "be resumed")
  stored <- stored_run(fit)
  plan <- extend_plan(plan_to_go_on(stored$plan, bandit, "fit"), bandit, extra_budget)
  plan$sources <- sources_beyond(bandit, fit)
  run_plan(bandit, plan, stored$state, fit$journal)
}

last_stop <- new.env(parent = emptyenv())

#' @rdname resume_clustering
#' @export
rescued_fit <- function() last_stop$fit
