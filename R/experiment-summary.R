#' Summarise an experiment
#'
#' @param object An experiment, from [run_experiment()].
#' @param level A number between 0 and 1: the confidence level of the error rate's interval.
#' @param ... Not used.
#' @return A data frame with a row for each design row and method. After the design's columns and
#'   `method` come:
#'   * `runs`, and how many were `completed`, `unfinished` (any other status) and `failed`.
#'   * `wrong`: runs that gave some wrong label, whether they finished or not. `error_rate` is their
#'     share of the runs that did not fail, with an exact (Clopper-Pearson) interval from
#'     `error_lower` to `error_upper`.
#'   * `mean` and `se`: the queries' mean and its standard error, over all runs that did not fail.
#'     `mean_completed` and `se_completed` are over the completed ones.
#'   * `q05`, `median`, `q95`: quantiles of the queries. `q_delta` is the `1 - delta` quantile, of
#'     which the [bounds][budget_lower_bound()] speak; it means little with fewer than `1 / delta`
#'     runs.
#'   * `mean_search`, `mean_task`, `mean_classify`, `mean_rounds`: means by step, and of rounds.
#'   * `lower_bound`, `upper_bound`: the bounds for the row's first instance, if it is simulated.
#' @examples
#' experiment <- run_experiment(
#'   data.frame(delta = c(0.2, 0.01)),
#'   bandit = function() bandit_gaussian(sparse_instance(n = 20, d = 50, s = 10, gap = 1)),
#'   replicates = 50
#' )
#' summary(experiment)
#' @export
summary.banditclust_experiment <- function(object, level = 0.95, ...) {
  level <- check_between(level, "level")
  runs <- object$runs
  # The runs are sorted by row, method and replicate.
  first <- seq(1, nrow(runs), by = object$replicates)
  rows <- runs$row[first]
  figures <- data.table::rbindlist(lapply(seq_along(first), function(cell) {
    own <- take(runs, first[cell] - 1 + seq_len(object$replicates))
    summarise_runs(own, object$delta[rows[cell]], level)
  }))
  columns <- c(
    list(method = runs$method[first]),
    figures,
    list(lower_bound = object$bounds$lower[rows], upper_bound = object$bounds$upper[rows])
  )
  summary <- beside_design(object$design, rows, columns)
  # A design column such as `mean` gives way to the summary's.
  clashing <- duplicated(names(summary), fromLast = TRUE)
  names(summary)[clashing] <- paste0("design_", names(summary)[clashing])
  summary
}

summarise_runs <- function(runs, delta, level) {
  ran <- runs$status != "failed"
  completed <- runs$status == "complete"
  queries <- runs$queries[ran]
  average <- function(x) if (length(x) > 0) mean(x) else NA_real_
  standard_error <- function(x) stats::sd(x) / sqrt(length(x))
  quantiles <- stats::quantile(queries, c(0.05, 0.5, 0.95, 1 - delta), names = FALSE, type = 1)
  wrong <- if (any(ran)) sum(runs$wrong[ran]) else NA_integer_
  list(
    runs = length(ran),
    completed = sum(completed),
    unfinished = sum(ran & !completed),
    failed = sum(!ran),
    wrong = wrong,
    error_rate = wrong / sum(ran),
    error_lower = stats::qbeta((1 - level) / 2, wrong, sum(ran) - wrong + 1),
    error_upper = stats::qbeta((1 + level) / 2, wrong + 1, sum(ran) - wrong),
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
    mean_rounds = average(runs$rounds[ran])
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
  full <- summary(x)
  shown <- c(
    "method",
    "mean",
    "se",
    "q95",
    "wrong",
    "unfinished",
    if (any(full$failed > 0)) "failed"
  )
  print(full[c(names(full)[seq_along(x$design)], shown)], digits = 3, row.names = FALSE)
  invisible(x)
}
