# How far the mixture's chances can be trusted, whom it names as a misfit, and categorical tasks.
#   Rscript bench/chances.R [seeds = 100] [part of a title] [a folder of tables]
source("bench/common.R")
source("bench/jobs.R")
source("bench/table-sets.R")
seeds <- setting(1, 100)
folder <- commandArgs(trailingOnly = TRUE)[3]

# Two runs on one table, with a fifth as many pairs as there are seeds.
agreement <- function(tables) {
  rows <- lapply(names(tables), function(name) {
    table <- tables[[name]]()
    bandit <- bandit_replay(table$data)
    k <- length(unique(na.omit(table$truth)))
    budget <- table$cells * nrow(table$data)
    run <- function() quiet_fit(bandit, method = method_mixture(), k = k, budget = budget)
    pairs <- over_seeds(seeds / 5, function() {
      one <- run()
      other <- run()
      sure <- (pmin(one$confidence, other$confidence) >= 0.95) %in% TRUE
      differ <- if (any(sure)) scores(one$groups[sure], other$groups[sure])$misplaced else 0
      c(sure = mean(sure), differ = differ / max(1, sum(sure)))
    })
    data.frame(
      table = name,
      k = k,
      cells = table$cells,
      `both sure (%)` = percent(pairs$sure),
      `of those differ (%)` = percent(pairs$differ),
      check.names = FALSE
    )
  })
  rows <- do.call(rbind, rows)
  cat("\nMeans:", round(colMeans(rows[4:5]), 1), "\n")
  rows
}
section("Two runs, tables used in tuning", {
  many <- tuning_group_tables(folder)
  agreement(c(
    tuning_tables()[c("senate109", "brca")],
    many[!names(many) %in% c("iris", "Satellite")]
  ))
})
section("Two runs, other tables", agreement(held_out_group_tables(folder)))

# Ten endpoints join 60. The last is of a model that the fit has not seen.
newcomers <- function(k, budget = 3000) {
  runs <- over_seeds(seeds, function() {
    truth <- c(even_groups(60, k), sample(k, 9, TRUE), k + 1)
    made <- prompts_job(k + 1, 70, truth = truth)
    founders <- bandit_bernoulli(made$means[1:60, ])
    fit <- quiet_fit(founders, method = method_mixture(rounds = 8), k = k, budget = 12000)
    fit <- suppressWarnings(add_experts(fit, made$bandit, budget))
    named <- seq_len(70) %in% fit$checks$misfits
    c(stranger = named[70], others = mean(named[61:69]), founders = mean(named[1:60]))
  })
  data.frame(
    groups = k,
    queries = budget,
    `stranger named (%)` = percent(runs$stranger),
    `other newcomers (%)` = percent(runs$others),
    `the first 60 (%)` = percent(runs$founders),
    check.names = FALSE
  )
}
section("Newcomers", rbind(newcomers(4), newcomers(2), newcomers(4, 1000)))

categories <- function(n, d, k, options) {
  runs <- over_seeds(seeds, function() {
    table <- choices_table(n, d, k, options)
    wrong <- function(groups) scores(groups, table$truth)$misplaced
    ours <- function(categorical, share = 1) {
      bandit <- bandit_replay(table$data, categorical = categorical)
      wrong(quiet_fit(bandit, method = method_once(), k = k, budget = share * n * d)$groups)
    }
    frame <- as.data.frame(table$data)
    formula <- stats::as.formula(sprintf("cbind(%s) ~ 1", toString(names(frame))))
    rival <- poLCA::poLCA(formula, frame, k, nrep = 10, verbose = FALSE, calc.se = FALSE)
    c(
      options = ours(TRUE),
      numbers = ours(NULL),
      poLCA = wrong(rival$predclass),
      half = ours(TRUE, 0.5)
    )
  })
  data.frame(
    size = paste(n, "x", d),
    k = k,
    options = options,
    categorical = with_error(runs$options),
    `as numbers` = with_error(runs$numbers),
    poLCA = with_error(runs$poLCA),
    `half the cells` = with_error(runs$half),
    check.names = FALSE
  )
}
section(
  "Categories",
  rbind(categories(300, 20, 3, 4), categories(100, 20, 2, 5), categories(600, 30, 5, 3))
)
