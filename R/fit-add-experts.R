#' Add experts to a fit or a study
#'
#' Labels new experts on the tasks that a run has already found, at a small part of the cost of
#' starting again. Group numbers stay, and `fit$queries` goes on counting. The result can be saved,
#' resumed and added to like any other.
#'
#' @section With a mixture:
#' The further queries go mostly to the newcomers, and any cap on `rounds` begins afresh. The fit
#' learns from their answers, so a doubtful earlier label may change. A newcomer who is unlike every
#' group stays `NA` and is listed in `fit$checks$misfits`, with a warning.
#'
#' @section With a guarantee:
#' Earlier labels stay. Adding `m` experts to `n` raises `delta` by `m / (n + m)` of itself. The
#' result's `delta` covers all its labels, old and new.
#'
#' [method_batched()] tests the newcomers as it did the others, with its `rounds` afresh, and
#' assumes nothing of them. So does [method_nearest()]. It may need more answers from its exemplars,
#' who are the members that define each group. If the bandit lacks them, a newcomer who needs more
#' tasks than they have answered stays undecided, until the fit is [resumed][resume_clustering()]
#' with all the experts. A function is never asked about the experts of a table that had holes,
#' since their labels rest on those.
#'
#' @section With the sequential method:
#' The guarantee assumes that every newcomer is in one of the groups found, also if `k` was a range,
#' and that the groups' means have not changed.
#'
#' A newcomer whose answers on those tasks plainly fit no group stays `NA` and is listed in
#' `fit$checks$misfits`, with a warning. One who differs only on other tasks can be noticed only by
#' the method's check. That runs again, on `verify` times the queries of the whole run, and so costs
#' more than the newcomers do. If they may well form a new group, start anew, with the earlier
#' answers as the `history`.
#'
#' A run that is under way keeps any round that is out. If it is still looking for groups, newcomers
#' join that search, and may be a group of their own. They are labelled after the earlier experts.
#' If they outnumber those, the run looks for better tasks again.
#'
#' @param x A [fit][banditclust_fit] or a study, of [method_sequential()], [method_batched()],
#'   [method_nearest()] or a mixture.
#' @param bandit A bandit or table with the fit's tasks, and the new experts: alone, or anywhere
#'   among all the fit's. It must be of the fit's kind, with its `sigma`, except that a function may
#'   follow a table under a mixture or [method_nearest()]. The result lists the new experts last.
#' @param budget `NULL` or a number: an **addition**, the most to spend on top of what the fit has
#'   spent, in whole queries or in the unit of its `prices`. It may be `NULL` where the total of
#'   [cluster_experts()] may. A study keeps its budget; see [study_extend()].
#' @param experts A vector of the new experts' ids, alone or together with all the study's.
#' @param ... Not used.
#' @return A fit or a study, with all the experts.
#' @examples
#' set.seed(1)
#' answer <- function(expert, task) rnorm(length(expert), 1.5 * (expert %% 2 == 0 & task == 7))
#' fit <- cluster_experts(bandit_function(answer, 60, 20, sigma = 1), budget = 10000)
#' more <- add_experts(fit, bandit_function(answer, 61:70, 20, sigma = 1), budget = 1000)
#' more$groups[61:70]
#' more$queries - fit$queries
#' more$delta
#' @export
add_experts <- function(x, ...) {
  check_class(x, "x", c("fit", "study"), "a fit or a study")
  UseMethod("add_experts")
}

#' @rdname add_experts
#' @export
add_experts.banditclust_fit <- function(x, bandit, budget = NULL, ...) {
  check_unused(...)
  fit <- check_fit(x)
  method <- extended_method(fit)
  if (!missing(bandit) && is.atomic(bandit) && !is.matrix(bandit)) {
    fail("argument", "A fit needs a {.arg bandit} with its experts and the new ones, not just ids.")
  }
  bandit <- with_newcomers(as_bandit(bandit, reading_for(fit)), fit)
  check_newcomers_codes(bandit, fit)
  if (is.null(budget) && needs_budget(bandit, method_traits(method))) {
    fail(
      "argument",
      "{.arg budget} is missing.",
      i = "Here it is an addition: the most to spend on top of the fit's {amount_text(fit$cost)}."
    )
  }
  k <- fit$k_range[1]:fit$k_range[2]
  job <- list(prices = unname(fit$prices), known = fit[["known"]], mistakes = fit$mistakes)
  fresh <- new_plan(bandit, method, fit$delta, budget, k, job = job)
  # A fit of an earlier format keeps the noise that it assumed.
  fresh[c("missing", "has_retried")] <- list(fit$missing, if (isTRUE(fit$failed > 0)) TRUE)
  fresh$noise <- check_noise(fit$noise, bandit, method_traits(method))
  fresh$bounds <- if (fit$noise == "bounded") bandit$bounds
  run <- if (is.null(fit$resume)) {
    list(plan = plan_from_end(fit, fresh, bandit))
  } else {
    stored_run(fit)
  }
  run$plan <- plan_to_go_on(run$plan, bandit, "x")
  pending <- fit$journal$pending
  unanswered <- pending$n - tabulate(as.integer(fit$journal$inbox$cell), length(pending$n))
  owed <- cost_of(pending$task, unanswered, fit$prices)
  if (fresh$budget < owed) {
    fail(
      "argument",
      "{.arg budget}, which is added to what was spent, must cover the rest of the open round:
       {more_text(owed, fit$prices)}."
    )
  }
  run$plan$budget <- min(max_count * price_unit(fit$prices), fit$cost + fresh$budget)
  plan <- with_addition(run$plan, fit, length(bandit$experts))
  plan$sources <- sources_beyond(bandit, fit)
  run_plan(bandit, plan, run$state %||% state_from_end(fit, plan, bandit), fit$journal)
}

