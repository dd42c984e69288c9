#' The sequential method
#'
#' This is the default method for live or simulated answers. It returns the exact groups with
#' probability at least `1 - delta`, without knowing the groups' sizes or how they differ. It
#' assumes that a group's experts have equal means, and that asking again gives a fresh answer.
#' `vignette("proof")` has the proof.
#'
#' It first searches for an expert who stands out on some task, and proves on new answers that two
#' experts differ there. For more groups, it repeats that among the experts who have so far looked
#' alike. It then looks for tasks on which the groups differ more, while that is likely to pay.
#' Last, it asks each expert until all groups but one are ruled out.
#'
#' An expert who cannot answer a task is tried on another that tells the groups apart. The hunt for
#' such a task ends when it has cost four times the run so far, and at least 2,000 queries. An
#' expert who leaves 24 random tasks unanswered is not asked again. Such experts get no label.
#'
#' @section Kinds of noise:
#' * `"known"`: the noise is sub-Gaussian, with the bandit's `sigma`.
#' * `"bounded"`: answers lie within the bandit's `bounds`, and nothing else is assumed. A mean near
#'   a bound leaves little room for noise, and the method pays only for that. Answers that nearly
#'   always pass, or nearly always fail, cost several times less than under `"known"`. Values that
#'   are not near a bound and vary little are cheaper with a `sigma`, or estimated.
#' * `"estimated"`: the noise is Gaussian, with a scale that is unknown and may differ by task and
#'   group. Multiplying a task's values by a positive constant changes nothing. It takes about 1.1
#'   to 3 times the queries of a known `sigma`, and `fit$limits` has the scales. The guarantee
#'   needs Gaussian tails, so take logarithms of latencies. A run whose first answers are often tied
#'   stops with an error, and a study warns. A fit with ties, or heavy or lopsided tails, on the
#'   tasks that it used is not `guaranteed`. Rare outliers that the run has not met cannot be seen.
#'
#' @section Checking the model:
#' The guarantee assumes that there are no more than `k` groups, and that a group's experts have
#' equal means that stay as they are. So after labelling, the method spends more queries on a check,
#' from what the budget has left, in at most 22 rounds. It asks the highest and lowest scorers of
#' each group again, which shows experts who differ within a group, and drift. It then searches each
#' group for two experts who differ on any task.
#'
#' A finding gives a warning of class `banditclust_warning_model`, and sets `guaranteed` to `FALSE`.
#' One more round then looks for experts who are unlike every group, and takes their labels. It has
#' what is left of `verify`, and by default at least 900 queries, within the budget.
#' A sound model is flagged in under 1% of runs. Passing shows only that
#' these queries found no fault. A third group like the two that were found seldom escapes them,
#' but a fainter one often does, and a rare one usually. `fit$checked` says
#' whether the budget had room for the check. On a simulation, the fit is instead compared with the
#' true means, after the run.
#'
#' @param haste A number from 0 to 1 that trades queries for rounds. A round is one batch of
#'   queries, whose answers the next must await. Keep 0 if answers come at once: the queries are
#'   then fewest, in 50 to 250 rounds, and about 100 more for each further group. Give 0.5 or 1 if
#'   people answer. At 1 there are about a quarter as many rounds, and 1.3 to 3.5 times the queries.
#'   The guarantee is the same.
#' @param noise `NULL`, `"known"`, `"bounded"` or `"estimated"`; see below. `NULL` is `"bounded"`
#'   for [bandit_bernoulli()] and for `bounds` without a `sigma`, and otherwise `"known"`.
#' @param verify `NULL`, or a number from 0 to 100: the queries for checking the model, as a share
#'   of the run's. `NULL` suits most jobs. It spends what finding a further group like those found
#'   would cost, from 0.3 to 1.2. It is 0.3 for [added experts][add_experts()], and 0 on
#'   simulations. Give 3 or more to look for a rare or faint group.
#' @return A method, for [cluster_experts()], [start_study()] and [run_experiment()].
#' @family methods
#' @examples
#' bandit <- bandit_gaussian(sparse_instance(n = 200, d = 100, s = 10, gap = 1))
#' glance(cluster_experts(bandit, method = method_sequential()))
#' glance(cluster_experts(bandit, method = method_sequential(haste = 1)))
#' cluster_experts(bandit, method = method_sequential(noise = "estimated"))$limits
#'
#' passes <- bandit_bernoulli(two_groups(c(0.99, 0.95), c(0.9, 0.95), groups = rep(1:2, 20)))
#' cluster_experts(passes)$queries
#' cluster_experts(passes, method = method_sequential(noise = "known"))$queries
#' @export
method_sequential <- function(haste = 0, noise = NULL, verify = NULL) {
  new_method(
    "sequential",
    haste = check_between(haste, "haste", ends = TRUE),
    noise = if (!is.null(noise)) check_choice(noise, "noise", c("known", "bounded", "estimated")),
    verify = if (!is.null(verify)) check_between(verify, "verify", 0, 100, ends = TRUE)
  )
}

