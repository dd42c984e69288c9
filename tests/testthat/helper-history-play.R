# Plays a history of helper-history-jobs.R, through the package's exported functions alone.

# So small that one false label in all the histories ever played is a fault.
history_delta <- 1e-7

# NULL if the history breaks no rule, and otherwise the `event` after which it broke which `rule`.
play_history <- function(job, events) {
  world <- withr::with_seed(job$seed, new_world(job))
  on.exit(unlink(world$folder, recursive = TRUE))
  for (place in seq_along(events)) {
    rule <- tryCatch(
      withr::with_seed(events[[place]]$seed, quietly(play_event(world, events[[place]]))),
      error = conditionMessage
    )
    if (!is.null(rule)) {
      return(list(event = place, rule = rule))
    }
    if (is.null(world$x)) {
      return(NULL)
    }
  }
}

play_event <- function(world, event) {
  get(paste0("on_", event$do))(world, event)
  if (!is.null(world$x)) {
    check_rules(world)
  }
  NULL
}

# A script that repeats the fault, with only the events that it needs.
history_script <- function(history, fault) {
  events <- history$events[seq_len(fault$event)]
  for (place in rev(seq_along(events)[-1])) {
    if (identical(play_history(history$job, events[-place])$rule, fault$rule)) {
      events <- events[-place]
    }
  }
  code <- function(x) gsub(" +", " ", deparse1(x, control = "niceNames"))
  c(
    paste("#", gsub("\\s+", " ", fault$rule)),
    'source("tools/history-setup.R")',
    paste("job <-", code(history$job)),
    paste0("events <- list(\n  ", paste(vapply(events, code, ""), collapse = ",\n  "), "\n)"),
    "play_history(job, events)"
  )
}

# The script of each of these histories that breaks a rule.
broken_histories <- function(seeds) {
  scripts <- lapply(seeds, function(seed) {
    history <- draw_history(seed)
    fault <- play_history(history$job, history$events)
    if (!is.null(fault)) paste(history_script(history, fault), collapse = "\n")
  })
  as.character(unlist(scripts))
}
