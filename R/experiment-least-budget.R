#' The least budget at which a method reaches an error rate
#'
#' A method such as [method_uniform()] cannot tell when it has asked enough, so this finds by
#' simulation what it needs. It doubles the budget until the share of runs without the exact groups
#' is at most `error_rate`, and then bisects. Every budget meets the same instances. The answer is
#' an estimate: it has Monte Carlo error, and the error rate need not fall steadily with the budget.
#'
#' @param bandit A simulated bandit, or a function of no arguments that returns one, as for
#'   [run_experiment()].
#' @param error_rate A number between 0 and 1: the share of runs that may miss the exact groups. To
#'   compare with a method that has a guarantee, give its `delta`, such as 0.05.
#' @param method A [method][method_features()].
#' @param replicates A whole number: runs at each budget. Use at least `10 / error_rate`.
#' @param tolerance A number between 0 and 1: stop when the budget is known to within this share.
#' @param max_budget A whole number: the largest budget to try.
#' @param k A whole number: the number of groups.
#' @inheritParams run_experiment
#' @return A list with the `budget` (`NA` if `max_budget` does not suffice), the `error_rate` seen
#'   there, and `trials`, a data frame of every budget tried and its error rate.
#' @examples
#' set.seed(1)
#' bandit <- function() bandit_gaussian(sparse_instance(n = 20, d = 30, s = 10, gap = 1))
#' least_budget(bandit, error_rate = 0.2, replicates = 50)$budget
#' @export
least_budget <- function(
  bandit,
  error_rate = 0.05,
  method = method_uniform(),
  replicates = 200,
  tolerance = 0.05,
  max_budget = 1e9,
  threads = 1,
  k = 2
) {
  check_given(missing(bandit), "bandit")
  factory <- if (is.function(bandit)) bandit else function() bandit
  if (!is.function(bandit)) {
    check_bandit(bandit)
  }
  error_rate <- check_between(error_rate, "error_rate")
  tolerance <- check_between(tolerance, "tolerance")
  max_budget <- check_count(max_budget, "max_budget")
  check_method(method)
  seed <- new_seed()
  trials <- NULL
  too_small <- 0
  enough <- Inf
  while (too_small < max_budget && enough > max(too_small * (1 + tolerance), too_small + 1)) {
    budget <- min(max(16, 2 * too_small), max_budget)
    if (is.finite(enough)) {
      budget <- ceiling((too_small + enough) / 2)
    }
    rate <- miss_rate(
      suppressWarnings(
        classes = "banditclust_warning",
        run_experiment(
          new_frame(budget = budget),
          factory,
          method,
          replicates,
          error_rate,
          threads,
          seed = seed,
          k = k
        )
      )$runs
    )
    trials <- rbind(trials, new_frame(budget = budget, error_rate = rate))
    if (rate <= error_rate) enough <- budget else too_small <- budget
  }
  found <- match(enough, trials$budget)
  list(
    budget = trials$budget[found],
    error_rate = trials$error_rate[found],
    trials = do.call(new_frame, take(trials, order(trials$budget)))
  )
}

miss_rate <- function(runs) {
  failed <- runs$message[runs$status == "failed"]
  if (length(failed) > 0) {
    fail("argument", "A run failed: {failed[1]}")
  }
  if (anyNA(runs$correct)) {
    fail(
      "argument",
      "{.arg bandit} has no true groups to score against.",
      i = "Use a simulated bandit, or return {.code list(bandit = , truth = )}."
    )
  }
  mean(!runs$correct)
}
