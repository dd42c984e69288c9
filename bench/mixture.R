# The mixture method on simulations and on tables with many groups.
#   Rscript bench/mixture.R [seeds = 100] [part of a title] [a folder of tables]
source("bench/common.R")
source("bench/jobs.R")
source("bench/table-sets.R")
seeds <- setting(1, 100)
folder <- commandArgs(trailingOnly = TRUE)[3]

job <- function(title, world, method, budget, k = 2) {
  runs <- over_seeds(seeds, function() {
    made <- world()
    fit <- quiet_fit(made$bandit, method = method, k = k, budget = budget)
    uniform <- quiet_fit(made$bandit, method = method_uniform(), k = k, budget = budget)
    c(
      mixture = scores(fit$groups, made$truth)$misplaced,
      expected = glance(fit)$expected_wrong,
      uniform = scores(uniform$groups, made$truth)$misplaced,
      rounds = fit$rounds,
      flagged = is_flagged(fit)
    )
  })
  data.frame(
    job = title,
    queries = budget,
    mixture = with_error(runs$mixture),
    expected = round(mean(runs$expected), 1),
    uniform = with_error(runs$uniform),
    rounds = round(mean(runs$rounds)),
    `flagged (%)` = percent(runs$flagged),
    check.names = FALSE
  )
}
varied <- function(tau, gap = 1) function() varied_job(200, 50, 2, 10, tau, gap)
capped <- function(rounds, per_expert) method_mixture(rounds = rounds, per_expert = per_expert)
section(
  "Jobs",
  rbind(
    job("workers, 5 rounds", workers_job, capped(5, 60), 6000),
    job("workers, 2 rounds", workers_job, capped(2, 60), 6000),
    job("workers, no cap", workers_job, method_mixture(), 6000),
    job("deviations of 0.2", varied(0.2), method_mixture(), 6000),
    job("likewise, 5 rounds", varied(0.2), method_mixture(rounds = 5), 6000),
    job("deviations of 0.7", varied(0.7), method_mixture(), 6000),
    job("a gap of 0.3, no deviations", varied(0, 0.3), method_mixture(), 1e5),
    job("nearly all pass", nearly_all_pass_job, method_mixture(), 3e4),
    job("likewise", nearly_all_pass_job, method_mixture(), 1e4)
  )
)
other_crowd <- function(...) function() crowd_job(...)
section(
  "Crowds",
  rbind(
    job("crowd, 5 rounds", crowd_job, method_mixture(rounds = 5), 12000, 3),
    job("likewise, at most 40 each", crowd_job, capped(5, 40), 12000, 3),
    job("150 workers, 60 items", other_crowd(150, 60), capped(4, 30), 4500, 3),
    job(
      "equal shares, spread 1",
      other_crowd(shares = c(1, 1, 1), spread = 1),
      capped(5, 40),
      12000,
      3
    )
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
    sure <- fit$confidence >= 0.95 & !is.na(fit$groups)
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

k_of_prompts <- function(k) {
  runs <- over_seeds(seeds, function() {
    made <- prompts_job(k)
    fit <- quiet_fit(made$bandit, method = method_mixture(rounds = 8), k = 2:7, budget = 12000)
    c(more = fit$k - k, wrong = scores(fit$groups, made$truth)$misplaced)
  })
  data.frame(
    models = k,
    `true k (%)` = percent(runs$more == 0),
    `too many (%)` = percent(runs$more > 0),
    misplaced = with_error(runs$wrong, 2),
    check.names = FALSE
  )
}
section("Choosing k for prompts", do.call(rbind, lapply(3:5, k_of_prompts)))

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
  data.frame(job = title, seconds = system.time(run())[["elapsed"]])
}
full_covariance <- function(data) {
  withr::local_package("mclust")
  mclust::Mclust(data, 6, "VVV", verbose = FALSE)
}
section("Time", {
  satellite <- mlbench_classes("Satellite", "classes", 6)()$data
  tenfold <- satellite[rep(seq_len(nrow(satellite)), 10), ] + rnorm(10 * length(satellite))
  rbind(
    seconds("Satellite, k = 6, 6 cells an expert", satellite, 6, 6),
    seconds("ten times the experts", tenfold, 6, 6),
    seconds("Satellite, all 36 cells", satellite, 36, 6),
    seconds("ten times the experts", tenfold, 36, 6),
    data.frame(job = "mclust, all cells", seconds = system.time(full_covariance(satellite))[[3]]),
    seconds("Satellite, k = 2:8, 6 cells", satellite, 6, 2:8)
  )
})
