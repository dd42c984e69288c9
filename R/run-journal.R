# The raw answers of a function bandit or a study. `pending` lists the open round's cells, `inbox`
# what has come for them, and `log` the closed rounds, which are never touched again.

empty_inbox <- list(cell = integer(), value = double(), id = character())

new_journal <- function() {
  list(
    pending = list(expert = integer(), task = integer(), n = double()),
    inbox = empty_inbox,
    log = list(),
    asked = 0
  )
}

open_round <- function(journal, run) {
  pending <- run_ask(run)
  what <- "With the next round, the number of raw answers"
  remedy <- "If no split has been found by now, there may be only one group."
  check_limit(journal$asked + sum(pending$n), max_raw_answers, what, i = remedy)
  journal$pending <- pending
  journal
}

# `id` is kept only once some answer has one.
receive <- function(journal, cell, value, id = NULL) {
  inbox <- journal$inbox
  if (!is.null(id) || length(inbox$id) > 0) {
    length(inbox$id) <- length(inbox$cell)
    inbox$id <- c(inbox$id, id %||% rep(NA, length(cell)))
  }
  journal$inbox <- list(cell = c(inbox$cell, cell), value = c(inbox$value, value), id = inbox$id)
  journal
}

# The open round as the log keeps it: each cell once, then the values cell by cell.
as_logged <- function(journal) {
  inbox <- journal$inbox
  by_cell <- order(inbox$cell, method = "radix")
  list(
    expert = journal$pending$expert,
    task = journal$pending$task,
    count = tabulate(inbox$cell, length(journal$pending$n)),
    value = inbox$value[by_cell],
    id = if (length(inbox$id) > 0) inbox$id[by_cell] else character()
  )
}

close_round <- function(journal, run) {
  round <- as_logged(journal)
  n <- journal$pending$n
  values <- rep(NA_real_, sum(n))
  values[sequence(round$count, from = cumsum(n) - n + 1)] <- round$value
  with_core(run_tell(run, values))
  round$checksum <- checksum(round)
  closed <- new_journal()
  closed$log <- c(journal$log, list(round))
  closed$asked <- journal$asked + sum(n)
  closed
}

# Holds a running function bandit's journal, so that it outlives any way of leaving the run. It
# passes each change on to the `checkpoint`, if there is one.
new_recorder <- function(journal = NULL, checkpoint = NULL) {
  journal <- journal %||% new_journal()
  # Joining each call's answers to the inbox at once would take time quadratic in a round's calls.
  calls <- list()
  current <- function() {
    suspendInterrupts({
      journal <<- receive_calls(journal, calls)
      calls <<- list()
    })
    journal
  }
  list(
    journal = current,
    open_round = function(run) {
      journal <<- open_round(journal, run)
      if (!is.null(checkpoint)) checkpoint$save_round(run_state(run), journal)
    },
    keep = function(cell, value) {
      calls[[length(calls) + 1]] <<- list(cell = cell, value = value)
      if (!is.null(checkpoint)) checkpoint$save_call(cell, value, current)
    },
    close_round = function(run) suspendInterrupts(journal <<- close_round(current(), run))
  )
}

receive_calls <- function(journal, calls) {
  if (length(calls) == 0) {
    return(journal)
  }
  receive(journal, unlist(lapply(calls, `[[`, "cell")), unlist(lapply(calls, `[[`, "value")))
}

#' Every raw answer of a study or a run
#'
#' A study and a [bandit_function()] keep each answer as it was given. This lists them, for your
#' records or as the `history` of a later run.
#'
#' @param x A study, or a fit from a study or a function bandit. Simulated and replayed runs draw
#'   means directly, and have no raw answers.
#' @return A data frame with a row for each answer: `round`, `expert`, `task`, `value` and, if any
#'   answer had one, `answer_id`. The values are text if any is a word.
#' @family studies
#' @examples
#' answer <- function(expert, task) rnorm(length(expert), mean = 3 * (expert > 2))
#' fit <- cluster_experts(bandit_function(answer, experts = 4, tasks = 2, sigma = 1), budget = 1000)
#' head(raw_answers(fit))
#' @export
raw_answers <- function(x) {
  check_class(x, "x", c("study", "fit"), "a study or a fit")
  if (is.null(x$journal)) {
    fail("argument", "{.arg x} has no raw answers. Only studies and function bandits keep them.")
  }
  answers_in(x$journal, x)
}

# `x` has the ids.
answers_in <- function(journal, x) {
  rounds <- c(journal$log, list(as_logged(journal)))
  gather <- function(take) unlist(lapply(rounds, take), use.names = FALSE)
  sizes <- gather(function(round) length(round$value))
  has_ids <- any(gather(function(round) length(round$id)) > 0)
  new_frame(
    round = rep(seq_along(rounds), sizes),
    expert = x$experts[gather(function(round) rep(round$expert, round$count))],
    task = x$tasks[gather(function(round) rep(round$task, round$count))],
    value = shown_values(unlist(lapply(rounds, `[[`, "value"))),
    answer_id = if (has_ids) gather(function(round) round$id[seq_along(round$value)])
  )
}

# For each pending cell. Unless failed queries are asked again, one NA settles a cell.
answers_owed <- function(study) {
  inbox <- study$journal$inbox
  owed <- study$journal$pending$n - tabulate(inbox$cell, length(study$journal$pending$n))
  if (has_retries(study$plan)) owed else replace(owed, inbox$cell[is.na(inbox$value)], 0)
}

has_retries <- function(plan) identical(plan$missing, "retry")

# Has any NA of the run been taken for a failed query?
may_have_failures <- function(plan) has_retries(plan) || isTRUE(plan$has_retried)

# The `dropped` experts, and the `expert` and `task` of each cell that is lost, by position.
closed_cells <- function(study) {
  with_core(state_closed_cells(study$state, length(study$experts), length(study$tasks)))
}

# Of all its rounds, the open one too.
journal_values <- function(journal) {
  c(unlist(lapply(journal$log, `[[`, "value")), journal$inbox$value)
}

# How many NA answers each of so many `experts` has in the journal.
count_failed <- function(journal, experts) {
  closed <- lapply(journal$log, function(round) rep(round$expert, round$count)[is.na(round$value)])
  open <- journal$pending$expert[journal$inbox$cell[is.na(journal$inbox$value)]]
  as.double(tabulate(as.integer(c(unlist(closed), open)), experts))
}
