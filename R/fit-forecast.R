#' Forecast what a run will cost
#'
#' Given a fit that stopped short, this says about how much more would finish it, so a small pilot
#' can size a job. Given an instance, it says about how much a whole run needs if the truth is like
#' that. Both are forecasts from formulas and simulations, and neither is a theorem.
#'
#' @section From a fit:
#' The figure is an `extra_budget` for [resume_clustering()] or [study_extend()], and the fit's
#' print gives it too. About nine runs in ten finish with it, and they spend over half of it on
#' average. It is rough until the groups have been found, since nothing then shows how far they
#' differ. It covers the labels. Once those are complete, it is what the [check of the
#' model][method_sequential()] still needs, or else 0. A mixture with no `confidence` and no
#' `mistakes` has no end short of reading every cell, so the figure is then the cost of that.
#'
#' @section From an instance:
#' Single runs vary widely, above all when a group is rare or few tasks have a gap. So give a method
#' that stops by itself several times the forecast. What the figure means depends on the method.
#'
#' * For [method_sequential()] and [method_three_step()], it is the mean cost of a run, usually to
#'   within a factor of 2. With more than two groups, it assumes that `k` is known. On a function
#'   bandit or in a study, add 30% to 120% for the check of the model, unless you give `verify`.
#' * For [method_batched()], it is the budget with which about nine runs in ten label everyone, if a
#'   group's experts are alike. If they vary, give 1.5 times as much. That method plans with its
#'   budget, so far more only raises the bill. The figure is `Inf` if `per_expert` is too low for
#'   four experts in five to get a label.
#' * For [method_nearest()], it is a budget that settles nearly everyone in five simulated runs.
#'   Their answers are at one of the `bounds` (by default `0:1`), unless you give a `sigma`. The
#'   figure is `Inf` if most experts would get no label.
#' * For [method_uniform()], it is roughly the budget at which a share `delta` of the runs are
#'   wrong. [least_budget()] measures that.
#' * For [method_once()], and for [method_mixture()] with `per_expert` or `repeats`, it is the most
#'   that can be asked within those caps.
#'
#' @param inst A [fit][banditclust_fit], or an [instance][two_groups()], which holds true means.
#'   With a fit, give no other argument. For a study, give its [study_result()].
#' @inheritParams budget_lower_bound
#' @param sigma One positive number, or one for each task: the noise scale.
#' @param method A method.
#' @param bounds `NULL`, or two numbers: the least and the greatest possible answer. As for
#'   [bandit_function()], they stand in for a `sigma` that is not given. For pass/fail answers give
#'   `0:1`, which is also the default under `method_sequential(noise = "bounded")`.
#' @param prices As for [cluster_experts()]. If they differ, or with a cap, the forecast of a method
#'   with a guarantee comes from simulated runs, which take a few seconds. The others' is at the
#'   mean price.
#' @param mistakes As for [cluster_experts()].
#' @return One number, of queries or in the unit of the `prices`. It is `Inf` if the instance has
#'   one group.
#' @examples
#' set.seed(1)
#' bandit <- bandit_gaussian(sparse_instance(n = 200, d = 50, s = 10, gap = 1))
#' pilot <- cluster_experts(bandit, budget = 2000)
#' (more <- budget_forecast(pilot))
#' resume_clustering(pilot, bandit, extra_budget = more)
#'
#' inst <- sparse_instance(n = 1000, d = 1000, s = 100, gap = 1.5, theta = 0.25)
#' budget_forecast(inst, delta = 0.05)
#' budget_forecast(inst, delta = 0.05, method = method_three_step())
#' budget_forecast(two_groups(0.99, 0.9, groups = rep(1:2, 50)), bounds = 0:1)
#' @export
budget_forecast <- function(
  inst,
  delta = 0.05,
  sigma = 1,
  method = method_sequential(),
  bounds = NULL,
  prices = NULL,
  mistakes = 0
) {
  if (!missing(inst) && inherits(inst, "banditclust_fit")) {
    if (nargs() > 1) {
      fail("argument", "A fit has its own settings, so give no other argument with it.")
    }
    return(forecast_rest(check_fit(inst)))
  }
  delta <- check_between(delta, "delta")
  traits <- method_traits(check_method(method))
  if (is.null(traits$forecast)) {
    refuse_feature(
      "forecast",
      c(
        "The cost of the {traits$title} cannot be forecast.",
        i = "{.fn run_experiment} measures it."
      )
    )
  }
  bounds <- check_bounds(bounds)
  sigma <- if (!missing(sigma)) sigma
  tasks <- colnames(centres_of(check_instance(inst))) %||% seq_len(ncol(centres_of(inst)))
  job <- list(prices = check_prices(prices, tasks), mistakes = check_mistakes(mistakes))
  if (identical(traits$forecast, "simulated")) {
    return(forecast_by_runs(inst, delta, method, sigma, bounds %||% 0:1, job))
  }
  cost <- forecast_by_formula(inst, delta, sigma, bounds, traits, job) * mean(job$prices %||% 1)
  if (cost == Inf || !needs_runs(traits, job$prices)) {
    return(cost)
  }
  forecast_by_runs(inst, delta, method, sigma, if (is.null(sigma)) bounds, job, cost)
}

# No formula knows which tasks are cheap, or what a cap leaves.
needs_runs <- function(traits, prices) {
  is_priced <- "prices" %in% traits$heeds && prices_vary(prices)
  traits$guarantee && (is_priced || !is.null(traits$per_expert))
}

forecast_by_formula <- function(inst, delta, sigma, bounds, traits, job) {
  only_bounded <- is.null(sigma) && !is.null(bounds)
  sigma <- sigma %||% (diff(bounds %||% c(0, 2)) / 2)
  if (traits$noise(list(only_bounded = only_bounded)) == "bounded") {
    inst <- with_unit_variance(inst, bounds %||% 0:1)
    sigma <- 1
  }
  allowed <- allowed_mistakes(job$mistakes, length(inst$groups))
  tolerating <- function(shape) c(shape, allowed = allowed)
  if (nrow(centres_of(inst)) == 2) {
    return(ceiling(traits$forecast(tolerating(instance_shape(inst, sigma)), delta)))
  }
  groups <- groups_shape(inst, sigma)
  k <- length(groups$sizes)
  if (k < 2) {
    return(Inf)
  }
  check_k(k, traits)
  ceiling(
    if (k == 2) {
      traits$forecast(tolerating(pair_shape(groups, 1, 2)), delta)
    } else {
      traits$forecast_many(tolerating(groups), delta)
    }
  )
}

# The means on the arcsine scale, where an answer at one of the bounds has a variance of about 1.
with_unit_variance <- function(inst, bounds) {
  many_groups(2 * asin(sqrt(shares_of(centres_of(inst), bounds))), inst$groups)
}
