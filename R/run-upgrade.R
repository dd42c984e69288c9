# The one door for stored studies, fits and checkpoints. docs/study-format.md describes the formats,
# and when a new one is needed.
stored_format <- 11L

# Format 2 adds the number of groups.
run_from_format_1 <- function(run) {
  run$plan$k <- c(2L, 2L)
  run
}

# Format 3 adds the kind of noise, and what NA means.
run_from_format_2 <- function(run) {
  run$plan[c("noise", "missing")] <- list("known", "close")
  run
}

fit_from_format_2 <- function(fit) {
  lost <- lapply(fit$journal$log, function(round) {
    unique(rep(seq_along(round$count), round$count)[is.na(round$value)])
  })
  fit[c("noise", "missing", "lost_cells")] <- list("known", "close", sum(lengths(lost)))
  fit
}

# Format 5 adds the watch for outages, and a round that outlives the method that asked it.
run_from_format_4 <- function(run) {
  run$state$inherited <- 0
  if (has_retries(run$plan)) {
    lists <- outer(c("controls", "heard"), c("expert", "task", "count"), paste, sep = ".")
    run$state[paste0("outage.", lists)] <- list(double())
    run$state[c("outage.silent_rounds", "outage.in_doubt")] <- 0
  }
  run
}

# Such a fit does not say how its check went, but its accounts show whether the budget had room.
fit_from_format_4 <- function(fit) {
  spent <- fit$checks$queries %||% 0
  labelling <- fit$queries - spent
  had_room <- fit$budget - labelling >= floor((fit$method$verify %||% 0.3) * labelling)
  ended <- fit$status != "in_progress"
  mixture <- !is.null(fit$checks$one_group)
  begun <- spent > 0 || mixture && ended
  fit$checked <- check_outcome(finding_notes(fit$checks), begun, ended && (mixture || had_room))
  fit
}

# Format 8 adds prices, with an account of cost, names for groups, and a share of mistakes.
run_from_format_7 <- function(run) {
  run$state$ledger.cost_by_step <- run$state$ledger.by_step
  run
}

fit_from_format_7 <- function(fit) {
  fit[c("cost", "cost_by_step")] <- fit[c("queries", "queries_by_step")]
  fit$mistakes <- 0
  fit$group_names <- rep(NA_character_, fit$k)
  fit
}

# Format 9 stores the share of delta that lenient trials have. Until then it was 0.3, if Chernoff's
# bound allowed them a threshold of at most 0.8 times the strict one.
run_from_format_8 <- function(run) {
  experts <- c(run$plan$additions$first - 1, length(run$state$ledger.by_expert))[1]
  failures <- allowed_mistakes(run$plan$mistakes, experts) + 1
  level <- (run$plan$delta / experts)^0.8
  if (failures > 1 && failures > level * experts) {
    chance <- function(level) stats::dbinom(failures, experts, level, log = TRUE)
    bound <- chance(level) - chance(failures / experts)
    if (bound <= log(0.3 * run$plan$delta)) {
      run$plan[c("lenient_share", "independent_trials")] <- list(0.3, TRUE)
    }
  }
  run
}

fit_from_format_8 <- function(fit) {
  fit$failed <- if (fit$missing == "retry") {
    sum(count_failed(fit$journal, length(fit$experts)))
  } else {
    0
  }
  fit
}

# Format 10 has the driver count the rounds and the failures, and tell a cell that is absent from
# the table from one that was only given up.
run_from_format_9 <- function(run) {
  state <- run$state
  if (is.null(state)) {
    return(run)
  }
  experts <- length(state$ledger.by_expert)
  is_unsaid <- may_have_failures(run$plan)
  state$cells.given_up <- state$cells.lost[
    is_unsaid | (state$cells.lost %% experts) %in% state$cells.dropped
  ]
  state[c("budget", "asked_with_retries", "has_doubts")] <-
    list(core_budget(run$plan), as.double(has_retries(run$plan)), 0)
  rounds <- state$ledger.rounds
  used <- (state[["method.rounds"]] %||% rounds) - (state$method.rounds_before %||% 0)
  state[paste0("allowance.", c("rounds", "rounds_before", "spent_before"))] <-
    list(max(rounds, used), max(0, rounds - used), state$method.spent_before %||% 0)
  if (!is.null(state$outage.silent_rounds)) {
    names(state) <- sub("^retries[.]failures[.]", "failures.cells.", names(state))
    state[paste0("failures.silent.", c("expert", "rounds", "queries"))] <- list(double())
    state$failures.share <- state$method.failing %||% 0
    state$failures.queries <- if (state$failures.share > 0) state$method.asked else 0
  }
  run$state <- state
  run
}

