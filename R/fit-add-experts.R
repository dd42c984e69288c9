#' Add experts to a fit or a study
#'
#' Labels new experts on the tasks that [method_sequential()] has already certified, at a small part
#' of the cost of starting again. Earlier labels and group numbers stay, and `fit$queries` goes on
#' counting. The result can be saved, resumed and added to like any other.
#'
#' Adding `m` experts to `n` raises `delta` by `m / (n + m)` of itself. The result's `delta` covers
#' all its labels, old and new. The guarantee assumes that every newcomer is in one of the groups
#' found, also if `k` was a range, and that the groups' means have not changed.
#'
#' A newcomer whose answers on the certified tasks plainly fit no group stays `NA` and is listed in
#' `fit$checks$misfits`, with a warning. One who differs only on other tasks can be noticed only by
#' the method's check. That runs again, on `verify` times the queries of the whole run, and so costs
#' more than the newcomers do. If they may well form a new group, start anew, with the earlier
#' answers as the `history`.
#'
#' Before the first round has ended, newcomers simply join the others. A run that is further on
#' first goes on among its earlier experts, with any round that is out. If they lack a group, it
#' searches until the budget ends. One that has stopped before it found `k` groups searches afresh
#' among all experts, which labels its few representatives anew and raises `delta` by at least a
#' quarter.
#'
#' @param x A [fit][banditclust_fit] or a study of [method_sequential()]. For a mixture, see
#'   [predict()][predict.banditclust_fit], or start anew with its answers as the `history`.
#' @param bandit A bandit of the fit's kind, with its tasks, `sigma` and experts, and new experts
#'   anywhere among them. The result lists the new ones last.
#' @param budget `NULL` or a whole number: the most further queries. It defaults to `1e9`, but must
#'   be given for a function bandit. A study keeps its budget; see [study_extend()].
#' @param experts A vector of the new experts' ids, alone or together with all the study's.
#' @param ... Not used.
#' @return A fit or a study, with all the experts.
#' @examples
#' set.seed(1)
#' answer <- function(expert, task) rnorm(length(expert), 1.5 * (expert %% 2 == 0 & task == 7))
#' fit <- cluster_experts(bandit_function(answer, 60, 20, sigma = 1), budget = 10000)
#' more <- add_experts(fit, bandit_function(answer, 70, 20, sigma = 1), budget = 1000)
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
  bandit <- with_newcomers(check_bandit(bandit), fit)
  fresh <- new_plan(bandit, method, fit$delta, budget, fit$k_range[1]:fit$k_range[2])
  # A fit of an earlier format keeps the noise that it assumed.
  fresh$noise <- check_noise(fit$noise, bandit, method_traits(method))
  fresh$bounds <- if (fit$noise == "bounded") bandit$bounds
  run <- if (is.null(fit$resume)) list(plan = fresh, state = state_of(fit)) else stored_run(fit)
  if (!agrees_with_plan(bandit, replace(run$plan, "missing", fit$missing))) {
    fail("argument", "{.arg bandit} must have the {.arg bounds} and {.arg missing} of {.arg x}.")
  }
  owed <- sum(fit$journal$pending$n) - length(fit$journal$inbox$cell)
  if (fresh$budget < owed) {
    fail("argument", "{.arg budget} must cover the {count_text(owed)} queries of the open round.")
  }
  run$plan$budget <- min(max_count, fit$queries + fresh$budget)
  run <- widen_run(run, fit, bandit)
  run_plan(bandit, run$plan, run$state, fit$journal)
}

extended_method <- function(fit) {
  traits <- method_traits(fit$method)
  if (is.null(traits$extended)) {
    fail(
      "argument",
      c(
        "Experts cannot be added to a run of the {traits$title}, which keeps no confidence limits.",
        i = "{.fn method_sequential} does. A mixture's {.fn predict} labels recorded answers.",
        i = "Or start anew with all the experts, and give the earlier answers as {.arg history}."
      )
    )
  }
  traits$extended(fit)
}

# The bandit, with the fit's experts first.
with_newcomers <- function(bandit, fit) {
  lacking <- setdiff(id_text(fit$experts), id_text(bandit$experts))
  if (length(lacking) > 0 || length(bandit$experts) == length(fit$experts)) {
    fail(
      "argument",
      c(
        "{.arg bandit} must have the experts of {.arg x}, and new ones.",
        i = if (length(lacking) > 0) "It lacks {some(quoted(lacking))}."
      )
    )
  }
  bandit <- as_seen_by(bandit, replace(fit, "added", TRUE))
  if (!is_same_kind(fit, bandit)) {
    fail("argument", "{.arg bandit} must be of the kind of {.arg x}, with its tasks and sigma.")
  }
  bandit
}

