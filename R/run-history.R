# Answers from before a run.

max_history_rows <- 1e7

# The `plan` and the `state` with which a run begins, and the `history` if that is data for it.
start_from_history <- function(history, bandit, plan) {
  start <- list(plan = plan)
  traits <- method_traits(plan$method)
  if (is.null(history)) {
    traits$check_start(bandit, plan)
    return(start)
  }
  if (is.null(traits$likely_tasks) && !traits$remembers) {
    refuse_feature("history", "The {traits$title} cannot use a {.arg history}.")
  }
  history <- read_history(history, bandit)
  if (length(history$value) == 0) {
    return(start)
  }
  if (traits$remembers) {
    start$history <- history
    words <- history$value[is_word(history$value)]
    start$plan$words <- if (length(words) > 0) words[!duplicated(words)]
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
  wide <- is.matrix(history) || is.data.frame(history) && is_wide(history, new_reading())
  size <- if (is_recorded(history)) {
    length(history$record$value)
  } else {
    as.double(NROW(history)) * if (wide) ncol(history) - !is.matrix(history) else 1
  }
  what <- "The number of {if (wide) 'cells' else 'rows'} in {.arg history}"
  check_limit(size, max_history_rows, what, i = "Give the most recent ones.")
  if (size == 0 && is.data.frame(history)) {
    return(NULL)
  }
  table <- answers_table(history, "history", bandit)
  known <- on_known_ids(table, bandit[c("experts", "tasks")], "history")
  check_answers(known, bandit, "history")
  take(known, order(known$task, known$expert, sort_keys(known, bandit), method = "radix"))
}
