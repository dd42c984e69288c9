# Runs an experiment's units in batches, here or on the workers of a future plan.

# Batches are sized by the clock: short enough that little is lost to a kill and progress moves,
# long enough that threads and workers seldom wait for one another.
run_in_batches <- function(units, spec, threads, save) {
  progress <- progressr::progressor(steps = length(units))
  local <- is_local()
  workers <- if (local) 1 else min(future::nbrOfWorkers(), 100)
  needs <- if (!local) worker_needs(spec)
  unchecked <- seq_len(nrow(spec$design))
  size <- workers * threads
  began <- proc.time()[[3]]
  done <- list()
  while (length(units) > 0) {
    batch <- utils::head(units, size)
    units <- units[-seq_along(batch)]
    start <- proc.time()[[3]]
    parts <- with_resources(
      if (local) {
        list(run_units(batch, spec, threads))
      } else {
        run_on_workers(split(batch, seq_along(batch) %% workers), spec, threads, needs)
      },
      checkpointed = !is.null(save)
    )
    runs <- stack_rows(lapply(parts, `[[`, "runs"))
    if (!local) {
      unchecked <- setdiff(unchecked, check_workers(runs, spec, unchecked))
    }
    if (!is.null(save)) {
      save(runs)
    }
    done[[length(done) + 1]] <- runs
    progress(amount = length(batch))

    worked <- max(1e-3, vapply(parts, `[[`, 0, "seconds"))
    now <- proc.time()[[3]]
    aim <- max(if (is.null(save)) 2 else 0.25, (now - began) / 100, 5 * (now - start - worked))
    size <- workers *
      threads *
      max(1, floor(length(batch) * min(8, aim / worked) / workers / threads))
  }
  done
}

# Names the cause when the machine, rather than a run, has failed.
with_resources <- function(code, checkpointed) {
  remedy <- if (checkpointed) {
    "The same call then goes on from its checkpoint."
  } else {
    "With a {.arg checkpoint}, such a failure would keep the finished runs."
  }
  withCallingHandlers(
    code,
    `banditclust::NoThreads` = function(problem) {
      fail(
        "limit",
        "The system could not start that many threads.",
        i = "Give fewer {.arg threads}.",
        i = remedy,
        parent = problem
      )
    },
    FutureError = function(problem) {
      fail(
        "worker",
        "A worker of the {.pkg future} plan died or could not be reached.",
        i = "It may have run out of memory. Start new workers with {.fn future::plan}.",
        i = remedy,
        parent = problem
      )
    }
  )
}
