#' Forecast what a run will cost
#'
#' Tells you, before you spend anything, about how many queries a method needs if the truth is like
#' `inst`. It is a forecast, not a theorem: a formula for each step's cost, with a few constants set
#' by simulation. Single runs vary widely, above all when a group is rare or few tasks have a gap,
#' so give a method that stops by itself several times the forecast.
#'
#' * [method_sequential()] and [method_three_step()]: the mean over completed runs, usually to
#'   within a factor of 2. With more than two groups, it is for a known `k`. The check of the model
#'   counts only if `verify` is given, so add 30% to 120% for a function bandit or a study.
#' * [method_batched()]: the budget with which about nine runs in ten certify everyone within its
#'   `rounds`, if a group's experts are alike. For experts who vary, give it 1.5 times that. It
#'   plans with its budget, so far more only raises the bill. It is `Inf` if `per_expert` is too low
#'   for a usual expert's trial.
#' * [method_nearest()]: a budget that settles nearly everyone, from five simulated runs. Answers
#'   are at one of the `bounds` (by default `0:1`), unless a `sigma` is given. It is `Inf` if most
#'   experts would get no label.
#' * [method_uniform()]: the budget at which it errs in about `delta` of runs, more roughly.
#'   [least_budget()] measures it.
#' * [method_once()], and [method_mixture()] with `per_expert` or `repeats`: the most that it can
#'   ask within those caps.
#'
#' @inheritParams budget_lower_bound
#' @param sigma One positive number, or one for each task: the noise scale.
#' @param method A method.
#' @param bounds `NULL`, or two numbers: the least and the greatest possible answer. As for
#'   [bandit_function()], they stand in for a `sigma` that is not given. For pass/fail answers give
#'   `0:1`, which is also the default under `method_sequential(noise = "bounded")`.
#' @param prices As for [cluster_experts()]. The sequential method's forecast is then that of the
#'   best limit on a task's price. The batched method's comes from simulated runs, which take
#'   a few seconds, unless it has a cap or the experts and tasks number over 20,000. The others' is
#'   at the mean price.
#' @param mistakes As for [cluster_experts()].
#' @return One number, of queries or in the unit of the `prices`. It is `Inf` if the instance has
#'   one group.
#' @examples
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
  if (!traits$fresh) {
    queries <- forecast_nearest(inst, delta, method, sigma, bounds %||% 0:1, job$mistakes)
    return(queries * mean(job$prices %||% 1))
  }
  cost <- forecast_by_formula(inst, delta, sigma, bounds, traits, job, tasks)
  # What a few rounds can find depends on just which tasks are cheap.
  by_runs <- all(
    traits$guarantee,
    traits$few_rounds,
    prices_vary(job$prices),
    is.finite(cost),
    is.null(method$per_expert),
    length(inst$groups) + length(tasks) <= 2e4
  )
  if (!by_runs) {
    return(cost)
  }
  bandit <- forecast_bandit(inst, sigma, if (is.null(sigma)) bounds)
  least_priced_budget(cost, bandit, method, delta, job)
}

forecast_by_formula <- function(inst, delta, sigma, bounds, traits, job, tasks) {
  only_bounded <- is.null(sigma) && !is.null(bounds)
  sigma <- sigma %||% (diff(bounds %||% c(0, 2)) / 2)
  if (traits$noise(list(only_bounded = only_bounded)) == "bounded") {
    inst <- with_unit_variance(inst, bounds %||% 0:1)
    sigma <- 1
  }
  allowed <- allowed_mistakes(job$mistakes, length(inst$groups))
  queries <- forecast_queries(inst, sigma, delta, traits, allowed)
  if (!all(prices_vary(job$prices), traits$guarantee, "prices" %in% traits$heeds, queries < Inf)) {
    return(queries * mean(job$prices %||% 1))
  }
  forecast_cost(inst, check_scale(sigma, "sigma", tasks), delta, traits, allowed, job$prices)
}

forecast_cost <- function(inst, sigma, delta, traits, allowed, prices) {
  centres <- centres_of(inst)
  k <- length(groups_shape(inst, sigma)$sizes)
  gaps <- (row_maxima(t(centres)) + row_maxima(-t(centres)))^2 / sigma^2
  # The search pays for all the tasks that are kept, and the trials for those with a gap.
  cost_below <- function(cap) {
    queries <- function(kept) {
      some <- many_groups(centres[, kept, drop = FALSE], inst$groups)
      if (!any(kept) || length(groups_shape(some, sigma[kept])$sizes) < k) {
        return(Inf)
      }
      forecast_queries(some, sigma[kept], delta, traits, allowed)
    }
    kept <- prices <= cap
    if (!any(gaps[kept] > 0)) {
      return(Inf)
    }
    dearer <- sum(gaps[kept]) / sum(gaps[kept] / prices[kept]) - mean(prices[kept])
    queries(kept) * mean(prices[kept]) + queries(kept & gaps > 0) * max(dearer, 1e-9)
  }
  caps <- min(prices) * 1.5^seq_len(log(max(prices) / min(prices), 1.5))
  all_tasks <- cost_below(Inf)
  best <- min(all_tasks, vapply(caps, cost_below, 0))
  # In a few rounds there is no time to try the cheap tasks first.
  if (traits$few_rounds) sqrt(best * all_tasks) else best
}

forecast_queries <- function(inst, sigma, delta, traits, allowed) {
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
