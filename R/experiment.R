#' Run a Monte Carlo experiment
#'
#' Compares methods by running them many times. The *design* is a data frame with a row for each
#' setting, such as a number of experts. For each row, your function makes `replicates` new bandits,
#' which are the sources of answers, and every method is run on each of them.
#'
#' @section Parallel runs:
#' Built-in bandits run on `threads` C++ threads. Beyond that, set a [future::plan()], such as
#' `multisession` or `cluster`: replicates of every kind of bandit then go to its workers, which
#' need the package installed. Each replicate has a seed of its own, so the results depend on
#' neither. To be sure of that, the first replicate of each row is made again in your own process,
#' and a difference is an error. For a progress bar, wrap the call in [progressr::with_progress()]
#' or turn on `progressr::handlers(global = TRUE)`.
#'
#' @section Checkpoints:
#' With `checkpoint`, finished replicates are written to that folder, so that a crash loses about 1%
#' of the time so far. The same call resumes from there, also with more replicates, and takes the
#' folder's seed unless you give one. Runs that failed are tried again.
#'
#' A folder is refused if it was made with another design, `bandit` function (its code, or the
#' variables that it reads), methods, `delta`, `budget`, `k`, `mistakes` or seed, or if a finished
#' replicate of some row now comes out otherwise. A function bandit that uses no random numbers from
#' R is taken for a paid service, and is not queried for these checks. If nothing is left to run,
#' they stop after a second. A folder from another release
#' resumes with a warning.
#'
#' @param design A data frame with a row for each setting. Columns named `delta` and `budget`
#'   override those arguments.
#' @param bandit A function that returns a bandit or a table. It is called once a replicate, with
#'   those columns of the row that it takes, by name. The truth is read from a simulated bandit's
#'   means; for any other, return `list(bandit = , truth = )` with each expert's true label. The
#'   list may also have `prices` and `known`, as for [cluster_experts()]. With prices, budgets are
#'   in their unit.
#' @param methods A method, or a list of them, named as they should appear in the results.
#' @param replicates A whole number: the runs of each method on each row. With 100, an error rate is
#'   known to within about 4 points, and with 1,000 to within 1.4. There may be 10 million runs in
#'   all.
#' @inheritParams cluster_experts
#' @param budget `NULL`, a number, or numbers named by method, such as
#'   `c(uniform = 5000)`. A method's own budget comes before the design's column, and that before
#'   an unnamed number. A method with none has that of [cluster_experts()].
#' @param threads A whole number: the threads for simulated bandits and tables, in each worker if
#'   there are workers. Give the number of cores that you can spare.
#' @param checkpoint `NULL`, or a string: a folder for finished work.
#' @param seed `NULL` to draw one from R's generator, or a whole number.
#' @param globals `NULL`, a character vector or a named list: variables that workers need besides
#'   those that the code of `bandit` names, such as one that it finds with [get()].
#' @param k As for [cluster_experts()], or a string: the name of the design column that gives it.
#' @return An experiment. `as.data.frame()` gives a row for each run: the design's columns,
#'   `method`, `replicate`, `queries` (and `queries_search` and so on, by step),
#'   `rounds`, `status`, `correct` (the exact groups), `wrong` (some label given is wrong),
#'   `message`, `cost` (the queries, if there are no prices), and three measures:
#'   * `misplaced`: the labelled experts in the wrong group, under the best matching of the groups.
#'     It is `NA` if that would take matching more than 500 of them.
#'   * `undecided`: the experts with no label.
#'   * `ari`: the adjusted Rand index, in which each undecided expert is a group of its own.
#'
#'   With `mistakes`, a run is `wrong` only if it misplaces more than that share of the experts, and
#'   is `correct` if it is not wrong and leaves none undecided. Summaries and plots then count such
#'   runs as exact.
#'
#'   A run that fails has the status `"failed"` and its error in `message`. Without a truth, only
#'   `undecided` is scored.
#' @seealso [summary.banditclust_experiment()], [plot.banditclust_experiment()], [run_again()],
#'   [least_budget()], `vignette("comparisons")`
#' @examples
#' set.seed(1)
#' experiment <- run_experiment(
#'   expand.grid(n = c(20, 80), s = 10),
#'   bandit = function(n, s) bandit_gaussian(sparse_instance(n, d = 100, s, gap = 1)),
#'   replicates = 50
#' )
#' experiment
#' head(as.data.frame(experiment))
#' @export
run_experiment <- function(
  design,
  bandit,
  methods = list(sequential = method_sequential()),
  replicates = 100,
  delta = 0.05,
  threads = 1,
  budget = NULL,
  checkpoint = NULL,
  seed = NULL,
  globals = NULL,
  k = 2,
  mistakes = 0
) {
  spec <- list(
    design = check_design(design),
    methods = check_methods(methods),
    delta = check_between(delta, "delta"),
    globals = check_globals(globals, parent.frame()),
    witnessed = !is.null(checkpoint) || !is_local()
  )
  spec$mistakes <- if (check_mistakes(mistakes) > 0) as.double(mistakes)
  spec$budget <- check_budgets(budget, spec)
  check_budgets_given(spec)
  if (missing(k) && isTRUE(any(spec$design[["k"]] != 2))) {
    advise("The methods look for 2 groups. To use the design's column, give {.code k = \"k\"}.")
  }
  spec$k <- check_design_k(k, spec)
  spec$bandit <- check_factory(bandit, spec$design)
  rows <- nrow(spec$design)
  replicates <- check_count(replicates, "replicates")
  check_size(replicates * rows * length(spec$methods), "replicates * rows * methods")
  threads <- check_count(threads, "threads", 1, 1024)
  spec$seed <- if (is.null(seed)) new_seed() else check_count(seed, "seed", 0)
  check_fractional_budgets(spec)
  store <- open_checkpoint(checkpoint, spec, seed_given = !is.null(seed), rows * replicates)
  spec$seed <- store$seed

  # A unit is one replicate of one row. Rows take turns, so that batches cost about alike.
  units <- seq_len(rows * replicates)
  kept <- store$runs
  keys <- run_key(kept$unit, kept$method, spec)
  whole <- tabulate(as.integer(kept$unit[!duplicated(keys)]), length(units)) == length(spec$methods)
  spec$finished <- keys[kept$unit %in% units[!whole]]
  runs <- c(list(kept), run_in_batches(units[!whole], spec, threads, store$save))
  new_experiment(stack_rows(runs), spec, replicates)
}

