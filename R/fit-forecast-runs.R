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

simulated_fit <- function(bandit, method, delta, budget, seed, job = list()) {
  k <- length(unique(true_groups(bandit)))
  suppressWarnings(run_plan(bandit, new_plan(bandit, method, delta, budget, k, seed, job)))
}

# The fourth of five runs with no limit, on a sample of the experts if they are many.
forecast_nearest <- function(inst, delta, method, sigma, bounds, mistakes) {
  groups <- equal_rows(centres_of(inst))[inst$groups]
  if (all(groups == groups[1]) && is.null(method$tolerance)) {
    return(Inf)
  }
  kept <- occurrence(groups) <= tabulate(groups)[groups] * 1000 / length(groups) + 1
  bandit <- forecast_bandit(many_groups(centres_of(inst), inst$groups[kept]), sigma, bounds)
  level <- min(0.99, delta * (allowed_mistakes(mistakes, length(groups)) + 1) * mean(kept))
  costs <- vapply(1:5, FUN.VALUE = 0, function(seed) {
    fit <- simulated_fit(bandit, method, level, NULL, seed)
    others <- sum(!kept) * 1.2 * stats::median(fit$queries_by_expert)
    if (mean(is.na(fit$groups)) > 0.5) Inf else fit$queries + others
  })
  ceiling(sort(costs)[4])
}

# A little over the least budget, in steps from the `guess`, with which nine of ten runs complete.
least_priced_budget <- function(guess, bandit, method, delta, job) {
  suffices <- function(budget) {
    short <- 0
    for (seed in 1:10) {
      short <- short +
        (simulated_fit(bandit, method, delta, budget, seed, job)$status != "complete")
      if (short > 1) {
        return(FALSE)
      }
    }
    TRUE
  }
  is_enough <- suffices(guess)
  for (steps in 1:15) {
    other <- guess * if (is_enough) 1 / 1.4 else 1.4
    if (other < min(job$prices) || suffices(other) != is_enough) {
      return(1.15 * max(guess, other))
    }
    guess <- other
  }
  if (is_enough) guess else Inf
}

shares_of <- function(centres, bounds) {
  shares <- (centres - bounds[1]) / diff(bounds)
  if (any(shares < 0 | shares > 1)) {
    fail("argument", "The means of {.arg inst} must be {bounds_text(bounds)}, the {.arg bounds}.")
  }
  shares
}