sequential_method_traits <- function(method) {
  extra <- (1 + 1.3 * method$haste) *
    (1 + (method$verify %||% 0)) *
    if (identical(method$noise, "estimated")) 1.6 else 1
  new_method_traits(
    "sequential method",
    "sequential",
    claim = exact_claim(),
    task_title = "Deciding task",
    groups = "range",
    heeds = c("prices", "known", "mistakes"),
    noise = function(bandit) {
      method$noise %||% if (isTRUE(bandit$only_bounded)) "bounded" else "known"
    },
    needs_sigma = TRUE,
    advice = repeats_advice,
    settings = function(bandit, plan) {
      list(
        haste = method$haste,
        verify = method$verify %||% if (is_simulated(bandit)) 0 else 0.3,
        verify_by_search = is.null(method$verify)
      )
    },
    scaled = function(bandit) TRUE,
    likely_tasks = likely_tasks,
    # A fit of format 1 had no check, and goes on without one.
    extended = function(fit) {
      if (is.null(fit$checks$queries)) method_sequential(method$haste, verify = 0) else method
    },
    evidence = sequential_evidence,
    checks = sequential_checks,
    forecast = function(shape, delta) forecast_sequential(shape, delta) * extra,
    forecast_many = function(groups, delta) forecast_sequential_many(groups, delta) * extra,
    rest = sequential_rest,
    remaining = function(report, plan, owed) {
      if (names(report$by_step)[report$step] == "verify") {
        return("all labels are given, and the check takes a few more rounds")
      }
      remaining_trials(report, plan, owed, report$tables$costs$expert * price_unit(plan$prices))
    }
  )
}

sequential_evidence <- function(report, setup, numbering) {
  experts <- report$tables$experts
  found <- list(guess = numbering[experts$guess], evidence = evidence_frame(experts, setup))
  found$trial_cost <- if (!is.null(report$tables$costs)) {
    report$tables$costs$expert * price_unit(setup$plan$prices)
  }
  found$limits <- limits_frame(report$tables$limits, setup, numbering)
  found
}

# A fit has a `trial_cost` once it has found its groups.
sequential_rest <- function(fit, next_round) {
  each <- fit[["trial_cost"]]
  if (is.null(each) || fit$k < fit$k_range[1]) {
    return(NULL)
  }
  paid <- fit$evidence$draws[is.na(fit$groups)] * usual_price(fit)
  # The last few experts are the slowest, and one of them can take several trials' worth.
  trials <- 1.25 * sum(pmax(each - paid, each / 2)) + 6 * each
  verify <- fit$method$verify %||% if (bandit_traits(fit$source)$simulated) 0 else 0.5
  # Under a range, the search for one more group costs about as much as all the rest.
  further <- verify + (fit$k < fit$k_range[2])
  trials + further * (fit$cost + trials)
}

