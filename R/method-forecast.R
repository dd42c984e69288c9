#' Forecast what a run will cost
#'
#' Tells you, before you spend anything, about how many queries a method needs if the truth is like
#' `inst`. It is a forecast, not a theorem: a formula for each step's cost, with a few constants set
#' by simulation. Single runs vary widely, above all when a group is rare or few tasks have a gap,
#' so set a budget of several times the forecast.
#'
#' * [method_sequential()] and [method_three_step()]: the mean over completed runs, usually to
#'   within a factor of 2. With more than two groups, it is for a known `k`. The check of the model
#'   counts only if `verify` is given, so add 30% for a function bandit or a study.
#' * [method_uniform()]: the budget at which it errs in about `delta` of runs, more roughly.
#'   [least_budget()] measures it.
#' * [method_once()]: every cell, which is the most that it can read.
#'
#' @inheritParams budget_lower_bound
#' @param sigma One positive number, or one for each task: the noise scale. It is 0.5 for answers
#'   between 0 and 1.
#' @param method A method.
#' @return One number of queries, `Inf` if the instance has one group.
#' @examples
#' inst <- sparse_instance(n = 1000, d = 1000, s = 100, gap = 1.5, theta = 0.25)
#' budget_forecast(inst, delta = 0.05)
#' budget_forecast(inst, delta = 0.05, method = method_three_step())
#' @export
budget_forecast <- function(inst, delta = 0.05, sigma = 1, method = method_sequential()) {
  delta <- check_between(delta, "delta")
  traits <- method_traits(check_method(method))
  if (is.null(traits$forecast)) {
    fail(
      "argument",
      c(
        "The cost of the {traits$title} cannot be forecast.",
        i = "{.fn run_experiment} measures it."
      )
    )
  }
  if (nrow(centres_of(check_instance(inst))) == 2) {
    return(ceiling(traits$forecast(instance_shape(inst, sigma), delta)))
  }
  groups <- groups_shape(inst, sigma)
  k <- length(groups$sizes)
  if (k < 2) {
    return(Inf)
  }
  check_k(k, traits)
  ceiling(
    if (k == 2) {
      traits$forecast(pair_shape(groups, 1, 2), delta)
    } else {
      traits$forecast_many(groups, delta)
    }
  )
}
