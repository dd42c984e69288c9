# Bounded and estimated noise, and retries.
#   Rscript bench/noise.R [replicates = 300] [part of a title]
source("bench/common.R")
replicates <- setting(1, 300)

measure <- function(rows, bandit, method = method_sequential(), k = 2) {
  summary(run_experiment(rows, bandit, method, replicates, threads = 2, seed = 1, k = k))
}
errors <- function(found) round(100 * (found$wrong + found$unfinished) / found$runs, 1)
with_mean <- function(table) {
  cat("\nGeometric mean of the ratio:", round(geometric_mean(table$ratio), 2), "\n")
  table
}

pass_fail <- function(rows) {
  bandit <- function(n, d, minority, s, p, q, rest_low, rest_high) {
    bandit_bernoulli(draw_pass_fail(n, d, minority, s, p, q, rest_low, rest_high))
  }
  stabilised <- function(n, d, minority, s, p, q, rest_low, rest_high) {
    inst <- draw_pass_fail(n, d, minority, s, p, q, rest_low, rest_high)
    bandit_gaussian(2 * asin(sqrt(as.matrix(inst))))
  }
  found <- measure(rows, bandit)
  if (is.null(rows$matched)) {
    rows$release <- round(measure(rows, bandit, method_sequential(noise = "known"))$mean)
    rows$matched <- round(measure(rows, stabilised)$mean)
  }
  forecast <- by_row(rows, function(row) {
    inst <- do.call(draw_pass_fail, row[names(formals(draw_pass_fail))])
    budget_forecast(inst, row$delta, bounds = 0:1)
  })
  with_mean(data.frame(
    instance = rows$id,
    mean = round(found$mean),
    se = round(found$se),
    rounds = round(found$mean_rounds),
    `errors (%)` = errors(found),
    forecast = c(forecast),
    `over known` = round(found$mean / rows$release, 2),
    ratio = round(found$mean / rows$matched, 2),
    check.names = FALSE
  ))
}
section("Pass or fail", pass_fail(read.csv("bench/instances-pass-fail.csv")))
section("Pass or fail, other instances", pass_fail(read.csv("bench/held-out-pass-fail.csv")))

estimated <- function(rows, bandit, k = 2) {
  found <- measure(rows, bandit, method_sequential(noise = "estimated"), k)
  with_mean(data.frame(
    instance = rows$id,
    mean = round(found$mean),
    se = round(found$se),
    `errors (%)` = errors(found),
    ratio = round(found$mean / measure(rows, bandit, k = k)$mean, 2),
    check.names = FALSE
  ))
}
gaussian_rows <- function(file) subset(read.csv(file), noise == "gaussian")
section("Estimated noise", estimated(gaussian_rows("bench/instances.csv"), draw_bandit))
section(
  "Estimated noise, other instances",
  estimated(gaussian_rows("bench/held-out.csv"), draw_bandit)
)
section(
  "Estimated noise, more groups",
  estimated(
    read.csv("bench/instances-groups.csv"),
    function(n, d, groups, smallest, shape, s, h) {
      bandit_gaussian(draw_groups(n, d, groups, smallest, shape, s, h))
    },
    "groups"
  )
)

# 40 experts, whose groups have these `levels` on two of six tasks. `draw(mean, group)` gives
# values.
error_rates <- function(case, levels, draw, noise, bounds = NULL) {
  k <- length(levels)
  groups <- rep_len(seq_len(k), 40)
  f <- function(expert, task) draw(levels[ifelse(task <= 2, groups[expert], 1)], groups[expert])
  bandit <- bandit_function(f, 40, 6, bounds = bounds, chunk_size = 1e6)
  method <- method_sequential(0.3, noise)
  at <- function(delta) {
    replicate(replicates, {
      fit <- quiet_fit(bandit, delta, method, k)
      c(!same_partition(unname(fit$groups), groups), fit$guaranteed, fit$queries)
    })
  }
  strict <- at(0.05)
  data.frame(
    case = case,
    noise = noise,
    k = k,
    mean = round(mean(strict[3, ])),
    `errors (%)` = percent(strict[1, ]),
    `at delta 0.5` = percent(at(0.5)[1, ]),
    `right and flagged (%)` = percent(!strict[1, ] & !strict[2, ]),
    check.names = FALSE
  )
}
beta <- function(mean, group) stats::rbeta(length(mean), mean, 1 - mean)
coin <- function(mean, group) stats::rbinom(length(mean), 1, mean)
# Nearly always 1, and now and then 100.
spikes <- function(mean, group) 1 + 99 * coin(mean)
unequal <- function(mean, group) stats::rnorm(length(mean), mean, ifelse(group %% 2 == 0, 3, 1))
section(
  "Error rates",
  rbind(
    error_rates("beta values", c(0.7, 0.9), beta, "bounded", 0:1),
    error_rates("beta values", c(0.05, 0.3, 0.7, 0.95), beta, "bounded", 0:1),
    error_rates("rare extremes", c(0.005, 0.06), spikes, "bounded", c(0, 100)),
    error_rates("means of 0 and 1", c(1, 0.7, 0.3, 0), coin, "bounded", 0:1),
    error_rates("variances of 1 and 9", c(0, 2), unequal, "estimated"),
    error_rates("variances of 1 and 9", c(0, 2, 4, 6), unequal, "estimated")
  )
)

# 60 experts pass 500 tasks at 0.97, but half of them pass five tasks at 0.45.
timeouts <- function(share, missing) {
  runs <- replicate(replicates, {
    inst <- draw_pass_fail(60, 500, 30, 5, 0.97, 0.45, 0.97, 0.97)
    means <- as.matrix(inst)
    f <- function(expert, task) {
      replace(coin(means[cbind(expert, task)]), stats::runif(length(expert)) < share, NA)
    }
    bandit <- bandit_function(f, 60, 500, bounds = 0:1, missing = missing)
    fit <- quiet_fit(bandit, budget = 5e4)
    c(fit$queries, fit$rounds, fit$status == "complete", has_wrong_label(fit, inst$groups))
  })
  data.frame(
    `timeouts (%)` = 100 * share,
    missing = missing,
    mean = round(mean(runs[1, ])),
    se = round(stats::sd(runs[1, ]) / sqrt(replicates)),
    rounds = round(mean(runs[2, ])),
    `complete (%)` = percent(runs[3, ]),
    `errors (%)` = percent(runs[4, ]),
    check.names = FALSE
  )
}
section(
  "Timeouts",
  rbind(
    timeouts(0, "retry"),
    timeouts(0.02, "retry"),
    timeouts(0.2, "retry"),
    timeouts(0.02, "close")
  )
)