# The driver's accounts, for a complete fit, which keeps no state.
state_of <- function(fit) {
  state <- lapply(
    fit[c("queries", "rounds", paste0("queries_by_", c("step", "expert", "task")))],
    unname
  )
  names(state) <- paste0("ledger.", sub("queries_", "", names(state)))
  if (fit$missing == "close") {
    state$cells.lost <- sort(unique(as.double(unlist(lapply(fit$journal$log, function(round) {
      lost <- rep(seq_along(round$count), round$count)[is.na(round$value)]
      (round$task[lost] - 1) * length(fit$experts) + round$expert[lost] - 1
    })))))
  }
  state
}

# The `plan` and `state` of the `fit`'s run, for a bandit with further experts after its own.
widen_run <- function(run, fit, bandit) {
  before <- length(fit$experts)
  after <- length(bandit$experts)
  plan <- run$plan
  state <- run$state
  state$ledger.by_expert <- c(state$ledger.by_expert, numeric(after - before))
  state$cells.lost <- state$cells.lost %/% before * after + state$cells.lost %% before
  anchors <- match(stats::na.omit(fit$representatives), fit$experts)
  unbegun <- fit$rounds == 0
  unsplit <- length(anchors) < plan$k[1] && !fit$status %in% c("in_progress", "outage")
  if (!any(unbegun, unsplit, length(anchors) >= plan$k[1])) {
    advise(c(
      "The new experts wait until the earlier ones have shown {plan$k[1]} groups.",
      i = "If the new ones may be a group of their own, that would use up the budget. Then start
           anew with all of them, and give {.fn raw_answers} as the {.arg history}."
    ))
  }
  plan$numbered_by <- anchors
  ended <- fit$status %in% c("complete", "data_exhausted")
  extra <- min(
    fit$delta * max(1 - before / after, if (unsplit && !unbegun) 1 / 4),
    (1 - fit$delta) / 2
  )
  if (any(unbegun, unsplit, ended)) {
    state <- without_method(state, fit$journal)
    plan[c("additions", "settled")] <- NULL
    plan$seed <- new_seed()
    plan$earlier$checks <- fit$checks
  }
  if (unbegun || unsplit) {
    plan$delta <- extra + if (unbegun) fit$delta else 0
    plan$likely_tasks <- union(match(fit$limits$task, fit$tasks), plan$likely_tasks)
  } else {
    plan$settled <- if (ended) settled_outcome(fit, core_setup(bandit, plan)) else plan$settled
    plan$additions <- list(
      first = c(plan$additions$first, before + 1L),
      delta = c(plan$additions$delta, extra)
    )
    check_addition_size(plan, after - before, NROW(fit$limits))
  }
  plan$added <- plan$added %||% (before - length(fit$added))
  plan$earlier$lost <- fit$lost_cells - length(state$cells.lost)
  plan$earlier$earlier_delta <- fit$delta + extra - plan$delta
  blank <- with_run(bandit, plan, NULL, function(run, setup) run_state(run))
  list(plan = plan, state = replace(blank, names(state), state))
}

# Nothing of the method's state is needed any more, but a round that is out stays out.
without_method <- function(state, journal) {
  state$inherited <- as.double(length(journal$pending$n) > 0)
  round <- if (state$inherited == 1) "|stage|step|batch|inherited"
  state[grepl(paste0("^(ledger|cells", round, ")\\b"), names(state))]
}

check_addition_size <- function(plan, experts, limits) {
  if (length(plan$additions$first) > 100) {
    fail("limit", "Experts can be added at most 100 times before the run has ended.")
  }
  if (as.double(experts) * limits > 1e8) {
    fail("limit", "At most {count_text(1e8 %/% limits)} experts can be added to this run at once.")
  }
}

# What src/bind_setup.cpp reads of a run that has ended, on the core's scale.
settled_outcome <- function(fit, setup) {
  limits <- fit$limits
  task <- match(limits$task, fit$tasks)
  tried <- match(fit$evidence$task, fit$tasks)
  on_core_scale <- function(values, task) (values - setup$origin) / setup$scale[task]
  spread <- limits[["sigma"]] %||% numeric(length(task))
  list(
    labels = unname(fit$groups),
    representatives = match(fit$representatives, fit$experts),
    experts = list(
      task = tried,
      guess = unname(fit$guess),
      draws = fit$evidence$draws,
      mean = replace(on_core_scale(fit$evidence$mean, tried), is.na(tried), 0)
    ),
    limits = c(
      lapply(limits[c("mean", "lower", "upper")], on_core_scale, task),
      list(
        task = task,
        label = as.integer(limits$group),
        draws = limits$draws,
        squares = replace(spread^2 * (limits$draws - 1), is.na(spread), 0),
        scale = limits$sigma_upper %||% rep(if (fit$noise == "bounded") 0.5 else 1, length(task))
      )
    )
  )
}
