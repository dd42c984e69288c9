# Forecasts that no formula holds for, from a few simulated runs. Their seeds are fixed, and R's
# generator is left alone.

# Answers are at the `bounds` unless they have a `sigma`.
forecast_bandit <- function(inst, sigma, bounds) {
  if (is.null(bounds)) {
    return(bandit_gaussian(inst, sigma %||% 1))
  }
  inst <- many_groups(shares_of(centres_of(inst), bounds), inst$groups)
  if (is.null(sigma)) {
    return(bandit_bernoulli(inst))
  }
  replace(bandit_gaussian(inst, sigma / diff(bounds)), "bounds", list(0:1))
}

most_simulated_experts <- 2000

# `guess` is a budget from which to search, for a method that needs one.
forecast_by_runs <- function(inst, delta, method, sigma, bounds, job, guess = NULL) {
  traits <- method_traits(method)
  unit <- price_unit(job$prices)
  groups <- equal_rows(centres_of(inst))[inst$groups]
  k <- length(unique(groups))
  if (k == 1 && !traits$claim$proves_unlike) {
    return(Inf)
  }
  kept <- occurrence(groups) <=
    tabulate(groups)[groups] * most_simulated_experts / length(groups) + 1
  bandit <- forecast_bandit(many_groups(centres_of(inst), inst$groups[kept]), sigma, bounds)
  level <- min(0.99, delta * (allowed_mistakes(job$mistakes, length(groups)) + 1) * mean(kept))
  run <- function(seed, budget = 1e15 * unit) {
    plan <- new_plan(bandit, method, level, ceiling(budget / unit) * unit, k, seed, job["prices"])
    suppressWarnings(run_plan(bandit, plan))
  }
  # The experts who were left out would need only their trials.
  others <- function(fit) (1 / mean(kept) - 1) * 1.2 * fit$cost_by_step[["classify"]]
  cost <- function(seed) {
    fit <- run(seed)
    if (mean(is.na(fit$groups)) > 0.5) Inf else fit$cost + others(fit)
  }
  if (traits$needs_budget) {
    budget <- least_sufficient_budget(guess, run, unit)
    most <- length(groups) * max(job$prices, unit) * traits$per_expert
    if (budget < Inf) min(budget + others(run(1, budget)), most) else Inf
  } else if (traits$few_rounds) {
    sort(vapply(1:5, cost, 0))[4]
  } else {
    mean(vapply(1:30, cost, 0))
  }
}

# A little over the least budget, in steps from the `guess`, that nine of ten runs do not exhaust.
least_sufficient_budget <- function(guess, run, least) {
  suffices <- function(budget) {
    short <- 0
    for (seed in 1:10) {
      short <- short + falls_short(run(seed, budget))
      if (short > 1) {
        return(FALSE)
      }
    }
    TRUE
  }
  is_enough <- suffices(guess)
  for (steps in 1:15) {
    other <- guess * if (is_enough) 1 / 1.4 else 1.4
    if (other < least || suffices(other) != is_enough) {
      return(ceiling(1.15 * max(guess, other) / least) * least)
    }
    guess <- other
  }
  if (is_enough) guess else Inf
}

# Under a cap, some experts stay undecided whatever the budget.
falls_short <- function(fit) {
  is_capped <- !is.null(method_traits(fit$method)$per_expert) && fit$status != "budget_spent"
  mean(is.na(fit$groups)) > 0.2 || fit$status != "complete" && !is_capped
}

shares_of <- function(centres, bounds) {
  shares <- (centres - bounds[1]) / diff(bounds)
  if (any(shares < 0 | shares > 1)) {
    fail("argument", "The means of {.arg inst} must be {bounds_text(bounds)}, the {.arg bounds}.")
  }
  shares
}
