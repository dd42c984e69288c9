#' Check a fit again: who has moved?
#'
#' Asks every labelled expert a little, follows up on the doubtful, and names those who now belong
#' to another group, or to none. It serves any fit, and stops early once everyone is clear. Where
#' groups differ plainly, 25 queries for each expert suffice.
#'
#' @section What moving means:
#' From the fit's [group means][tidy.banditclust_fit], each group gets a few *contrasts*. These are
#' short lists of tasks on which it differs most from a rival: from each other group, and from a
#' broken expert, whose answers are all at a bound or, with no bounds, far astray. An expert has
#' moved if, on average over the open cells of such a list, its answers are past halfway to the
#' rival's, or a fifth of them are astray. So has one whose queries are at times more likely to fail
#' than not. Where cells are read once, the edge lies farther out, beyond what luck is likely to
#' give a member. If few tasks mark a group, a move can then not be seen, and the print says so.
#'
#' The chance that `moved` has anyone who has not moved in this sense is at most `level`, for any
#' method and budget, and `vignette("proof")` proves it. A label that was wrong from the start
#' counts as a move. The group that a mover went `to` is a best guess. Where the fit asked no cell
#' twice, nor does the audit.
#'
#' @section The tests:
#' | Test | Fails when |
#' |---|---|
#' | `experts` | some expert has moved |
#' | `noise` | repeated draws of a cell vary more than the fit's `sigma` allows |
#' | `deciding_task` | experts of a group differ on the deciding task |
#' | `other_tasks` | they differ on other tasks |
#' | `third_group` | a search finds two of a group who differ |
#'
#' The last three are for a fit that claims exact groups, and take up to 60% of the budget. A test
#' that is not run is `NA`. The three middle p-values are chi-square approximations. Passing shows
#' only that this budget found no fault.
#'
#' @param fit A fit with at least two labelled experts.
#' @param bandit The bandit or table to query, with those experts and the fit's tasks.
#' @param budget A whole number: the most queries of the audit, whatever their prices. It is at
#'   least two for each labelled expert, and at most 10 million.
#' @param level A number between 0 and 1: about the most often that a sound fit may fail. The tests
#'   share it.
#' @return A list with
#' * `moved`: a data frame of each `expert` who has, `from` which group `to` which (`NA` for none).
#'   `group_names` has the names of those numbers.
#' * `dead`: those of them who are in no group, and gave no answer or always the same.
#' * `passed` (a flag), `failed` (the tests' names) and `tests`: a data frame with each one's
#'   `p_value`, `level` and `passed`.
#' * `experts`: a data frame of all whom a test names, with their `group` and the `reason`.
#' * `contrasts`: a data frame of each `group`, `rival` (`NA` if broken) and its number of `tasks`.
#' * `noise_ratio` (the noise over `sigma`), `further_group` (two `experts` and a `task`, if the
#'   search found them) and `queries`.
#' @examples
#' set.seed(1)
#' chances <- plogis(matrix(rnorm(600, sd = 3), 3))[rep(1:3, 10), ]
#' fit <- cluster_experts(bandit_bernoulli(chances), 0.05, method_batched(), k = 3, budget = 8000)
#' chances[7, ] <- chances[2, ]
#' chances[12, ] <- 0
#' audit_groups(fit, bandit_bernoulli(chances), budget = 1000)
#' @export
audit_groups <- function(fit, bandit, budget, level = 0.03) {
  fit <- check_fit(fit)
  bandit <- as_bandit(bandit, reading_for(fit))
  level <- check_between(level, "level")
  labelled <- which(!is.na(fit$groups))
  if (length(labelled) < 2) {
    fail("argument", "{.arg fit} has no groups to audit: its status is {quoted(fit$status)}.")
  }
  budget <- check_count(budget, "budget", 2 * length(labelled), max_cells_read)
  check_limit(as.double(length(labelled)) * fit$k, max_size, "The experts times the groups")
  experts <- locate(fit$experts[labelled], bandit$experts, "fit$experts")
  tasks <- locate(fit$tasks, bandit$tasks, "fit$tasks")
  if (!identical(is_categorical(bandit, tasks), is_categorical(fit))) {
    fail("argument", "{.arg bandit} must have the {.arg categorical} tasks of {.arg fit}.")
  }
  if (allowed_mistakes(fit$mistakes, length(fit$groups)) > 0) {
    advise(
      "The audit tests every label as exact, so it may name the {.arg mistakes} of {.arg fit}."
    )
  }

  bandit <- with_tested_sigma(bandit, fit, tasks)
  plan <- audit_plan(fit, bandit, tasks)
  plan[c("budget", "delta")] <- list(budget, level * audit_shares[["experts"]])
  plan$labels <- replace(rep(NA, length(bandit$experts)), experts, fit$groups[labelled])
  with_run(bandit, plan, NULL, function(run, setup) {
    recorder <- if (is_paid(bandit)) new_recorder()
    failure <- drive(run, setup, recorder)
    report <- run_report(run)
    if (is.null(report$tables$answers$value) && (is.null(failure) || isTRUE(failure$is_outage))) {
      fail("data", "No task marks a group, or none gave an answer, so nothing could be tested.")
    }
    if (!is.null(failure) && !isTRUE(failure$is_outage)) {
      raise_failure(failure, if (is_paid(bandit)) answers_in(recorder$journal(), bandit))
    }
    if (!is.null(failure)) {
      caution(outage_text, i = "The audit rests on the answers until then.", kind = "outage")
    }
    new_audit(report, setup, level, fit$group_names)
  })
}

