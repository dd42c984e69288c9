# A unit is one replicate of one design row: a bandit, and each method's run on it.

unit_row <- function(unit, spec) (unit - 1L) %% nrow(spec$design) + 1L

unit_replicate <- function(unit, spec) (unit - 1L) %/% nrow(spec$design) + 1L

row_k <- function(spec, row) if (is.character(spec$k)) spec$design[[spec$k]][[row]] else spec$k

# A method's own budget comes first, then the design's, then the one for all.
row_budget <- function(spec, row, method) {
  own <- spec$budget[names(spec$budget) %in% names(spec$methods)[method]]
  common <- spec$budget[rlang::names2(spec$budget) == ""]
  budgets <- c(own, spec$design[["budget"]][row], common)
  if (length(budgets) > 0) budgets[[1]]
}

row_delta <- function(spec, row) spec$design[["delta"]][row] %||% spec$delta

# Sets R's generator for making the unit's bandit, and returns the seed of its runs.
seed_unit <- function(unit, spec) {
  seed <- checksum(c(spec$seed, unit))
  set.seed(seed %% .Machine$integer.max)
  seed
}

# For a function that simulates its answers.
seed_answers <- function(plan) set.seed(checksum(plan$seed) %% .Machine$integer.max)

# `made` is from make_bandit().
unit_plan <- function(made, spec, row, method, seed) {
  budget <- row_budget(spec, row, method)
  k <- row_k(spec, row)
  new_plan(
    made$bandit,
    spec$methods[[method]],
    row_delta(spec, row),
    budget,
    k,
    seed,
    c(made$job, mistakes = spec$mistakes)
  )
}

run_key <- function(unit, method, spec) as.double(unit) * length(spec$methods) + method

run_units <- function(units, spec, threads) {
  # Bandits wait in memory for their threads, so only so many numbers are held at once.
  most_held <- 1e7
  start <- proc.time()[[3]]
  arguments <- design_arguments(spec)
  parts <- list()
  waiting <- list()
  held <- 0
  with_own_seed(
    0,
    for (unit in units) {
      methods <- which(!run_key(unit, seq_along(spec$methods), spec) %in% spec$finished)
      trial <- prepare_unit(unit, methods, spec, arguments)
      waiting[[length(waiting) + 1]] <- trial
      held <- held + trial$size
      if (held > most_held && length(waiting) >= threads || unit == units[length(units)]) {
        parts[[length(parts) + 1]] <- finish_units(waiting, threads, spec$mistakes)
        waiting <- list()
        held <- 0
      }
    }
  )
  list(runs = stack_rows(parts), seconds = proc.time()[[3]] - start)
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
    rounds = NA_real_
  )
}

# Builds a unit's bandit. Each of its `runs` is a setup for the threads, or already a result.
prepare_unit <- function(unit, methods, spec, arguments) {
  row <- unit_row(unit, spec)
  seed <- seed_unit(unit, spec)
  fresh <- globalenv()$.Random.seed
  trial <- list(
    unit = unit,
    methods = methods,
    size = 0,
    bounds = c(NA_real_, NA_real_),
    witness = NA_real_
  )
  delta <- row_delta(spec, row)
  made <- tryCatch(make_bandit(spec$bandit, lapply(arguments, `[[`, row)), error = identity)
  if (inherits(made, "error")) {
    failed <- failed_run(made)
    return(c(trial, list(failure = failed$message, runs = rep(list(failed), length(methods)))))
  }
  bandit <- made$bandit
  trial$truth <- made$truth
  trial$prices <- made$job$prices
  trial$size <- 3 *
    (length(bandit$experts) + length(bandit$tasks)) +
    sum(if (is.list(bandit$means)) lengths(bandit$means) else length(bandit$means)) +
    length(bandit$record$value)
  if (
    unit == row &&
      is.null(c(trial$prices, spec$mistakes)) &&
      is.list(bandit$means) &&
      nrow(centres_of(bandit$means)) == 2
  ) {
    trial$bounds <- c(
      budget_lower_bound(bandit$means, delta, bandit$sigma),
      budget_upper_bound(bandit$means, delta, bandit$sigma)
    )
  }
  if (spec$witnessed) {
    trial$witness <- bandit_witness(made)
  }
  random <- !identical(globalenv()$.Random.seed, fresh)
  trial$runs <- lapply(methods, function(method) {
    tryCatch(
      prepare_run(bandit, unit_plan(made, spec, row, method, seed), random),
      error = failed_run
    )
  })
  trial
}

