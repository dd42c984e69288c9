# The nearest method's part of upgrading.

# Until format 10, the method kept holes of its own among its answers, for cells that were absent
# from the table and for those that had failed twice.
nearest_from_format_9 <- function(run) {
  if (is.null(run$state$method.answers.draws)) {
    return(run)
  }
  has_doubts <- may_rest_on_unknown_cells(run)
  state <- run$state
  cells <- paste0("method.answers.", c("expert", "task", "draws", "value"))
  state[cells] <- take(state[cells], state$method.answers.draws > 0)
  state[c("method.unsure", "method.stalled")] <- list(double())
  state$method.pressed <- 0 * state$method.verdict
  # Its codes for a lack of budget and of rounds were the other way round.
  state$method.end <- c(0, 2, 1, 3)[state$method.end + 1]
  state$has_doubts <- as.double(has_doubts)
  run$state <- state
  run
}

nearest_fit_from_format_9 <- function(fit) {
  fit$has_doubts <- if (may_rest_on_unknown_cells(fit$resume)) TRUE
  # Its verdicts rest only on the holes that it has met.
  fit$resume$has_holes <- if (has_met_holes(fit$resume)) TRUE
  fit
}

has_met_holes <- function(run) any(run$state$method.answers.draws == 0)

# Four things could make a verdict false in format 9.
may_rest_on_unknown_cells <- function(run) {
  plan <- run$plan
  additions <- length(plan$additions$first)
  is_table <- !is.null(run$bandit)
  any(
    # A failed cell was taken for a hole.
    has_met_holes(run) & may_have_failures(plan),
    # A function went on to fill a table's holes.
    has_met_holes(run) & additions > 0 & !is_table,
    # A hole was left out of a match.
    !is.null(plan$method$tolerance),
    # The unread cells of experts whom a table lacked were taken for holes. Only the latest source
    # is recorded, so an earlier addition may have had such a table.
    additions > 1 | is_table & isTRUE(run$absent > 0)
  )
}
