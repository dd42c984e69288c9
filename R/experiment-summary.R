#' Summarise an experiment
#'
#' Gives each method's cost and accuracy in each setting of an experiment, with their Monte Carlo
#' errors. For a paper's table, use `short = TRUE` or `wide = TRUE`.
#'
#' @param x,object An experiment, from [run_experiment()].
#' @param level A number between 0 and 1: the confidence level of the intervals.
#' @param short A flag: give only the main figures, rounded and titled for [knitr::kable()]?
#' @param wide `NULL`, or the figures of the short form to lay out with a column for each method:
#'   any of `"exact"`, `"queries"`, `"cost"`, `"misplaced"`, `"undecided"`, `"ari"` and `"failed"`.
#'   `TRUE` means the first two or, with prices, the first and the third.
#' @param ... Not used.
#' @return `summary()` and `tidy()` give a data frame with a row for each design row and method.
#'   After the design's columns and `method` come:
#'   * `runs`, and how many were `completed`, `unfinished` (any other status) and `failed`.
#'   * `wrong`: runs that gave some wrong label, whether they finished or not. `error_rate` is their
#'     share of the runs that did not fail, with an exact (Clopper-Pearson) interval from
#'     `error_lower` to `error_upper`.
#'   * `mean` and `se`: the queries' mean and its standard error, over all runs that did not fail.
#'     `mean_completed` and `se_completed` are over the completed ones.
#'   * `q05`, `median`, `q95`: quantiles of the queries. `q_delta` is the `1 - delta` quantile, of
#'     which the [bounds][budget_lower_bound()] speak; it means little with fewer than `1 / delta`
#'     runs.
#'   * `mean_search`, `mean_task`, `mean_classify`: the mean queries of each step. Those are to find
#'     experts who differ, to choose a task, and to label everyone. `mean_rounds` is the mean number
#'     of batches.
#'   * `lower_bound`, `upper_bound`: the bounds for the row's first instance, if it is simulated and
#'     there are no prices or `mistakes`. The upper is only an order of magnitude: a run may pass
#'     it.
#'   * `exact_rate`: the share of all runs that found the exact groups, with an interval from
#'     `exact_lower` to `exact_upper`. A run that failed, or left an expert undecided, counts
#'     against it. Compare methods by this: one that gives no labels has an `error_rate` of 0.
#'   * `mean_misplaced`, `mean_undecided`, `mean_ari`: means of the [measures][run_experiment()].
#'   * `mean_cost`, `se_cost`, `q05_cost`, `q95_cost`: as for the queries, but under the prices.
#'   * `own_budget`: the budget that was named for this method, which overrides the design's.
#'
#'   The short form has the design's columns that vary, and then the method, the exact runs in per
#'   cent with their interval, the mean queries with their standard error, and the mean measures.
#'   It has the cost, the failed runs and the methods' own budgets if there are any. The wide form
#'   has a row for each design row and figure, and a method's own budget in its column's title.
#'
#'   `glance()` gives one row: the numbers of `settings` (design rows), `methods`, `replicates` and
#'   `runs`, how many of those `failed`, their `queries` and `cost` in all, `mistakes` and the
#'   `seed`.
#' @examples
#' experiment <- run_experiment(
#'   data.frame(delta = c(0.2, 0.01)),
#'   bandit = function() bandit_gaussian(sparse_instance(n = 20, d = 50, s = 10, gap = 1)),
#'   replicates = 50
#' )
#' summary(experiment)
#' summary(experiment, short = TRUE)
#' summary(experiment, wide = TRUE)
#' glance(experiment)
#' @export
summary.banditclust_experiment <- function(object, level = 0.95, short = FALSE, wide = NULL, ...) {
  figures <- experiment_figures(object, check_between(level, "level"))
  rows <- rep(seq_len(nrow(object$design)), each = length(object$methods))
  wide <- check_wide(wide, isTRUE(object$priced))
  if (check_flag(short, "short") || !is.null(wide)) {
    design <- lapply(object$design[varying_columns(object$design)], as_printable)
    if (is.null(wide)) {
      return(beside_design(design, rows, short_figures(figures, object)))
    }
    rows <- rep(unique(rows), each = length(wide))
    return(beside_design(design, rows, wide_figures(figures, object, wide)))
  }
  beside_design(object$design, rows, figures)
}

#' @rdname summary.banditclust_experiment
#' @export
tidy.banditclust_experiment <- function(x, level = 0.95, ...) summary(x, level)