limits_frame <- function(limits, setup, numbering) {
  if (is.null(limits)) {
    return(NULL)
  }
  group <- numbering[limits$label]
  # The core lists the labels in turn for each task.
  rows <- seq_along(group)
  rows[rows - limits$label + group] <- rows
  task <- limits$task[rows]
  draws <- limits$draws[rows]
  shown <- function(values) on_own_scale(values[rows], task, setup)
  estimated <- setup$noise == "estimated"
  new_frame(
    task = setup$bandit$tasks[task],
    group = group[rows],
    draws = draws,
    mean = `[<-`(shown(limits$mean), draws == 0, NA),
    lower = shown(limits$lower),
    upper = shown(limits$upper),
    sigma = if (estimated) sqrt(limits$squares[rows] / replace(draws - 1, draws < 2, NA)),
    sigma_upper = if (estimated) limits$scale[rows]
  )
}

sequential_checks <- function(fit, report) {
  c(
    noise_check(report, fit$noise),
    list(queries = sum(report$by_step[names(report$by_step) == "verify"])),
    findings_as_checks(report$findings, fit)
  )
}

# The vectors have an element for each s: the cost if the run settles for one of the s best tasks.
# The constants were fitted to simulations.
forecast_sequential <- function(shape, delta) {
  if (!shape$split) {
    return(Inf)
  }
  squares <- shape$squares
  tasks_tried <- shape$d / seq_along(squares)
  # Any task with a gap may end the first search, so their chances per draw add up.
  split_search <- shape$d / (2 * shape$theta) / sum(1 / draws_to_notice(squares))
  certificate <- 25 * (log(1 / delta) + 12) / squares
  task_search <- 2.5 * (tasks_tried - 1) * draws_to_notice(squares)
  trials <- (shape$n - 2) *
    pmax(1, 2.9 * trial_evidence(shape$n, delta, shape$allowed) / squares + 0.4)
  split_search + min(task_search + certificate + trials) + 2
}

# A group is found by a search among the experts who look like its nearest neighbour. Its experts
# are tried on one task where they stand alone, or else on one for each rival, of which the hardest
# count most.
forecast_sequential_many <- function(groups, delta) {
  n <- sum(groups$sizes)
  k <- length(groups$sizes)
  costs <- vapply(seq_len(k), FUN.VALUE = numeric(2), function(own) {
    squares <- sweep(groups$centres[-own, , drop = FALSE], 2, groups$centres[own, ])^2
    # The run settles for a good task rather than the best.
    widest <- apply(squares, 1, function(gaps) {
      mean(utils::head(sort(gaps[gaps > 0], TRUE), max(1, sum(gaps > 0) %/% 8)))
    })
    rivals <- min(1 / max(apply(squares, 2, min)), sum(sort(1 / widest, TRUE) / seq_along(widest)))
    nearest <- squares[which.min(widest), ]
    search <- ncol(squares) * n / groups$sizes[own] / sum(1 / draws_to_notice(nearest[nearest > 0]))
    trial <- max(
      1,
      3.6 * (trial_evidence(n, delta, groups$allowed) + 2) * rivals + 3 * sum(1 / widest)
    )
    c(search, groups$sizes[own] * trial + 22 * (log(1 / delta) + 12) * sum(1 / widest))
  })
  0.7 * max(costs[1, ]) * log2(k) + sum(costs[2, ])
}

# About what a trial needs if so many wrong labels are `allowed`.
trial_evidence <- function(n, delta, allowed) {
  lenient <- if (isTRUE(allowed > 0)) log(2 * n / (allowed + 1) / delta)
  min(log(n) - log(delta), lenient)
}

# Draws spent on each cell looked at, until one with this squared gap stands out. Halving spends
# some at each of its doublings, and a smaller gap needs more doublings.
draws_to_notice <- function(squares) 1.4 + 10 / squares * log2(2 + 2 / squares)^0.6
