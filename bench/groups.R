# More than two groups, and the check.   Rscript bench/groups.R [replicates = 300] [part of a title]
source("bench/common.R")
replicates <- setting(1, 300)
instances <- read.csv("bench/instances-groups.csv")
shape <- names(formals(draw_groups))

instance_of <- function(row) do.call(draw_groups, row[shape])
simulated <- function(n, d, groups, smallest, shape, s, h) {
  bandit_gaussian(draw_groups(n, d, groups, smallest, shape, s, h))
}
measure <- function(rows, method = method_sequential()) {
  summary(run_experiment(rows, simulated, method, replicates, threads = 2, seed = 1, k = "groups"))
}

# A function bandit on a matrix of means. NA marks a missing cell.
paid <- function(means, noise = 1, ...) {
  f <- function(expert, task) means[cbind(expert, task)] + stats::rnorm(length(expert), sd = noise)
  bandit_function(f, nrow(means), ncol(means), ..., missing = "close", chunk_size = 1e6)
}
costs <- function(rows) {
  found <- measure(rows)
  loose <- measure(transform(rows, delta = 0.5))
  hasty <- measure(rows, method_sequential(haste = 1))
  forecast <- by_row(rows, function(row) {
    median(replicate(9, budget_forecast(instance_of(row), row$delta)))
  })
  table <- data.frame(
    instance = rows$id,
    mean = round(found$mean),
    se = round(found$se),
    rounds = round(found$mean_rounds),
    `errors (%)` = round(100 * (found$wrong + found$unfinished) / replicates, 1),
    `at delta 0.5` = round(100 * (loose$wrong + loose$unfinished) / replicates, 1),
    `haste = 1` = round(hasty$mean),
    `its rounds` = round(hasty$mean_rounds),
    forecast = c(forecast),
    check.names = FALSE
  )
  if (!is.null(rows$recursion)) {
    table$ratio <- round(found$mean / rows$recursion, 2)
    cat(
      "\nGeometric mean of the ratio:",
      round(geometric_mean(found$mean / rows$recursion), 3),
      "\n"
    )
  }
  table
}
section("Known k", costs(instances))
section("Known k, other instances", costs(read.csv("bench/held-out-groups.csv")))

section(
  "Many groups of ten experts, each with a gap of 3 on one task",
  by_row(data.frame(k = c(30, 50)), function(row) {
    runs <- over_seeds(20, function() {
      inst <- many_groups(3 * diag(row$k), rep(seq_len(row$k), 10))
      fit <- cluster_experts(bandit_gaussian(inst), k = row$k)
      c(queries = fit$queries, rounds = fit$rounds, error = !same_partition(fit, inst))
    })
    cbind(
      row,
      as.list(round(colMeans(runs[1:2]))),
      most = max(runs$queries),
      errors = sum(runs$error)
    )
  })
)

section(
  "Unknown k, from 2 to 12",
  by_row(instances, function(row) {
    runs <- replicate(replicates, {
      bandit <- bandit_gaussian(instance_of(row))
      fit <- quiet_fit(bandit, row$delta, k = 2:12)
      c(fit$k, fit$queries, quiet_fit(bandit, row$delta, k = row$groups)$queries)
    })
    data.frame(
      instance = row$id,
      `true k (%)` = percent(runs[1, ] == row$groups),
      `too many (%)` = percent(runs[1, ] > row$groups),
      `times the queries` = round(mean(runs[2, ]) / mean(runs[3, ]), 2),
      check.names = FALSE
    )
  })
)

section(
  "A tenth of the cells missing",
  by_row(instances, function(row) {
    runs <- replicate(replicates, {
      inst <- instance_of(row)
      means <- as.matrix(inst)
      means[stats::runif(length(means)) < 0.1] <- NA
      fit <- quiet_fit(
        paid(means, sigma = 1),
        row$delta,
        method_sequential(0.3, verify = 0),
        k = row$groups
      )
      c(has_wrong_label(fit, inst$groups), mean(is.na(fit$groups)), fit$queries)
    })
    data.frame(
      instance = row$id,
      `errors (%)` = percent(runs[1, ]),
      `undecided (%)` = percent(runs[2, ]),
      mean = round(mean(runs[3, ])),
      check.names = FALSE
    )
  })
)

# `world()` gives a `bandit` and its `truth`.
check_rates <- function(title, world, k = 2, verify = NULL, delta = 0.05) {
  runs <- over_seeds(replicates, function() {
    made <- world()
    fit <- quiet_fit(made$bandit, delta, method_sequential(verify = verify), k)
    c(
      has_wrong_label(fit, made$truth),
      fit$guaranteed,
      fit$checks$queries / (fit$queries - fit$checks$queries)
    )
  })
  data.frame(
    case = title,
    `wrong (%)` = percent(runs[[1]]),
    `wrong and guaranteed (%)` = percent(runs[[1]] & runs[[2]]),
    `right and flagged (%)` = percent(!runs[[1]] & !runs[[2]]),
    `check's share (%)` = percent(runs[[3]]),
    check.names = FALSE
  )
}
row_world <- function(id) {
  function() {
    inst <- instance_of(instances[instances$id == id, ])
    list(bandit = paid(as.matrix(inst), sigma = 1), truth = inst$groups)
  }
}
varied_world <- function(deviation) {
  function() {
    inst <- sparse_instance(200, 50, 10, 1)
    list(
      bandit = paid(as.matrix(inst) + stats::rnorm(1e4, sd = deviation), sigma = 1),
      truth = inst$groups
    )
  }
}
fixed_world <- function() {
  inst <- sparse_instance(100, 50, 25, 0.6, baseline = 0.2)
  answers <- matrix(stats::rbinom(5000, 1, as.matrix(inst)), 100)
  list(bandit = paid(answers, noise = 0, bounds = 0:1), truth = inst$groups)
}
strict_world <- function() {
  inst <- draw_instance("gaussian", 200, 200, 100, "flat", 10, 1)
  list(bandit = paid(as.matrix(inst), sigma = 1), truth = inst$groups)
}
with_two <- function(id, verify = NULL) {
  check_rates(
    paste0(id, ", k = 2", if (!is.null(verify)) ", verify = 2"),
    row_world(id),
    verify = verify
  )
}
section(
  "The check",
  rbind(
    do.call(
      rbind,
      lapply(c("five", "ten", "grades", "cloud", "narrow", "trio", "family", "hidden"), with_two)
    ),
    do.call(rbind, lapply(c("trio", "family", "hidden"), with_two, verify = 2)),
    check_rates("cell deviations of 0.2", varied_world(0.2)),
    check_rates("binary answers that never change", fixed_world),
    check_rates("sound, two groups", varied_world(0)),
    check_rates("sound, strict", strict_world, delta = 1e-6),
    check_rates("sound, trio", row_world("trio"), k = 3),
    check_rates("sound, grades", row_world("grades"), k = 4)
  )
)
