# Takes a run to its end.

# Calls `use(run, setup)` with a live driver, which is freed afterwards.
with_run <- function(bandit, plan, state, use) {
  setup <- core_setup(bandit, plan)
  run <- with_core(run_open(setup, state %||% list()))
  on.exit(run_close(run))
  use(run, setup)
}

# A function of the queries so far that shows them. The bar is made only once a run proves long.
query_progress <- function(frame = parent.frame()) {
  force(frame)
  due <- bar <- NULL
  function(queries) {
    due <<- due %||% (proc.time()[[3]] + 1)
    if (proc.time()[[3]] < due) {
      return()
    }
    bar <<- bar %||%
      cli::cli_progress_bar(
        format = "{cli::pb_spin} {cli::pb_status}queries in {cli::pb_elapsed}",
        .envir = frame
      )
    cli::cli_progress_update(id = bar, status = count_text(queries), .envir = frame)
  }
}

# Runs to the end on a built-in bandit. Returns the failure that stopped it early, if any.
drive_builtin <- function(run) {
  progress <- query_progress()
  tryCatch(
    while (!is.na(queries <- run_advance(run, 0.2))) {
      progress(queries)
    },
    interrupt = function(problem) list(problem = problem)
  )
}

# Likewise on a function bandit, whose raw answers go to `recorder`.
drive_function <- function(run, bandit, recorder) {
  progress <- query_progress()
  stopped <- function(problem) list(problem = problem)
  tryCatch(
    repeat {
      recorder$open_round(run)
      journal <- recorder$journal()
      if (length(journal$pending$n) == 0) {
        return(NULL)
      }
      owed <- journal$pending$n - tabulate(journal$inbox$cell, length(journal$pending$n))
      queries <- journal$asked + length(journal$inbox$cell)
      failure <- call_in_chunks(bandit, journal$pending, owed, function(cell, value) {
        recorder$keep(cell, value)
        progress(queries <<- queries + length(cell))
      })
      if (!is.null(failure)) {
        return(failure)
      }
      recorder$close_round(run)
    },
    interrupt = stopped,
    banditclust_error_limit = stopped,
    banditclust_error_file = stopped
  )
}
