#' Forecast what a run will cost
#'
#' Tells you, before you spend anything, about how many queries a method needs if the truth is like
#' `inst`. It is a forecast, not a theorem: a formula for each step's cost, with a few constants set
#' by simulation. Single runs vary widely, above all when a group is rare or few tasks have a gap,
#' so set a budget of several times the forecast.
#'
#' * [method_sequential()] and [method_three_step()]: the mean over completed runs, usually to
#'   within a factor of 2.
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
  shape <- instance_shape(inst, sigma)
  delta <- check_between(delta, "delta")
  if (check_method(method)$name == "once") {
    return(shape$n * shape$d)
  }
  if (!shape$split) {
    return(Inf)
  }
  ceiling(switch(
    method$name,
    sequential = forecast_sequential(shape, delta) * (1 + 1.3 * method$haste),
    three_step = forecast_three_step(shape, delta),
    uniform = forecast_uniform(shape, delta)
  ))
}

# Each vector has an element for each s: the cost of settling for one of the s best tasks.
forecast_sequential <- function(shape, delta) {
  squares <- shape$squares
  tasks_tried <- shape$d / seq_along(squares)
  # A ladder wastes a factor that grows with the rungs that a gap needs.
  draws_to_notice <- 1.4 + 10 / squares * log2(2 + 2 / squares)^0.6
  # Any task may end the search, so their rates add up.
  search <- shape$d / (2 * shape$theta) / sum(1 / draws_to_notice)
  certificate <- 25 * (log(1 / delta) + 12) / squares
  scout <- 2.5 * (tasks_tried - 1) * draws_to_notice
  trials <- (shape$n - 2) * pmax(1, 2.9 * (log(shape$n) - log(delta)) / squares + 0.4)
  search + min(scout + certificate + trials) + 2
}

# A level costs a fixed multiple of 2^level, so the forecast is of the level that each step reaches.
forecast_three_step <- function(shape, delta) {
  squares <- shape$squares
  levels <- 1:60
  brackets <- vapply(levels, function(level) sum(levels * 2^levels <= 2^level), 0)
  surprise <- 3 * log(levels) - log(0.075 * delta)
  level_reached <- function(first, pairs, test_cost) {
    halving <- pairs / cumsum(pmin(2, squares)) * log2(2 + pairs / seq_along(squares))
    enough <- vapply(levels, function(k) 2^k >= min(pmax(halving, test_cost[k] / squares)), NA)
    first:max(first, min(which(enough), 60))
  }
  search <- level_reached(1, shape$d / shape$theta, 3 * surprise)
  task <- level_reached(
    ceiling(log2(shape$n)),
    shape$d,
    36 * shape$n * (surprise + log(shape$n))
  )
  # The last level of a step ends about halfway through its brackets.
  cost <- function(reached) {
    sum(brackets[reached] * 2^reached * ifelse(reached == max(reached), 0.5, 1))
  }
  3 * cost(search) + 1.5 * cost(task) + 1.5 * 2^max(task)
}

# With `share` draws a cell, the rows' squared distance must beat the noise in an expert's own row
# and in the estimated centres.
forecast_uniform <- function(shape, delta) {
  tail <- stats::qnorm(delta / shape$n, lower.tail = FALSE)^2
  smaller <- shape$n * shape$theta * (1 - shape$theta)
  norm <- sum(shape$squares)
  blurred <- 4 * tail * (1 + sqrt(1 + shape$d / (smaller * tail))) / 2 / norm
  thinned <- 4 * tail * (1 + shape$d / (smaller * norm)) / norm
  some_gap_read <- 1 - delta^(1 / length(shape$squares))
  shape$n * max(1, shape$d * max(if (thinned < 1) thinned else max(1, blurred), some_gap_read))
}