# A method with steps of its own adds a column for each, after those of the usual steps.
run_columns <- function(steps = usual_steps) {
  c(
    "method",
    "replicate",
    "queries",
    paste0("queries_", steps),
    "rounds",
    "status",
    "correct",
    "wrong",
    "message"
  )
}

check_design <- function(design) {
  check_given(missing(design), "design")
  if (!is.data.frame(design) || nrow(design) == 0) {
    refuse("design", "a data frame with at least one row", design)
  }
  design <- as.data.frame(design)
  row.names(design) <- NULL
  taken <- names(design)[names(design) %in% run_columns() | duplicated(names(design))]
  if (length(taken) > 0) {
    fail(
      "argument",
      "{.arg design} has a column {quoted(taken[1])}, a name already in use. Rename it."
    )
  }
  lapply(design[["delta"]], check_between, "design$delta")
  lapply(design[["budget"]], check_positive, "design$budget")
  design
}

# Numbers, named by method except the one for all.
check_budgets <- function(budget, spec) {
  methods <- names(spec$methods)
  given <- rlang::names2(budget)
  if (length(budget) == 1 && !given %in% c("", methods)) {
    advise("No method is named {quoted(given)}, so {.arg budget} is taken as one for them all.")
    given <- ""
  }
  if (anyDuplicated(given) || !all(given %in% c("", methods))) {
    fail(
      "argument",
      "{.arg budget} must be one number, or be named by method, with at most one for the rest.",
      i = "The methods are {some(quoted(methods), 10)}."
    )
  }
  if (!is.null(budget)) {
    counts <- vapply(unname(as.list(budget)), check_positive, 0, "budget")
    if (length(counts) == 0) {
      refuse("budget", "a positive number", budget)
    }
    `names<-`(counts, if (any(nzchar(given))) given)
  }
}