#' @rdname summary.banditclust_experiment
#' @export
glance.banditclust_experiment <- function(x, ...) {
  runs <- with_measures(x$runs)
  new_frame(
    settings = nrow(x$design),
    methods = length(x$methods),
    replicates = x$replicates,
    runs = nrow(runs),
    failed = sum(runs$status == "failed"),
    queries = sum(runs$queries, na.rm = TRUE),
    cost = sum(runs$cost, na.rm = TRUE),
    mistakes = x[["mistakes"]] %||% 0,
    seed = x$seed
  )
}

varying_columns <- function(design) {
  names(Filter(function(column) is.atomic(column) && length(unique(column)) > 1, design))
}

# A row for each design row and method.
experiment_figures <- function(object, level = 0.95) {
  runs <- with_measures(object$runs)
  # The runs are sorted by row, method and replicate.
  first <- seq(1, nrow(runs), by = object$replicates)
  rows <- runs$row[first]
  figures <- stack_rows(lapply(seq_along(first), function(cell) {
    own <- take(runs, first[cell] - 1 + seq_len(object$replicates))
    summarise_runs(own, object$delta[rows[cell]], level)
  }))
  columns <- c(
    list(method = runs$method[first]),
    figures,
    list(
      lower_bound = object$bounds$lower[rows],
      upper_bound = object$bounds$upper[rows],
      own_budget = unname(c(object$spec$budget, NA_real_)[runs$method[first]])
    )
  )
  do.call(new_frame, columns)
}

# Clopper and Pearson's interval.
rate_with_interval <- function(count, runs, level) {
  list(
    rate = count / runs,
    lower = stats::qbeta((1 - level) / 2, count, runs - count + 1),
    upper = stats::qbeta((1 + level) / 2, count + 1, runs - count)
  )
}

summarise_runs <- function(runs, delta, level) {
  ran <- runs$status != "failed"
  completed <- runs$status == "complete"
  queries <- runs$queries[ran]
  average <- function(x) if (length(x) > 0) mean(x) else NA_real_
  standard_error <- function(x) stats::sd(x) / sqrt(length(x))
  quantiles <- stats::quantile(queries, c(0.05, 0.5, 0.95, 1 - delta), names = FALSE, type = 1)
  cost_quantiles <- stats::quantile(runs$cost[ran], c(0.05, 0.95), names = FALSE, type = 1)
  wrong <- if (any(ran)) sum(runs$wrong[ran]) else NA_integer_
  error <- rate_with_interval(wrong, sum(ran), level)
  exact <- rate_with_interval(sum(runs$correct[ran]), length(ran), level)
  list(
    runs = length(ran),
    completed = sum(completed),
    unfinished = sum(ran & !completed),
    failed = sum(!ran),
    wrong = wrong,
    error_rate = error$rate,
    error_lower = error$lower,
    error_upper = error$upper,
    mean = average(queries),
    se = standard_error(queries),
    mean_completed = average(runs$queries[completed]),
    se_completed = standard_error(runs$queries[completed]),
    q05 = quantiles[1],
    median = quantiles[2],
    q95 = quantiles[3],
    q_delta = quantiles[4],
    mean_search = average(runs$queries_search[ran]),
    mean_task = average(runs$queries_task[ran]),
    mean_classify = average(runs$queries_classify[ran]),
    mean_rounds = average(runs$rounds[ran]),
    exact_rate = exact$rate,
    exact_lower = exact$lower,
    exact_upper = exact$upper,
    mean_misplaced = average(runs$misplaced[ran]),
    mean_undecided = average(runs$undecided[ran]),
    mean_ari = average(runs$ari[ran]),
    mean_cost = average(runs$cost[ran]),
    se_cost = standard_error(runs$cost[ran]),
    q05_cost = cost_quantiles[1],
    q95_cost = cost_quantiles[2]
  )
}

#' @export
print.banditclust_experiment <- function(x, ...) {
  say(
    "Experiment: ",
    counted(nrow(x$design), "design row"),
    ", ",
    counted(length(x$methods), "method"),
    ", ",
    counted(x$replicates, "replicate")
  )
  print(summary(x, short = TRUE), row.names = FALSE)
  say("Brackets hold a 95% interval for the exact runs, and the standard error of a mean.")
  unfinished <- sum(x$runs$status %in% stopped_short)
  if (unfinished > 0) {
    say(
      counted(unfinished, "run"),
      " stopped at the budget or the cap on rounds. The means include what they spent, and",
      " `mean_completed` in summary() leaves them out."
    )
  }
  invisible(x)
}
