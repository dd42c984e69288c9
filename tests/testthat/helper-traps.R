# Tables that mislead a mixture of independent tasks. The benchmarks use them too.

# Two groups of 100 on eight pass/fail tasks, at 0.27 against 0.73.
coin_table <- function() {
  truth <- rep(1:2, each = 100)
  chances <- 0.5 + 0.23 * outer(2 * truth - 3, rep(c(1, -1), 4))
  list(data = matrix(stats::rbinom(1600, 1, chances), 200), truth = truth)
}

rare_six_table <- function() {
  truth <- rep(2:1, c(6, 294))
  list(data = 3 * outer(truth == 2, 1:20 <= 5) + stats::rnorm(6000), truth = truth)
}

# Four five-point scales of ten items. Thirty respondents of 300 answer at random.
careless_table <- function() {
  traits <- matrix(stats::rnorm(1200, sd = 0.8), 300)[, rep(1:4, each = 10)]
  levels <- rep(stats::runif(40, 2.5, 3.8), each = 300)
  data <- pmin(pmax(round(traits + levels + stats::rnorm(12000, sd = 0.6)), 1), 5)
  data[1:30, ] <- sample(5, 1200, TRUE)
  list(data = data, truth = rep(2:1, c(30, 270)))
}

# Is the minority a group of its own, or unlike every group, and is the majority whole?
sets_apart <- function(fit, truth) {
  groups <- unname(fit$groups)
  unlike <- replace(groups, fit$checks$misfits, 0)
  same_partition(groups, truth) || same_partition(unlike, truth)
}
