# The mixture method on simulations and on tables with many groups.
#   Rscript bench/mixture.R [seeds = 100] [part of a title] [a folder of tables]
source("bench/common.R")
source("bench/table-sets.R")
seeds <- setting(1, 100)
folder <- commandArgs(trailingOnly = TRUE)[3]

scores <- function(groups, truth) banditclust:::partition_scores(unname(groups), truth)

# `world()` gives a `bandit` and its `truth`.
job <- function(title, world, method, budget) {
  runs <- over_seeds(seeds, function() {
    made <- world()
    fit <- quiet_fit(made$bandit, method = method, budget = budget)
    uniform <- quiet_fit(made$bandit, method = method_uniform(), budget = budget)
    c(
      mixture = scores(fit$groups, made$truth)$misplaced,
      uniform = scores(uniform$groups, made$truth)$misplaced,
      rounds = fit$rounds,
      flagged = is_flagged(fit)
    )
  })
  data.frame(
    job = title,
    queries = budget,
    mixture = with_error(runs$mixture),
    uniform = with_error(runs$uniform),
    rounds = round(mean(runs$rounds)),
    `flagged (%)` = percent(runs$flagged),
    check.names = FALSE
  )
}
workers <- function() {
  accuracy <- sample(c(runif(240, 0.8, 0.95), runif(60, 0.45, 0.6)))
  list(bandit = bandit_bernoulli(matrix(accuracy, 300, 20)), truth = accuracy > 0.7)
}
varied <- function(deviation = 0.2, gap = 1) {
  inst <- sparse_instance(200, 50, 10, gap)
  list(bandit = bandit_gaussian(as.matrix(inst) + rnorm(1e4, sd = deviation)), truth = inst$groups)
}
passes <- function() {
  inst <- draw_pass_fail(60, 500, 30, 5, 0.97, 0.3, 0.97, 0.97)
  list(bandit = bandit_replay(matrix(rbinom(3e4, 1, as.matrix(inst)), 60)), truth = inst$groups)
}
section(
  "Jobs",
  rbind(
    job("workers, 5 rounds", workers, method_mixture(rounds = 5, per_expert = 60), 6000),
    job("workers, 2 rounds", workers, method_mixture(rounds = 2, per_expert = 60), 6000),
    job("workers, no cap", workers, method_mixture(), 6000),
    job("deviations of 0.2", varied, method_mixture(), 6000),
    job("likewise, 5 rounds", varied, method_mixture(rounds = 5), 6000),
    job("deviations of 0.7", function() varied(0.7), method_mixture(), 6000),
    job("a gap of 0.3, no deviations", function() varied(0, 0.3), method_mixture(), 1e5),
    job("nearly all pass", passes, method_mixture(), 3e4),
    job("likewise", passes, method_mixture(), 1e4)
  )
)

rand_indices <- function(tables) {
  rows <- lapply(names(tables), function(name) {
    table <- tables[[name]]()
    bandit <- bandit_replay(table$data)
    k <- length(unique(table$truth))
    runs <- over_seeds(seeds, function() {
      run <- function(method, cells) {
        quiet_fit(bandit, method = method, k = k, budget = cells * nrow(table$data))
      }
      fit <- run(method_mixture(), table$cells)
      fits <- list(mixture = fit, uniform = run(method_uniform(), table$cells))
      c(sapply(fits, function(fit) scores(fit$groups, table$truth)$ari), flagged = is_flagged(fit))
    })
    whole <- quiet_fit(bandit, method = method_uniform(), k = k, budget = sum(!is.na(table$data)))
    data.frame(
      table = name,
      size = paste(dim(table$data), collapse = " x "),
      k = k,
      cells = table$cells,
      mixture = round(mean(runs$mixture), 2),
      uniform = round(mean(runs$uniform), 2),
      `all cells` = round(scores(whole$groups, table$truth)$ari, 2),
      `flagged (%)` = percent(runs$flagged),
      check.names = FALSE
    )
  })
  rows <- do.call(rbind, rows)
  cat("\nMeans:", round(colMeans(rows[c("mixture", "uniform", "all cells")]), 3), "\n")
  rows
}
section("Many groups, tables used in tuning", rand_indices(tuning_group_tables(folder)))
section("Many groups, other tables", rand_indices(held_out_group_tables(folder)))