check_newcomers_codes <- function(bandit, fit) {
  if (is_recorded(bandit) && !is.null(fit[["model"]])) {
    answers <- recorded_table(bandit)[c("expert", "task", "value")]
    check_same_codes(take(answers, answers$expert > length(fit$experts)), fit$model$tasks, "bandit")
  }
}

extended_method <- function(fit) {
  traits <- method_traits(fit$method)
  if (is.null(traits$extended)) {
    refuse_feature(
      "newcomers",
      c(
        "Experts cannot be added to a run of the {traits$title}, which keeps too little.",
        i = "Or start anew with all the experts, and give the earlier answers as {.arg history}."
      )
    )
  }
  traits$extended(fit)
}

# The bandit, with the fit's experts first.
with_newcomers <- function(bandit, fit) {
  has_first <- check_newcomers(bandit, fit)
  bandit <- as_seen_by(bandit, fit)
  traits <- method_traits(fit$method)
  # A method that keeps its answers, and needs no fresh ones, can go on from a table to live ones.
  goes_live <- traits$remembers && is.null(fit$journal) && is_paid(bandit)
  if (goes_live && identical(id_text(bandit$tasks), id_text(fit$tasks))) {
    bandit$missing <- missing_rule(bandit)
  } else if (!is_same_kind(fit, bandit)) {
    fail("argument", "{.arg bandit} must be of the kind of {.arg x}, with its tasks and sigma.")
  }
  if (!traits$claim$fresh && has_first) {
    check_same_rows(bandit, fit)
  }
  bandit
}

# A claim about the complete table stands only while the first experts' rows do.
check_same_rows <- function(bandit, fit) {
  if (is_recorded(bandit) && !has_same_answers(bandit, fit)) {
    fail("argument", "The experts of {.arg x} have other answers in {.arg bandit}. Start anew.")
  }
}

# Does the bandit have the fit's experts too?
check_newcomers <- function(bandit, fit) {
  has <- id_text(fit$experts) %in% id_text(bandit$experts)
  if (any(has) && !all(has) || length(bandit$experts) == sum(has)) {
    fail(
      "argument",
      "{.arg bandit} must have new experts, alone or with all of those of {.arg x}.",
      i = if (!all(has)) {
        "It lacks {some(quoted(fit$experts[!has]))}, but has {some(quoted(fit$experts[has]))}."
      }
    )
  }
  if (!any(has) && length(fit$journal$pending$n) > 0) {
    fail(
      "argument",
      "{.arg x} has a round that is still open. Finish it with {.fn resume_clustering}."
    )
  }
  any(has)
}

# The plan of the `fit`'s run, once it has so many `experts` in all.
with_addition <- function(plan, fit, experts) {
  before <- length(fit$experts)
  extra <- min(fit$delta * (1 - before / experts), (1 - fit$delta) / 2)
  plan$additions <- list(
    first = c(plan$additions$first, before + 1L),
    delta = c(plan$additions$delta, extra)
  )
  plan$earlier$earlier_delta <- fit$delta + extra - plan$delta
  leaders <- match(stats::na.omit(fit$representatives), fit$experts)
  members <- match(seq_along(leaders), fit$groups)
  plan$numbered_by <- ifelse(is.na(unname(fit$groups[leaders])) & !is.na(members), members, leaders)
  plan$added <- plan$added %||% (before - length(fit$added))
  plan
}

# A complete fit keeps no state, so its run goes on from its labels and limits.
plan_from_end <- function(fit, plan, bandit) {
  setup <- core_setup(bandit, plan)
  on_core_scale <- function(values, task) (values - setup$origin) / setup$scale[task]
  tried <- match(fit$evidence$task, fit$tasks)
  limits <- fit$limits
  task <- match(limits$task, fit$tasks)
  spread <- limits[["sigma"]] %||% numeric(length(task))
  plan$known <- new_knowledge(
    experts = list(
      label = unname(fit$groups),
      guess = unname(fit$guess),
      task = tried,
      draws = fit$evidence$draws,
      mean = on_core_scale(fit$evidence$mean, tried),
      alpha = numeric(length(tried))
    ),
    representatives = match(fit$representatives, fit$experts),
    limits = c(
      lapply(limits[c("mean", "lower", "upper")], on_core_scale, task),
      list(
        task = task,
        label = limits$group,
        draws = limits$draws,
        squares = spread^2 * (limits$draws - 1),
        scale = limits$sigma_upper %||% rep(1, length(task))
      )
    )
  )
  plan$earlier <- list(checks = fit$checks, lost = fit$lost_cells - length(lost_in(fit)$expert))
  plan
}

state_from_end <- function(fit, plan, bandit) {
  accounts <- list(
    queries = fit$queries,
    rounds = fit$rounds,
    by_step = fit$queries_by_step,
    cost_by_step = fit$cost_by_step / price_unit(fit$prices),
    by_expert = c(fit$queries_by_expert, numeric(length(bandit$experts) - length(fit$experts))),
    by_task = fit$queries_by_task
  )
  lost <- if (has_retries(plan)) take(lost_in(fit), 0) else lost_in(fit)
  with_run(bandit, plan, NULL, function(run, setup) {
    with_core(run_take_over(run, accounts, lost))
    run_state(run)
  })
}

# The cells that an NA has closed. With retries, a fit does not say which they are.
lost_in <- function(fit) {
  journal <- if (fit$missing == "close") fit$journal
  answers <- logged_answers(journal, length(fit$experts), failed = TRUE)
  failed <- which(is.na(answers$value))
  lapply(take(answers[c("expert", "task")], failed[!duplicated(answers$cell[failed])]), as.integer)
}
