# Answers from before a run.

max_history_rows <- 1e7

# The `plan` and the `state` with which a run begins.
start_from_history <- function(history, bandit, plan) {
  start <- list(plan = plan)
  if (is.null(history)) {
    return(start)
  }
  traits <- method_traits(plan$method)
  if (is.null(traits$likely_tasks) && !traits$remembers) {
    fail(
      "argument",
      c(
        "The {traits$title} cannot use a {.arg history}.",
        i = "{.fn method_sequential} and {.fn method_mixture} can."
      )
    )
  }
  history <- read_history(history, bandit)
  if (length(history$value) == 0) {
    return(start)
  }
  if (traits$remembers) {
    start$state <- with_run(bandit, plan, NULL, function(run, setup) {
      with_core(run_remember(run, history$expert, history$task, history$value))
      run_state(run)
    })
  } else {
    start$plan$likely_tasks <- traits$likely_tasks(history, bandit)
  }
  start
}

# Positions and values, sorted by task, expert and value, so that the rows' order changes nothing.
read_history <- function(history, bandit) {
  if (!is.data.frame(history) && !is.matrix(history)) {
    refuse("history", "a data frame or a matrix of earlier answers", history)
  }
  reading <- new_reading()
  wide <- is.matrix(history) || is_wide(history, reading)
  size <- as.double(nrow(history)) * if (wide) ncol(history) - !is.matrix(history) else 1
  if (size > max_history_rows) {
    fail(
      "limit",
      c(
        "{.arg history} has {count_text(size)} {if (wide) 'cells' else 'rows'}, but the limit is
         {count_text(max_history_rows)}.",
        i = "Give the most recent ones."
      )
    )
  }
  if (size == 0) {
    return(NULL)
  }
  table <- as_table(history, reading)
  known <- on_known_ids(table, bandit[c("experts", "tasks")], "history")
  check_within_bounds(c(bandit[c("experts", "tasks")], known), bandit$bounds, "history")
  take(known, order(known$task, known$expert, known$value, method = "radix"))
}
