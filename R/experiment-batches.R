# Runs an experiment's units in batches, here or on the workers of a future plan.

unit_row <- function(unit, spec) (unit - 1L) %% nrow(spec$design) + 1L
unit_replicate <- function(unit, spec) (unit - 1L) %/% nrow(spec$design) + 1L

# Batches are sized by the clock: short enough that little is lost to a kill and progress moves,
# long enough that threads and workers seldom wait for one another.
run_in_batches <- function(units, spec, threads, save) {
  progress <- progressr::progressor(steps = length(units))
  local <- inherits(future::plan(), "sequential")
  workers <- if (local) 1 else min(future::nbrOfWorkers(), 100)
  needs <- if (!local) factory_needs(spec$bandit)
  size <- workers * threads
  began <- proc.time()[[3]]
  done <- list()
  while (length(units) > 0) {
    batch <- utils::head(units, size)
    units <- units[-seq_along(batch)]
    start <- proc.time()[[3]]
    parts <- if (local) {
      list(run_units(batch, spec, threads))
    } else {
      future.apply::future_lapply(
        split(batch, seq_along(batch) %% workers),
        run_units,
        spec = spec,
        threads = threads,
        future.globals = needs$globals,
        future.packages = c("banditclust", needs$packages),
        future.seed = NULL
      )
    }
    runs <- as.list(data.table::rbindlist(lapply(parts, `[[`, "runs")))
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

factory_needs <- function(bandit) {
  found <- future::getGlobalsAndPackages(bandit, envir = environment(bandit), maxSize = Inf)
  list(globals = unclass(found$globals)[names(found$globals)], packages = found$packages)
}

# Runs `code` with the default generator, and leaves the caller's as it was.
with_own_generator <- function(code) {
  kinds <- RNGkind()
  seed <- globalenv()$.Random.seed
  on.exit({
    suppressWarnings(RNGkind(kinds[1], kinds[2], kinds[3]))
    if (is.null(seed)) {
      rm(".Random.seed", envir = globalenv())
    } else {
      assign(".Random.seed", seed, envir = globalenv()) # nolint: object_name_linter.
    }
  })
  RNGkind("Mersenne-Twister", "Inversion", "Rejection")
  code
}

run_units <- function(units, spec, threads) {
  # Bandits wait in memory for their threads, so only so many numbers are held at once.
  most_held <- 1e7
  start <- proc.time()[[3]]
  arguments <- design_arguments(spec)
  parts <- list()
  waiting <- list()
  held <- 0
  with_own_generator(
    for (unit in units) {
      trial <- prepare_unit(unit, spec, arguments)
      waiting[[length(waiting) + 1]] <- trial
      held <- held + trial$size
      if (held > most_held && length(waiting) >= threads || unit == units[length(units)]) {
        parts[[length(parts) + 1]] <- finish_units(waiting, threads)
        waiting <- list()
        held <- 0
      }
    }
  )
  list(runs = data.table::rbindlist(parts), seconds = proc.time()[[3]] - start)
}

design_arguments <- function(spec) {
  takes <- names(formals(spec$bandit))
  columns <- as.list(spec$design)[names(spec$design) %in% takes | "..." %in% takes]
  # expand.grid() makes factors of text, which switch() would take for numbers.
  lapply(columns, function(column) if (is.factor(column)) as.character(column) else column)
}

failed_run <- function(problem) {
  # It fires only once, so recording it would let the experiment run on without a limit.
  if (is_time_limit(problem)) {
    stop(problem)
  }
  list(
    groups = NULL,
    status = "failed",
    message = cli::ansi_strip(conditionMessage(problem)),
    rounds = NA_real_,
    by_step = rep(NA_real_, 3)
  )
}

# Builds a unit's bandit. Each of its `runs` is a setup for the threads, or already a result.
prepare_unit <- function(unit, spec, arguments) {
  row <- unit_row(unit, spec)
  seed <- checksum(c(spec$seed, unit))
  set.seed(seed %% .Machine$integer.max)
  trial <- list(unit = unit, size = 0, bounds = c(NA_real_, NA_real_))
  delta <- spec$design[["delta"]][row] %||% spec$delta
  budget <- spec$design[["budget"]][row] %||% spec$budget
  made <- tryCatch(make_bandit(spec$bandit, lapply(arguments, `[[`, row)), error = identity)
  if (inherits(made, "error")) {
    return(c(trial, list(runs = rep(list(failed_run(made)), length(spec$methods)))))
  }
  bandit <- made$bandit
  trial$truth <- made$truth
  trial$size <- 3 *
    (length(bandit$experts) + length(bandit$tasks)) +
    length(bandit$means) +
    length(bandit$record$value)
  if (unit == row && is.list(bandit$means)) {
    trial$bounds <- c(
      budget_lower_bound(bandit$means, delta, bandit$sigma),
      budget_upper_bound(bandit$means, delta, bandit$sigma)
    )
  }
  trial$runs <- lapply(unname(spec$methods), function(method) {
    tryCatch(prepare_run(bandit, new_plan(bandit, method, delta, budget, seed)), error = failed_run)
  })
  trial
}

prepare_run <- function(bandit, plan) {
  if (!is_paid(bandit)) {
    return(core_setup(bandit, plan))
  }
  set.seed(checksum(plan$seed) %% .Machine$integer.max)
  with_run(bandit, plan, NULL, function(run, setup) {
    problem <- drive_function(run, bandit, new_recorder())$problem
    if (inherits(problem, "interrupt")) {
      rlang::interrupt()
    }
    if (is.null(problem)) c(run_report(run), message = "") else failed_run(problem)
  })[c("groups", "status", "message", "rounds", "by_step")]
}

make_bandit <- function(factory, arguments) {
  made <- do.call(factory, arguments, quote = TRUE)
  if (is.object(made) || !is.list(made)) {
    made <- list(bandit = made)
  }
  bandit <- check_class(
    made[["bandit"]],
    "bandit()",
    "bandit",
    "a bandit, as from `bandit_gaussian()`"
  )
  truth <- made[["truth"]]
  if (is.null(truth)) {
    return(list(bandit = bandit, truth = true_groups(bandit$means)))
  }
  truth <- as_labels(truth, "truth")
  if (length(truth) != length(bandit$experts)) {
    refuse("truth", "one label for each expert", truth)
  }
  list(bandit = bandit, truth = in_order_of(truth, bandit$experts, "truth"))
}

# For scoring only: no method sees this.
true_groups <- function(means) {
  if (is.null(means)) {
    NULL
  } else if (is.matrix(means)) {
    data.table::frankv(as.data.frame(means), ties.method = "dense")
  } else if (all(means$mu_a == means$mu_b)) {
    rep(1L, length(means$groups))
  } else {
    means$groups
  }
}

finish_units <- function(trials, threads) {
  runs <- unlist(lapply(trials, `[[`, "runs"), recursive = FALSE)
  unrun <- vapply(runs, function(run) is.null(run$status), NA)
  runs[unrun] <- with_core(run_batch(runs[unrun], threads))
  methods <- length(trials[[1]]$runs)
  each <- rep(seq_along(trials), each = methods)
  scores <- vapply(
    seq_along(runs),
    function(i) score(runs[[i]], trials[[each[i]]]$truth),
    c(NA, NA)
  )
  by_step <- vapply(runs, `[[`, numeric(3), "by_step")
  bounds <- vapply(trials, `[[`, numeric(2), "bounds")
  message <- vapply(runs, `[[`, "", "message")
  list(
    unit = vapply(trials, `[[`, 1L, "unit")[each],
    method = rep_len(seq_len(methods), length(runs)),
    queries = colSums(by_step),
    queries_search = by_step[1, ],
    queries_task = by_step[2, ],
    queries_classify = by_step[3, ],
    rounds = vapply(runs, `[[`, 0, "rounds"),
    status = vapply(runs, `[[`, "", "status"),
    correct = scores[1, ],
    wrong = scores[2, ],
    message = replace(message, message == "", NA),
    lower = bounds[1, each],
    upper = bounds[2, each]
  )
}

# Whether a run is correct, and whether it is wrong. An unfinished one may be neither.
score <- function(run, truth) {
  if (is.null(truth) || run$status == "failed") {
    return(c(NA, NA))
  }
  judged <- !is.na(run$groups) & !is.na(truth)
  alike <- grouped_alike(run$groups[judged], truth[judged])
  c(alike && sum(judged) == sum(!is.na(truth)), !alike)
}