# The `sigma` under test is the fit's, unless that may have been read off a table.
with_tested_sigma <- function(bandit, fit, tasks) {
  if (is.null(bandit_traits(fit$source)$caveat)) {
    places <- match(seq_along(bandit$tasks), tasks, 1L)
    bandit["sigma"] <- list(if (fit$noise != "estimated") fit$sigma[places])
  } else if (!has_known_noise(bandit)) {
    bandit["sigma"] <- list(NULL)
  }
  bandit
}

audit_shares <- c(noise = 1, deciding_task = 1, other_tasks = 1, third_group = 2, experts = 5) / 10

# `tasks` are the places of the fit's in the bandit.
audit_plan <- function(fit, bandit, tasks) {
  traits <- method_traits(fit$method)
  repeats <- traits$claim$fresh && !has_single_values(bandit) && !any(is_categorical(bandit))
  noise <- if (traits$claim$assumes_groups && repeats) search_noise(fit, bandit)
  searches <- !is.null(noise)
  means <- group_means(fit, all_options = TRUE)
  means <- take(means, !is.na(means$mean + means$sd))
  task <- tasks[match_ids(means$task, fit$tasks)]
  method <- new_method(
    "audit",
    repeats = repeats,
    exact = traits$claim$assumes_groups,
    deciding = tasks[match(fit$task, fit$tasks, 1L)],
    gap = if (searches) deciding_gap(means, fit) else 0,
    scales = task_scales(bandit, task, means$mean, fit$noise == "known"),
    means = c(
      list(task = task, cells = means$n),
      list(option = as_values(means$option, NULL, NULL, means$task, reading_for(fit))),
      means[c("group", "mean", "sd")]
    )
  )
  list(
    method = method,
    seed = new_seed(),
    k = c(fit$k, fit$k),
    noise = noise %||% "known",
    bounds = if (identical(noise, "bounded")) bandit$bounds,
    missing = missing_rule(bandit)
  )
}

# The noise under which a further group can be sought, if any.
search_noise <- function(fit, bandit) {
  noise <- if (fit$noise == "bounded" && is.null(bandit$bounds)) "known" else fit$noise
  if (noise != "known" || !is.null(bandit$sigma)) noise
}

# The ends of each task's answers, as far as they are known, and its `sigma` or 0.
task_scales <- function(bandit, task, means, is_known) {
  each <- function(x) rep_len(x, length(bandit$tasks))
  ends <- if (has_ranges(bandit)) answer_ranges(bandit)
  low <- each(ends$low %||% -Inf)
  high <- each(if (is.null(ends)) Inf else ends$low + ends$range)
  # A table may no longer reach as far as a group's mean did.
  low[task] <- pmin(low[task], stats::ave(means, task, FUN = min))
  high[task] <- pmax(high[task], stats::ave(means, task, FUN = max))
  is_known <- is_known && has_known_noise(bandit) && !isTRUE(bandit$only_bounded)
  list(low = low, high = high, sigma = each(if (is_known) bandit$sigma else 0))
}

