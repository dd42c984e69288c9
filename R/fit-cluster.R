#' Sort experts into groups
#'
#' Chooses the queries, stops by itself, and returns the groups. With [method_sequential()] they are
#' exactly right with probability at least `1 - delta`, if the [model][banditclust-package] holds.
#' [method_features()] helps to choose a method.
#'
#' A long run shows its progress and can be interrupted; see [resume_clustering()].
#'
#' @section The number of groups:
#' With one number `k`, the labels are right if there are at most `k` groups. If there are fewer,
#' the run looks for the missing ones until its budget ends. It then labels only one expert of each
#' group found, and has a `guess` for others.
#'
#' With a range such as `k = 2:8`, [method_sequential()] adds groups until a search comes up empty.
#' That search costs about as much as the rest of the run, or up to four times as much if the run
#' is cheap and the tasks are many. The fit then says that at least `fit$k` groups exist, which
#' holds whatever their number, and that the labels are right if there are no more. No method can
#' show that there are no more: a rare group may go unseen. [method_mixture()] takes the number that
#' fits best, with no guarantee.
#'
#' @section Starting from earlier answers:
#' [method_sequential()] and [method_batched()] use a `history` only to decide where to look. They
#' try first the tasks on which the history's experts differ most, and certify on fresh answers as
#' always. So a stale or hand-picked log can cost queries, a sixth to a third more, but never
#' `delta`. [method_mixture()] takes the history as data: a wrong one misleads it, and its answers
#' count toward `repeats`. For [method_nearest()] it is part of the complete table. None counts it
#' in `fit$queries`. A run that goes on from a checkpoint keeps the history that it began with.
#'
#' @section Prices:
#' With `prices`, every budget of the run is in their unit, and `fit$cost` is what it has spent. The
#' sequential method, the batched method and the mixture then seek evidence for the least cost. They
#' try cheap tasks first, and turn to dear ones if those show too little. Their checks of the model
#' also favour cheap tasks, and so are weaker against a group that differs only on dear ones. Other
#' methods choose as they would without prices, and are charged for it.
#'
#' @section Known experts:
#' `known` names groups by example, for `fit$group_names`, [tidy()], [predict()] and the plots. It
#' also tells the method whom to compare, which spares the sequential method its search for a rare
#' group. For the methods with a guarantee it is only a hint. The mixture trusts a name until the
#' expert's answers outweigh it. So a false name costs queries, but never `delta`. If it names every
#' group, [method_nearest()] takes those experts to define the groups.
#'
#' If the labels contradict `known`, a warning of class `banditclust_warning_known` names the
#' experts. Two names that were simply swapped contradict nothing, so give two examples of a group
#' if you can.
#'
#' @section Tolerating mistakes:
#' With `mistakes = 0.02`, the guarantee is that at most 2% of the experts, rounded down, get a
#' wrong label. For [method_batched()], that is a label whose expert lies in another group's core.
#' It saves most with many experts, and but for [method_nearest()] nothing if it allows fewer than
#' eight. [Added experts][add_experts()] are tried as if none were allowed, and by the other
#' methods those in `known`. So are about `sqrt(n * k)` others in the sequential method, whose check
#' of the model looks only at those,
#' and so misses a small further group more often. The mixture stops once every expert has a
#' label and it expects no more than that share to be wrong.
#'
#' @section Checkpoints:
#' With `checkpoint`, each call's answers reach that file before the next call is made. If R is
#' killed or the run fails, the same call goes on from there, and asks again at most the call in
#' flight. It also sets R's random generator to where the run had left it, so a function that
#' simulates its answers gives the result of an unbroken run. A finished run is read back without a
#' query, and a larger total `budget` extends it. A file made with other ids, `sigma`,
#' `delta`, `k`, `prices`, `known`, `mistakes`, `method` or chat prompts is refused. The function
#' itself may have been mended, so give each real run its own file.
#'
#' @param bandit A bandit: where the answers come from. See [bandit_gaussian()],
#'   [bandit_function()] and [bandit_replay()]. Or a data frame or a matrix of recorded answers,
#'   which is read as by the last of these.
#' @param delta A number between 0 and 1: the greatest allowed chance that any label is wrong, or
#'   that more are than `mistakes` allows. Methods with no guarantee ignore it.
#' @param method `NULL` or a method: [method_sequential()], [method_batched()], [method_nearest()],
#'   [method_mixture()], [method_once()], [method_three_step()], [method_uniform()], or your own
#'   from [method_function()]. `NULL` means `method_once()` for a recorded table,
#'   `method_nearest()` for other `categorical` tasks, and otherwise `method_sequential()`.
#'   Categorical tasks beside amounts with no `bounds` also go to `method_once()`.
#' @param budget `NULL` or a number: a **total**, the most to spend in all, in whole queries or in
#'   the unit of the `prices`. It is never exceeded, and a round that is of use only whole is not
#'   begun unless it fits. It defaults to a billion queries at the mean price, but must be given for
#'   a function bandit, [method_batched()] and [method_uniform()].
#' @param checkpoint `NULL`, or a string: a file that keeps a function bandit's answers.
#' @param k A whole number from 2 to 100: the number of groups. Or a range of them, such as `2:8`,
#'   which for a mixture or [method_nearest()] may begin at 1. With a `tolerance`, it may be just 1.
#' @param history `NULL`, or a table of earlier answers, as for [bandit_replay()], with at most 10
#'   million rows (or cells, if it is wide). If it needs that function's options for reading, give
#'   its result. Answers of unknown experts or tasks are left out, with a message.
#' @param prices `NULL`, or positive numbers: what one query of each task costs, named by task or in
#'   the tasks' order. The highest may be a million times the lowest.
#' @param known `NULL`, or the names of a few experts' groups, named by expert, such as
#'   `c(ep07 = "large", ep31 = "small")`. It may have as many different names as `k` allows groups.
#' @param mistakes A number from 0 to less than 0.5: the share of the experts whose labels may be
#'   wrong.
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
#' @param fit A fit from [cluster_experts()] or an earlier resumption. It may have been saved with
#'   [saveRDS()].
#' @param bandit The run's bandit or table. A function may have been mended, or have another
#'   `missing`, but ids, `sigma`, a simulation's means and a table's values must be the same.
#'   After [add_experts()], it may have the newcomers alone, or all the experts.
#' @param extra_budget A number to add to the run's total budget: of queries, or in the unit of the
#'   `prices`.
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
