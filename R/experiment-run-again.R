#' Make one run of an experiment again
#'
#' An experiment keeps only a row for each run. This makes the run's bandit again from its seed, and
#' runs the method on it, so that you can look into a failure or plot a typical fit. A function
#' bandit is asked again. If the run comes out otherwise, as when the bandit function reads a
#' variable that has since changed, there is a warning.
#'
#' @param experiment An experiment, from [run_experiment()].
#' @param row,replicate Whole numbers: the row of the design, and the replicate.
#' @param method A string or a whole number: the method's name or place in the experiment.
#' @return A [fit][banditclust_fit], which also has the run's `bandit` and `truth`. A run that
#'   failed raises its error.
#' @examples
#' bandit <- function(n) bandit_gaussian(sparse_instance(n, d = 20, s = 5, gap = 1))
#' experiment <- run_experiment(data.frame(n = c(10, 40)), bandit, replicates = 20)
#' fit <- run_again(experiment, row = 2, replicate = 7, method = "sequential")
#' fit$queries
#' subset(as.data.frame(experiment), n == 40 & replicate == 7)$queries
#' @export
run_again <- function(experiment, row = 1, replicate = 1, method = 1) {
  check_class(experiment, "experiment", "experiment", "an experiment, as from `run_experiment()`")
  spec <- experiment[["spec"]]
  if (is.null(spec)) {
    fail(
      "argument",
      "{.arg experiment} is from a release that did not keep its bandit function.",
      i = "Run it again with {.code seed = experiment$seed}, or from its checkpoint."
    )
  }
  rows <- nrow(spec$design)
  row <- check_count(row, "row", 1, rows)
  replicate <- check_count(replicate, "replicate", 1, experiment$replicates)
  names <- names(spec$methods)
  method <- if (is.numeric(method)) {
    check_count(method, "method", 1, length(names))
  } else {
    match(check_choice(method, "method", names), names)
  }
  fit <- with_own_seed(0, {
    seed <- seed_unit(as.integer((replicate - 1) * rows + row), spec)
    made <- make_bandit(spec$bandit, lapply(design_arguments(spec), `[[`, row))
    plan <- unit_plan(made, spec, row, method, seed)
    seed_answers(plan)
    replace(run_plan(made$bandit, plan), c("bandit", "truth"), made[c("bandit", "truth")])
  })
  runs <- experiment$runs
  first <- runs[runs$row == row & runs$replicate == replicate & runs$method == names[method], ]
  seen <- c(fit$queries, fit$rounds, score(fit, fit[["truth"]])[["ari"]])
  recorded <- c(first$queries, first$rounds, first$ari)
  if (first$status != fit$status || any(seen != recorded, na.rm = TRUE)) {
    caution(
      "This run differs from the one in {.arg experiment}.",
      i = "The bandit function may read something that has changed, or the release may differ."
    )
  }
  fit
}
