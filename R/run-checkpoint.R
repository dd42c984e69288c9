# Keeps a function bandit's run on disk. The first record holds the whole run. Each later one holds
# a call's answers, or the method's state at the start of a round, so no answer is ever replayed.
#
# A bandit that gathers a call's replies one by one has a `spool`. Its `attach(held, save)` takes
# the replies that the file holds unused, and a function to call with each new one. Its `held()`
# gives those that are still unused.

# Returns the run to go on with (`plan`, `state`, `journal`), and functions that save what follows.
open_run_checkpoint <- function(path, bandit, start) {
  check_string(path, "checkpoint")
  if (!is_paid(bandit)) {
    fail(
      "argument",
      "{.arg checkpoint} is for function bandits, whose answers are paid for.",
      i = "After {.fn set.seed}, a simulation or a table gives the same run again."
    )
  }
  check_storable(start$plan$method, "take a checkpoint")
  start$history <- NULL
  run <- c(list(format = stored_format), start, unclass(bandit)[run_identity])
  if (file.exists(path)) {
    check_readable(path, "checkpoint")
    run <- check_same_run(merge_records(read_records(path)), run, path)
    run$plan <- with_missing(run$plan, bandit$missing)
    advise("Resuming from {.file {path}}.")
    # A function that simulates its answers must not draw the same numbers twice.
    set_generator(run$generator)
  }
  c(
    list(plan = run$plan, state = run$state, journal = run$journal),
    checkpoint_writer(path, run, bandit$spool)
  )
}

run_identity <- c("experts", "tasks", "sigma")

checkpoint_writer <- function(path, run, spool) {
  size <- 0
  rewrite_at <- 0
  save <- function(record, journal) {
    if (!is.null(spool)) {
      run$held <<- record$held <- spool$held()
    }
    generator <- globalenv()$.Random.seed
    if (!identical(generator, run$generator)) {
      run$generator <<- record$generator <- generator
    }
    if (size < rewrite_at) {
      size <<- append_record(path, record, size)
      return()
    }
    # Rewriting drops the outdated states. Doing so only when the file has doubled keeps the total
    # work in proportion to what was appended.
    size <<- start_records(path, replace(run, "journal", list(journal)))
    rewrite_at <<- 2 * size + 2^20
  }
  if (!is.null(spool)) {
    spool$attach(run$held, function(reply) {
      if (size > 0) size <<- append_record(path, list(reply = reply), size)
    })
  }
  list(
    close = function() if (!is.null(spool)) spool$attach(NULL, NULL),
    save_round = function(state, journal) {
      run$state <<- state
      if (length(journal$pending$n) == 0) {
        rewrite_at <<- 0
      }
      closed <- journal$log[length(journal$log)]
      save(c(list(state = state, closed = closed), journal[c("pending", "asked")]), journal)
    },
    save_call = function(cell, value, journal) save(list(cell = cell, value = value), journal())
  )
}

merge_records <- function(records) {
  run <- records[[1]]
  check_format(run$format, "checkpoint")
  calls <- list()
  for (record in records[-1]) {
    run$held <- record$held %||% run$held
    if (!is.null(record$reply)) {
      run$held <- c(run$held, list(record$reply))
      next
    }
    run$generator <- record$generator %||% run$generator
    if (is.null(record$state)) {
      calls[[length(calls) + 1]] <- record
      next
    }
    calls <- list()
    run$state <- record$state
    run$journal$log <- c(run$journal$log, record$closed)
    run$journal[c("pending", "asked", "inbox")] <- list(record$pending, record$asked, empty_inbox)
  }
  run$journal <- receive_calls(run$journal, calls)
  upgrade(run, "run")
}

# The stored run, with the call's budget, which may be larger.
check_same_run <- function(stored, wanted, path) {
  settings <- function(run) {
    list(
      experts = id_text(run$experts),
      tasks = id_text(run$tasks),
      sigma = run$sigma,
      method = run$plan$method,
      # A run that began with a known sigma goes on with it.
      bounds = if (!is.null(stored$plan$bounds)) run$plan$bounds,
      delta = run$plan$delta,
      k = run$plan$k,
      categorical = run$plan$categorical,
      prices = run$plan$prices,
      prompts = if (!is.null(stored$plan$prompts) && !is.null(wanted$plan$prompts)) {
        run$plan$prompts
      },
      known = run$plan$examples,
      mistakes = run$plan$mistakes
    )
  }
  alike <- mapply(function(a, b) checksum(a) == checksum(b), settings(stored), settings(wanted))
  if (!all(alike)) {
    fail(
      "checkpoint",
      "{.file {path}} belongs to another run, which differs in {.arg {names(which(!alike))}}.",
      i = "It holds that run's answers. Give this one another path."
    )
  }
  if (wanted$plan$budget < stored$plan$budget) {
    fail(
      "checkpoint",
      "{.file {path}} has a budget of {amount_text(stored$plan$budget)}, which
       cannot be lowered.",
      i = "Here {.arg budget} is the total, with all that the run has spent so far."
    )
  }
  stored$plan$budget <- wanted$plan$budget
  # What an expert is said to be changes no query, so the call may correct it.
  stored$plan$labels <- wanted$plan$labels
  stored
}
