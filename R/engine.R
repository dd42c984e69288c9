# The way into the C++ driver. A plan is all that defines a run besides its bandit.

# 52 bits from R's generator, so that set.seed() reproduces everything.
new_seed <- function() sum(floor(stats::runif(2) * 2^26) * c(2^26, 1))

new_plan <- function(bandit, method, delta, budget, seed = new_seed()) {
  check_method(method)
  delta <- check_between(delta, "delta")
  if (is_pac(method) && is.null(bandit$sigma)) {
    fail(
      "argument",
      c(
        "The {method_title(method)} needs the scale of the noise.",
        i = "Give {.arg sigma} or {.arg bounds}, or use {.fn method_once}."
      )
    )
  }
  if (is.null(budget) && (is_paid(bandit) || method$name == "uniform")) {
    fail("argument", c("{.arg budget} is missing.", i = "Give the most queries that may be spent."))
  }
  budget <- check_count(budget %||% 1e9, "budget")
  check_cells_read(bandit, method, budget)
  list(method = method, delta = delta, budget = budget, seed = seed)
}

extend_plan <- function(plan, bandit, extra_budget) {
  plan$budget <- plan$budget + check_count(extra_budget, "extra_budget", 0, max_count - plan$budget)
  check_cells_read(bandit, plan$method, plan$budget)
  plan
}

check_cells_read <- function(bandit, method, budget) {
  if (!method$name %in% c("once", "uniform")) {
    return()
  }
  cells <- as.double(length(bandit$experts)) * length(bandit$tasks)
  if (bandit$kind == "replay") {
    cells <- length(bandit$record$expert)
  }
  if (min(cells, budget) > max_cells_read) {
    fail(
      "limit",
      c(
        "This run could read {count_text(min(cells, budget))} cells, but the limit for
                     {.code method_{method$name}()} is {count_text(max_cells_read)}.",
        i = "Give a smaller {.arg budget}."
      )
    )
  }
}

# What src/bind_setup.cpp reads.
core_setup <- function(bandit, plan) {
  method <- c(plan$method, delta = plan$delta)
  known_noise <- !is.null(bandit$sigma) && !isTRUE(bandit$sigma_from_range)
  if (method$name == "uniform") {
    method$known_noise <- known_noise
  }
  if (method$name == "three_step") {
    method <- three_step_setup(method, bandit)
  }
  scaled <- is_pac(method) || known_noise && method$name != "once"
  list(
    bandit = bandit,
    method = method,
    budget = plan$budget,
    seed = plan$seed,
    scale = if (scaled) bandit$sigma else rep(1, length(bandit$tasks))
  )
}

# The whole procedure, unless R/steps.R has set some of these. Positions count from 1; 0 is none.
three_step_setup <- function(method, bandit) {
  method$reference <- if (!is.null(method[["reference"]])) {
    locate(method$reference, bandit$experts, "reference")
  } else if (bandit$kind == "replay") {
    which.max(tabulate(bandit$record$expert + 1L))
  } else {
    1L
  }
  utils::modifyList(
    list(
      first = 1L,
      last = 3L,
      search_delta = method$delta / 2,
      task_delta = method$delta / 2,
      representative = 0L,
      task = 0L,
      level = 1L
    ),
    method
  )
}

# The core throws on objects that were damaged or edited, and when memory or threads run out.
with_core <- function(code) {
  withCallingHandlers(code, `C++Error` = function(problem) {
    if (inherits(problem, "std::bad_alloc")) {
      fail("limit", "There is not enough memory for this run.")
    }
    if (inherits(problem, "std::system_error")) {
      return()
    }
    fail(
      "state",
      c(
        "The bandit, fit or study is damaged, at {quoted(conditionMessage(problem))}.",
        i = "Build it anew, or load an earlier copy."
      )
    )
  })
}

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