check_budgets_given <- function(spec) {
  for (method in seq_along(spec$methods)) {
    traits <- method_traits(spec$methods[[method]])
    if (traits$needs_budget && is.null(row_budget(spec, 1, method))) {
      fail("argument", "The {traits$title} needs a {.arg budget}, as an argument or design column.")
    }
  }
}

# Only the bandit function can tell whether a budget is a cost.
check_fractional_budgets <- function(spec) {
  own <- spec$design[["budget"]]
  row <- c(which(own %% 1 != 0), 1)[1]
  if (any(c(spec$budget, own) %% 1 != 0)) {
    made <- with_own_seed(0, make_bandit(spec$bandit, lapply(design_arguments(spec), `[[`, row)))
    lapply(c(spec$budget, own[row]), check_budget, "budget", made$job$prices)
  }
}

# Numbers, or the name of a design column.
check_design_k <- function(k, spec) {
  if (is.character(k)) {
    check_choice(k, "k", names(spec$design))
  }
  for (method in spec$methods) {
    lapply(
      if (is.character(k)) unique(spec$design[[k]]) else list(k),
      check_k,
      method_traits(method)
    )
  }
  if (is.character(k)) k else as.double(k)
}

check_factory <- function(bandit, design) {
  check_given(missing(bandit), "bandit")
  if (!rlang::is_closure(bandit)) {
    refuse("bandit", "a function that returns a bandit", bandit)
  }
  required <- names(Filter(rlang::is_missing, as.list(formals(bandit))))
  lacking <- setdiff(required, c("...", names(design)))
  if (length(lacking) > 0) {
    fail("argument", "{.arg bandit} takes {.arg {lacking}}, but {.arg design} has no such column.")
  }
  unset <- setdiff(names(formals(bandit)), names(design))
  near <- unset[tolower(unset) %in% tolower(setdiff(names(design), names(formals(bandit))))]
  if (length(near) > 0) {
    advise("{.arg bandit} keeps its default {.arg {near}}: the design's column is in another case.")
  }
  bandit
}

new_experiment <- function(runs, spec, replicates) {
  runs <- as.data.frame(runs)
  runs$row <- unit_row(runs$unit, spec)
  runs$replicate <- unit_replicate(runs$unit, spec)
  runs <- runs[
    runs$replicate <= replicates & !duplicated(run_key(runs$unit, runs$method, spec)),
  ]
  runs <- runs[order(runs$row, runs$method, runs$replicate), ]
  runs$method <- names(spec$methods)[runs$method]
  row.names(runs) <- NULL
  failed <- runs$message[runs$status == "failed"]
  if (length(failed) > 0) {
    caution(
      "{length(failed)} of {nrow(runs)} runs failed, and are recorded as such.",
      x = "The first, of method {quoted(runs$method[runs$status == 'failed'][1])}: {failed[1]}",
      i = if (!is_local()) "If the workers lack a variable, name it in {.arg globals}."
    )
  }
  first <- runs[!duplicated(runs$row), ]
  steps <- sub("queries_", "", grep("^queries_", names(runs), value = TRUE))
  for (column in paste0("queries_", steps)) {
    runs[[column]][is.na(runs[[column]]) & runs$status != "failed"] <- 0
  }
  structure(
    list(
      design = spec$design,
      methods = spec$methods,
      replicates = replicates,
      seed = spec$seed,
      delta = spec$design[["delta"]] %||% rep(spec$delta, nrow(spec$design)),
      bounds = new_frame(lower = first$lower, upper = first$upper),
      runs = with_measures(runs)[c("row", run_columns(steps), measures, "cost")],
      priced = any(!is.na(runs[["cost"]])),
      mistakes = spec$mistakes %||% 0,
      spec = spec[
        names(spec) %in%
          c("design", "methods", "bandit", "delta", "budget", "k", "seed", "mistakes")
      ]
    ),
    class = "banditclust_experiment"
  )
}

#' @export
as.data.frame.banditclust_experiment <- function(x, ...) {
  beside_design(x$design, x$runs$row, with_measures(x$runs)[-1])
}

# A design column that is named like a result, such as `mean`, gets a prefix.
beside_design <- function(design, rows, columns) {
  clashing <- names(design) %in% names(columns)
  names(design)[clashing] <- paste0("design_", names(design)[clashing])
  do.call(new_frame, c(lapply(design, `[`, rows), columns))
}
