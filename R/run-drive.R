# Takes a run to its end.

# Calls `use(run, setup)` with a live driver, which is freed afterwards.
with_run <- function(bandit, plan, state, use, setup = core_setup(bandit, plan)) {
  run <- with_core(run_open(setup, state %||% list()))
  on.exit(run_close(run))
  use(run, setup)
}

# Returns the failure that stopped the run early, if any. A paid bandit's answers go to `recorder`.
drive <- function(run, setup, recorder) {
  if (!is.null(setup$traits$script)) {
    drive_script(run, setup, recorder)
  } else if (is.null(recorder)) {
    drive_builtin(run)
  } else {
    drive_function(run, setup, recorder)
  }
}

drive_builtin <- function(run) {
  progress <- progress_line("queries in")
  tryCatch(
    while (!is.na(queries <- run_advance(run, 0.2))) {
      progress(queries)
    },
    interrupt = function(problem) list(problem = problem)
  )
}

outage_text <- "No query has been answered for 8 rounds, so the service seems to be down."

drive_function <- function(run, setup, recorder, progress = progress_line("queries in")) {
  force(progress)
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
      failure <- call_in_chunks(setup$bandit, journal$pending, owed, function(cell, value) {
        recorder$keep(cell, value)
        queries <<- queries + length(cell)
        progress(queries)
      })
      if (!is.null(failure)) {
        return(failure)
      }
      recorder$close_round(run)
      if (shows_early_ties(recorder$journal(), setup)) {
        refuse_ties()
      }
      # A checkpoint may hold the whole round at which an outage stopped the run.
      if (any(owed > 0) && run_in_outage(run)) {
        return(list(problem = rlang::error_cnd(message = outage_text), is_outage = TRUE))
      }
    },
    interrupt = stopped,
    banditclust_error_data = function(problem) list(problem = problem, of_run = TRUE),
    banditclust_error_limit = stopped,
    banditclust_error_file = stopped
  )
}

# A method that is written in R asks round by round, through src/core/methods/relay.h.
drive_script <- function(run, setup, recorder) {
  progress <- progress_line("queries in")
  paid_round <- if (!is.null(recorder)) {
    # The method has R's generator to itself, and may even set its seed.
    bandits_stream <- own_stream()
    on.exit(set_generator(environment(bandits_stream)$state))
    function() bandits_stream(drive_function(run, setup, recorder, progress))
  }
  stopped <- function(problem) list(problem = problem, of_method = TRUE)
  withRestarts(
    banditclust_failure = identity,
    tryCatch(
      {
        result <- setup$traits$script(new_asker(run, paid_round, progress), setup)
        relay_conclude(run, result$groups, result$status)
        NULL
      },
      error = stopped,
      interrupt = stopped
    )
  )
}

# Gives the means of a round's requests, or NULL if the budget is short. It holds a simulation only
# through the core's pointer, so the method cannot come upon the true means.
new_asker <- function(run, paid_round, progress) {
  force(run)
  force(paid_round)
  force(progress)
  queries <- 0
  function(expert, task, times) {
    if (!relay_queue(run, expert, task, times)) {
      return(NULL)
    }
    if (is.null(paid_round)) {
      run_advance(run, Inf)
      queries <<- queries + sum(times)
      progress(queries)
    } else if (!is.null(failure <- paid_round())) {
      # No condition, so that the method's own handlers cannot swallow it.
      invokeRestart("banditclust_failure", failure)
    }
    relay_means(run)
  }
}