# In units of the noise.
deciding_gap <- function(means, fit) {
  means <- take(means, means$task %in% fit$task)
  gap <- if (length(means$mean) > 1) diff(range(means$mean)) / max(means$sd)
  if (isTRUE(gap > 0 && gap < Inf)) gap else 1
}

new_audit <- function(report, setup, level, group_names) {
  bandit <- setup$bandit
  labels <- setup$labels
  moved <- report$tables$moved
  further <- findings_as_checks(report$findings, list(experts = seq_along(labels)))$further_group
  found <- audit_tests(report$tables, setup)
  passed <- unname(found$p_values > level * audit_shares)
  passed[5] <- length(moved$expert) == 0
  named <- c(moved$expert, if (isFALSE(passed[4])) further$experts)
  reasons <- if (length(group_names) > 2) c("another", "no") else c("the other", "neither")
  reasons <- sprintf("fits %s group", reasons[1 + is.na(moved$to)])
  contrasts <- report$tables$contrasts
  audit <- list(
    moved = new_frame(
      expert = bandit$experts[moved$expert],
      from = labels[moved$expert],
      to = moved$to
    ),
    dead = bandit$experts[dead_experts(moved$expert[is.na(moved$to)], report$tables$answers)],
    passed = all(passed, na.rm = TRUE),
    failed = names(audit_shares)[passed %in% FALSE],
    tests = new_frame(
      test = names(audit_shares),
      p_value = found$p_values,
      level = unname(level * audit_shares),
      passed = passed
    ),
    experts = new_frame(
      expert = bandit$experts[named],
      group = labels[named],
      reason = c(reasons, rep("may belong to a third group", length(named) - length(reasons)))
    ),
    contrasts = new_frame(
      group = as.integer(contrasts$label),
      rival = as.integer(contrasts$rival),
      tasks = as.integer(contrasts$tasks)
    ),
    noise_ratio = found$noise_ratio,
    further_group = findings_as_checks(report$findings, bandit)$further_group,
    queries = report$queries,
    group_names = group_names
  )
  structure(audit, class = "banditclust_audit")
}

#' @export
print.banditclust_audit <- function(x, ...) {
  verdict <- if (x$passed) "passed. Nobody was found to have moved." else "failed."
  say("Audit on ", counted(x$queries, "query", "queries"), ": ", verdict)
  findings <- c(
    noise = sprintf("The noise is larger than sigma (%.2f times, over all tasks).", x$noise_ratio),
    deciding_task = "Experts of one group differ on the deciding task.",
    other_tasks = "Experts of one group differ on other tasks.",
    third_group = sprintf(
      "Experts %s are of one group, but differ.",
      paste(quoted(id_text(x$further_group$experts)), collapse = " and ")
    )
  )
  names <- x$group_names
  names <- c(ifelse(is.na(names), paste("group", seq_along(names)), quoted(names)), "no group")
  to <- names[replace(x$moved$to, is.na(x$moved$to), length(names))]
  moves <- split(quoted(id_text(x$moved$expert)), sprintf("from %s to %s", names[x$moved$from], to))
  moves <- sprintf("Moved %s: %s.", names(moves), vapply(moves, some, "", 12))
  dead <- note_on("No answer, or always the same, came from %s.", x$dead)
  rivals <- tabulate(x$contrasts$group[!is.na(x$contrasts$rival)], length(x$group_names))
  blind <- names[which(rivals < length(rivals) - 1)]
  blind <- if (length(blind) > 0) {
    sprintf("Too few tasks are known to show every move from %s.", some(blind))
  }
  for (line in c(moves, dead, blind, findings[intersect(x$failed, names(findings))])) {
    say("* ", line)
  }
  invisible(x)
}