fit_from_format_9 <- function(fit) {
  failed <- count_failed(if (fit$failed > 0) fit$journal, length(fit$experts))
  fit$failed_by_expert <- stats::setNames(failed, names(fit$groups))
  if (fit$method$name == "nearest") nearest_fit_from_format_9(fit) else fit
}

# Format 11 makes a tolerance relative, and an audit one of a series.
run_from_format_10 <- function(run) {
  run$plan$absolute_tolerance <- if (!is.null(run$plan$method$tolerance)) TRUE
  run
}

fit_from_format_10 <- function(fit) {
  fit$absolute_tolerance <- if (!is.null(fit$method$tolerance)) TRUE
  fit
}

# It knows only of the experts whom it named, and kept no evidence to go on with.
audit_from_format_10 <- function(audit) {
  moved <- audit$moved
  audit$moved$audit <- rep(1L, nrow(moved))
  audit$history <- new_frame(audit = audit$moved$audit, expert = moved$expert, group = moved$from)
  audit$history$verdict <- rep("moved", nrow(moved))
  audit$history[c("queries", "failed", "log_odds", "excess", "excess_high")] <- list(
    moved$from * NA_real_
  )
  added <- list(
    status = if (audit$passed) "passed" else "failed",
    audits = 1L,
    level = sum(audit$tests$level),
    tolerance = rep(NA_real_, length(audit$group_names)),
    cost = audit$queries,
    total_queries = audit$queries
  )
  replace(audit, names(added), added)
}

# Element v takes each kind of stored object from version v to v + 1, and a study goes as a run.
# Formats 4, 6 and 7 change only the states of methods.
upgrades <- list(
  list(
    run = run_from_format_1,
    fit = function(fit) {
      replace(fit, c("k", "k_range"), list(max(1L, fit$groups, na.rm = TRUE), c(2L, 2L)))
    },
    checkpoint = function(manifest) c(manifest, k = checksum(2))
  ),
  list(run = run_from_format_2, fit = fit_from_format_2),
  list(),
  list(run = run_from_format_4, fit = fit_from_format_4),
  list(),
  list(),
  list(
    run = run_from_format_7,
    fit = fit_from_format_7,
    checkpoint = function(manifest) c(manifest, mistakes = 0)
  ),
  list(run = run_from_format_8, fit = fit_from_format_8),
  list(run = run_from_format_9, fit = fit_from_format_9),
  list(run = run_from_format_10, fit = fit_from_format_10, audit = audit_from_format_10)
)

# The method's own part of a step.
upgrade_method <- function(run, format) {
  if (format == 10) {
    return(scout_from_format_10(run))
  }
  switch(
    run$plan$method$name,
    sequential = upgrade_sequential(run, format),
    mixture = ,
    once = upgrade_mixture(run, format),
    uniform = if (format == 3) uniform_from_format_3(run) else run,
    batched = if (format == 8) fits_from_format_8(run, "method.explorer.fit.") else run,
    nearest = if (format == 9) nearest_from_format_9(run) else run,
    run
  )
}

# Checks `stored` as of its own version, with `is_intact(stored)`, and brings it up to today's.
# `seal(stored)` renews its checksum.
upgrade <- function(stored, what, is_intact = function(stored) TRUE, seal = identity) {
  check_format(stored$format, what)
  if (!is_intact(stored)) {
    fail(
      "state",
      "The {what} is inconsistent: it was damaged, or edited by hand.",
      i = "Keep its file. If an earlier copy opens, tell that the later answers again."
    )
  }
  if (stored$format == stored_format) {
    return(stored)
  }
  for (format in stored$format:(stored_format - 1)) {
    stored <- (upgrades[[format]][[sub("study", "run", what)]] %||% identity)(stored)
    if (!is.null(stored[["plan"]])) {
      stored <- upgrade_method(stored, format)
    }
  }
  stored$format <- stored_format
  seal(stored)
}

check_format <- function(format, what) {
  if (!is_number(format) || format < 1 || format != floor(format)) {
    fail("state", "The {what} has no format version.")
  }
  if (format > stored_format) {
    fail(
      "state",
      "The {what} has format version {format}, from a newer release of banditclust.",
      i = "This release reads up to version {stored_format}. Update the package."
    )
  }
}