# `random`: did the making of the bandit draw random numbers?
prepare_run <- function(bandit, plan, random) {
  setup <- core_setup(bandit, plan)
  if (is.null(setup$traits$script) && !is_paid(bandit)) {
    return(setup)
  }
  seed_answers(plan)
  fresh <- globalenv()$.Random.seed
  start <- proc.time()[[3]]
  with_run(bandit, plan, NULL, setup = setup, function(run, setup) {
    recorder <- if (is_paid(bandit)) new_recorder()
    problem <- drive(run, setup, recorder)$problem
    if (inherits(problem, "interrupt")) {
      pass_on_interrupt(problem)
    }
    if (!is.null(problem)) {
      return(failed_run(problem))
    }
    report <- run_report(run)
    # A function that never uses R's generator may be a paid service, which is not asked twice.
    free <- is.null(recorder) || random || !identical(globalenv()$.Random.seed, fresh)
    rounds <- if (!is.null(recorder)) lapply(recorder$journal()$log, `[[`, "checksum")
    answers <- if (free) checksum(list(rounds, report[c("groups", "by_expert", "by_task")]))
    c(
      report[c("groups", "status", "rounds", "by_step", "cost_by_step")],
      message = "",
      answers = answers,
      seconds = proc.time()[[3]] - start
    )
  })
}

make_bandit <- function(factory, arguments) {
  made <- do.call(factory, arguments, quote = TRUE)
  if (is.object(made) || !is.list(made)) {
    made <- list(bandit = made)
  }
  bandit <- as_bandit(made[["bandit"]], arg = "bandit()")
  job <- list()
  job$prices <- check_prices(made[["prices"]], bandit$tasks)
  job$known <- made[["known"]]
  list(bandit = bandit, truth = check_truth(made[["truth"]], bandit), job = job)
}

check_truth <- function(truth, bandit) {
  if (is.null(truth)) {
    return(bandit_traits(bandit$kind)$truth(bandit))
  }
  truth <- as_labels(truth, "truth")
  if (length(truth) != length(bandit$experts)) {
    refuse("truth", "one label for each expert", truth)
  }
  in_order_of(truth, bandit$experts, "truth")
}

finish_units <- function(trials, threads, mistakes) {
  runs <- unlist(lapply(trials, `[[`, "runs"), recursive = FALSE)
  unrun <- vapply(runs, function(run) is.null(run$status), NA)
  runs[unrun] <- with_core(run_batch(runs[unrun], threads))
  methods <- lapply(trials, `[[`, "methods")
  each <- rep(seq_along(trials), lengths(methods))
  scores <- vapply(
    seq_along(runs),
    function(i) score(runs[[i]], trials[[each[i]]]$truth, mistakes),
    unscored
  )
  scored <- function(name) unname(scores[name, ])
  bounds <- vapply(trials, `[[`, numeric(2), "bounds")
  message <- vapply(runs, `[[`, "", "message")
  c(
    list(unit = vapply(trials, `[[`, 1L, "unit")[each], method = unlist(methods)),
    query_columns(runs),
    list(
      rounds = vapply(runs, `[[`, 0, "rounds"),
      status = vapply(runs, `[[`, "", "status"),
      correct = scored("correct") == 1,
      wrong = scored("wrong") == 1,
      misplaced = scored("misplaced"),
      undecided = scored("undecided"),
      ari = scored("ari"),
      cost = mapply(run_cost, runs, lapply(trials, `[[`, "prices")[each]),
      message = replace(message, message == "", NA),
      lower = bounds[1, each],
      upper = bounds[2, each],
      witness = vapply(trials, `[[`, 0, "witness")[each],
      answers = vapply(runs, function(run) run[["answers"]] %||% NA_real_, 0),
      seconds = vapply(runs, function(run) run[["seconds"]] %||% NA_real_, 0)
    )
  )
}

# NA without prices.
run_cost <- function(run, prices) {
  if (is.null(prices) || run$status == "failed") NA_real_ else sum(run$cost_by_step) * min(prices)
}

usual_steps <- c("search", "task", "classify")

# `queries`, and a column for each step.
query_columns <- function(runs) {
  by_step <- lapply(runs, `[[`, "by_step")
  counts <- unlist(by_step)
  steps <- union(usual_steps, names(counts))
  table <- matrix(0, length(runs), length(steps))
  table[cbind(rep(seq_along(runs), lengths(by_step)), match(names(counts), steps))] <- as.double(
    counts
  )
  table[lengths(by_step) == 0, ] <- NA
  columns <- lapply(seq_along(steps), function(step) table[, step])
  c(list(queries = rowSums(table)), stats::setNames(columns, paste0("queries_", steps)))
}

bandit_witness <- function(made) {
  parts <- unclass(made$bandit)[c("kind", "experts", "tasks", "sigma")]
  checksum(c(
    list(parts, bandit_checksum(made$bandit), match(made$truth, made$truth)),
    unname(made$job)
  ))
}