# Tables of 300 x 30 with k groups of unequal sizes, whose centres scatter by `scatter`.
choice_of_k <- function(scatter, cells, binary = FALSE) {
  runs <- over_seeds(seeds, function() {
    k <- sample(2:6, 1)
    truth <- sample(k, 300, TRUE, runif(k, 1, 3))
    data <- matrix(rnorm(k * 30, sd = scatter), k)[truth, ] + rnorm(9000)
    bandit <- bandit_replay(if (binary) 1 * (data > 0) else data)
    fit <- quiet_fit(bandit, method = method_mixture(), k = 2:8, budget = 300 * cells)
    sure <- fit$confidence >= 0.95
    wrong <- if (any(sure)) scores(fit$groups[sure], truth[sure])$misplaced else 0
    c(more = fit$k - k, sure = sum(sure), wrong = wrong, flagged = is_flagged(fit))
  })
  data.frame(
    answers = if (binary) "binary" else "Gaussian",
    scatter = scatter,
    cells = cells,
    `true k (%)` = percent(runs$more == 0),
    `too many (%)` = percent(runs$more > 0),
    `sure (%)` = percent(runs$sure / 300),
    `of those right (%)` = round(100 - 100 * sum(runs$wrong) / sum(runs$sure), 1),
    `flagged (%)` = percent(runs$flagged),
    check.names = FALSE
  )
}
section(
  "Choosing k from 2 to 8",
  rbind(
    choice_of_k(1, 30),
    choice_of_k(1, 10),
    choice_of_k(2, 10),
    choice_of_k(0.6, 15),
    choice_of_k(1.5, 15, binary = TRUE)
  )
)

# Tables of 500 x 20 with one factor, whose loadings are uniform on this range.
no_groups <- function(title, loadings, k = 2, cells = 20, factor = rnorm, binary = FALSE) {
  runs <- over_seeds(seeds, function() {
    loading <- runif(20, loadings[1], loadings[2])
    data <- outer(factor(500), loading) + rep(sqrt(1 - loading^2), each = 500) * rnorm(1e4)
    bandit <- bandit_replay(if (binary) 1 * (data > rep(rnorm(20, sd = 0.5), each = 500)) else data)
    c(
      flagged = is_flagged(quiet_fit(
        bandit,
        method = method_mixture(),
        k = k,
        budget = 500 * cells
      ))
    )
  })
  data.frame(
    case = title,
    k = paste(unique(range(k)), collapse = " to "),
    cells = cells,
    `flagged (%)` = percent(runs$flagged),
    check.names = FALSE
  )
}
section(
  "No groups",
  rbind(
    no_groups("no factor", c(0, 0)),
    no_groups("no factor", c(0, 0), 2:6, 8),
    no_groups("loadings 0.5 to 0.9", c(0.5, 0.9)),
    no_groups("loadings 0.5 to 0.9", c(0.5, 0.9), cells = 6),
    no_groups("loadings 0.5 to 0.9", c(0.5, 0.9), 2:6),
    no_groups("loadings 0.3 to 0.5", c(0.3, 0.5)),
    no_groups("a uniform factor", c(0.5, 0.9), factor = function(n) runif(n, -sqrt(3), sqrt(3))),
    no_groups("a skewed factor", c(0.5, 0.9), factor = function(n) (rgamma(n, 4) - 4) / 2),
    no_groups("binary answers", c(0.5, 0.9), binary = TRUE)
  )
)

seconds <- function(title, data, cells, k) {
  bandit <- bandit_replay(data)
  run <- function() quiet_fit(bandit, method = method_mixture(), k = k, budget = cells * nrow(data))
  data.frame(job = title, seconds = median(replicate(3, system.time(run())[["elapsed"]])))
}
section("Time", {
  satellite <- mlbench_classes("Satellite", "classes", 6)()$data
  tenfold <- satellite[rep(seq_len(nrow(satellite)), 10), ] + rnorm(10 * length(satellite))
  rbind(
    seconds("Satellite, k = 6, 6 cells an expert", satellite, 6, 6),
    seconds("ten times the experts", tenfold, 6, 6),
    seconds("Satellite, all 36 cells", satellite, 36, 6),
    seconds("Satellite, k = 2:8, 6 cells", satellite, 6, 2:8)
  )
})
