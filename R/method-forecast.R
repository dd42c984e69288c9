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
#'   plans with its budget, so far more only raises the bill.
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
#'   best limit on a task's price. The batched method's is the geometric mean of that and the one at
#'   the mean price, which is the other methods'.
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
  only_bounded <- missing(sigma) && !is.null(bounds)
  if (!traits$fresh) {
    sigma <- if (!missing(sigma)) sigma
    centres <- centres_of(check_instance(inst))
    prices <- check_prices(prices, colnames(centres) %||% seq_len(ncol(centres)))
    queries <- traits$forecast(inst, delta, sigma, bounds %||% 0:1, check_mistakes(mistakes))
    return(queries * mean(prices %||% 1))
  }
  if (traits$noise(list(only_bounded = only_bounded)) == "bounded") {
    inst <- with_unit_variance(check_instance(inst), bounds %||% 0:1)
    sigma <- 1
  } else if (only_bounded) {
    sigma <- diff(bounds) / 2
  }
  centres <- centres_of(check_instance(inst))
  tasks <- colnames(centres) %||% seq_len(ncol(centres))
  prices <- check_prices(prices, tasks)
  allowed <- allowed_mistakes(check_mistakes(mistakes), length(inst$groups))
  all_tasks <- forecast_queries(inst, sigma, delta, traits, allowed) * mean(prices %||% 1)
  if (!prices_vary(prices) || !traits$guarantee || !"prices" %in% traits$heeds) {
    return(all_tasks)
  }
  sigma <- check_scale(sigma, "sigma", tasks)
  k <- length(groups_shape(inst, sigma)$sizes)
  capped <- vapply(
    min(prices) * 1.5^seq_len(log(max(prices) / min(prices), 1.5)),
    function(cap) {
      kept <- prices <= cap
      cheap <- many_groups(centres[, kept, drop = FALSE], inst$groups)
      if (length(groups_shape(cheap, sigma[kept])$sizes) < k) {
        return(Inf)
      }
      forecast_queries(cheap, sigma[kept], delta, traits, allowed) * mean(prices[kept])
    },
    0
  )
  best <- min(all_tasks, capped)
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

shares_of <- function(centres, bounds) {
  shares <- (centres - bounds[1]) / diff(bounds)
  if (any(shares < 0 | shares > 1)) {
    fail("argument", "The means of {.arg inst} must be {bounds_text(bounds)}, the {.arg bounds}.")
  }
  shares
}
