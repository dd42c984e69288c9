# The nearest method: its claim, its cost, and its scale. docs/nearest.md has the results.
#   Rscript bench/nearest.R [runs = 200] [part of a title] [a folder of real tables]
source("bench/common.R")
source("bench/jobs.R")
source("bench/table-sets.R")
source("tests/testthat/helper-nearest.R")
runs <- setting(1, 200)
folder <- commandArgs(trailingOnly = TRUE)[3]
cruxeval <- file.path(folder, "cruxeval")

# A job has the complete `table`, the `truth`, a `bandit`, and perhaps `known` experts.
table_job <- function(table, truth, known = NULL) {
  bandit <- bandit_replay(table, categorical = is.character(table))
  list(
    table = table,
    truth = match(truth, unique(truth), incomparables = NA),
    bandit = bandit,
    known = known
  )
}
first_answers <- function(job) {
  table <- matrix(stats::rbinom(length(job$means), 1, job$means), nrow(job$means))
  bandit <- bandit_function(
    function(i, t) table[cbind(i, t)],
    nrow(table),
    ncol(table),
    bounds = 0:1
  )
  c(list(table = table, bandit = bandit), job[c("truth", "known")])
}
long_job <- function(name) {
  table <- folder_table(file.path(folder, name), NA)()
  job <- table_job(table$data, table$truth)
  function() job
}
# With `families`, the largest so many, each with its first members as references.
wide_job <- function(name, families = 2, each = 0) {
  frame <- read.csv(file.path(folder, name, "wide.csv.gz"))
  frame <- frame[frame$group %in% head(names(sort(-table(frame$group))), families), ]
  first <- which(ave(seq_along(frame$group), frame$group, FUN = seq_along) <= each)
  job <- table_job(
    unname(as.matrix(frame[-(1:2)])),
    frame$group,
    setNames(frame$group[first], first)
  )
  function() job
}
run_job <- function(job, method, budget, delta = 0.05) {
  k <- max(2, job$truth, na.rm = TRUE)
  quiet_fit(job$bandit, delta, method, k, budget, known = job$known)
}
differing <- function(fit, truth) {
  both <- !is.na(fit$groups) & !is.na(truth)
  if (any(both)) scores(fit$groups[both], truth[both])$misplaced / length(truth) else 0
}
is_false <- function(fit, job) length(false_verdicts(fit, job$table, is.character(job$table))) > 0

section("The claim", {
  line <- function(shares, d) {
    t(vapply(c(0, 1, shares), function(share) sample(seq_len(d) <= share * d), logical(d))) + 0
  }
  references <- c(`1` = "a", `2` = "b")
  cases <- list(
    `20 experts at 47% and 53%, among 20 plain ones` = function() {
      table_job(line(rep(c(0.47, 0.53, 0.1, 0.9), 10), 1000), NA, references)
    },
    `30 at 49.9% and 50.1%` = function() {
      table_job(line(rep(c(0.499, 0.501), 15), 1000), NA, references)
    },
    `one informative task of 200` = function() {
      table <- matrix(rbinom(200, 1, 0.5), 40, 200, byrow = TRUE)
      table_job(replace(table, col(table) == 1, 0:1), NA)
    },
    `likewise, with references and 5% of slips` = function() {
      table <- matrix(rbinom(200, 1, 0.5), 40, 200, byrow = TRUE)
      table_job(abs(replace(table, col(table) == 1, 0:1) - (runif(8000) < 0.05)), NA, references)
    },
    `half of the 1s are missing` = function() {
      table <- line(runif(38), 500)
      table_job(replace(table, table == 1 & runif(length(table)) < 0.5, NA), NA, references)
    },
    `one group` = function() table_job(noisy_copies(coin_rows(1, 300), rep(1, 40), 0.6), NA)
  )
  by_row(expand.grid(delta = c(0.05, 0.5), table = names(cases)), function(row) {
    found <- over_seeds(runs, function() {
      job <- cases[[row$table]]()
      fit <- run_job(job, method_nearest(), 1e6, row$delta)
      c(false = is_false(fit, job), labelled = mean(!is.na(fit$groups)))
    })
    cbind(row[2:1], `false (%)` = percent(found$false), `labelled (%)` = percent(found$labelled))
  })
})

# The mixture gets a quarter of the queries, in about twenty of the runs.
cost_row <- function(name, job, budget, method = method_nearest()) {
  found <- over_seeds(runs, function() {
    beside_mixture <- runif(1) < 20 / runs
    job <- job()
    fit <- run_job(job, method, budget)
    mixture <- if (beside_mixture) run_job(job, method_once(), max(1, fit$queries %/% 4))
    honest <- !is.na(job$truth) | is.null(method$tolerance)
    c(
      cells = sum(!is.na(job$table)),
      queries = fit$queries,
      search = fit$queries_by_step[["search"]],
      exemplars = sum(fit$queries_by_expert[fit$exemplars$expert]),
      certified = mean(!is.na(fit$groups[honest])),
      differing = differing(fit, job$truth),
      odd = if (all(honest)) NA else all(which(!honest) %in% fit$checks$misfits),
      mixture = if (beside_mixture) differing(mixture, job$truth) else NA
    )
  })
  data.frame(
    job = name,
    budget = budget,
    queries = round(mean(found$queries)),
    `of the table (%)` = percent(found$queries / found$cells),
    `search (%)` = round(percent(found$search / found$queries)),
    `exemplars (%)` = round(percent(found$exemplars / found$queries)),
    `certified (%)` = percent(found$certified),
    `differ (%)` = percent(found$differing),
    `odd ones unlike all (%)` = percent(found$odd),
    `mixture differs (%)` = percent(stats::na.omit(found$mixture)),
    check.names = FALSE
  )
}

# A tenth of the calls fail at random, and the budget is ample. Holes are filled in, since a
# function under "retry" cannot say that a cell is absent.
failing_row <- function(name, job, method = method_nearest()) {
  found <- over_seeds(runs, function() {
    job <- job()
    table <- replace(job$table, is.na(job$table), 0)
    run <- function(share) {
      f <- function(i, t) replace(table[cbind(i, t)], runif(length(i)) < share, NA)
      job$bandit <- bandit_function(f, nrow(table), ncol(table), bounds = 0:1)
      fit <- run_job(job, method, 1e6)
      c(queries = fit$queries, certified = mean(!is.na(fit$groups[!is.na(job$truth)])))
    }
    c(sound = run(0), failing = run(0.1))
  })
  cbind(job = name, failure_columns(found))
}

if (!is.na(folder)) {
  invisible(model_chances(cruxeval))
  gateway <- function(...) function() first_answers(gateway_job(cruxeval, ...))
  labelling <- function() first_answers(labelling_job())
  tuned <- function(share) {
    rbind(
      cost_row("senate109", long_job("senate109"), 7500 * share),
      cost_row("hapmap", wide_job("hapmap"), 40000 * share),
      cost_row("gateway, all fixed", gateway(1, FALSE), 3000 * share),
      cost_row("gateway, half fixed", gateway(0.5, FALSE), 7000 * share),
      cost_row("labelling", labelling, 25000 * share, method_nearest(10, 150, 0.25)),
      cost_row("tolerance, all fixed", gateway(1), 11000 * share, method_nearest(tolerance = 0.1)),
      cost_row("tolerance, none fixed", gateway(0), 18000 * share, method_nearest(tolerance = 0.1))
    )
  }
  section("Jobs used in tuning", tuned(1))
  section("With less", rbind(tuned(0.75), tuned(0.5))[c(1:3, 7)])
  section("Failed calls", {
    rbind(
      failing_row("senate109", long_job("senate109")),
      failing_row("gateway, all fixed", gateway(1, FALSE)),
      failing_row("gateway, half fixed", gateway(0.5, FALSE)),
      failing_row("labelling", labelling, method_nearest(10, 150, 0.25)),
      failing_row("labelling, no cap", labelling, method_nearest(margin = 0.25)),
      failing_row("tolerance, all fixed", gateway(1), method_nearest(tolerance = 0.1)),
      failing_row("tolerance, none fixed", gateway(0), method_nearest(tolerance = 0.1))
    )
  })
  section("Other tables", {
    rbind(
      cost_row("cattle", long_job("cattle"), 1e6),
      cost_row("cattle, margin 0.25", long_job("cattle"), 1e6, method_nearest(margin = 0.25)),
      cost_row("bluebirds", long_job("bluebirds"), 1e6),
      cost_row("brca", long_job("brca"), 1e6),
      cost_row("mice", long_job("mice"), 1e6),
      cost_row("arc_llms, 3 families", wide_job("arc_llms", 3, 3), 1e6),
      cost_row("mmlupro, 2 families", wide_job("mmlupro", 2, 2), 1e6)
    )[-c(2, 9)]
  })
}

# Two groups that differ on 40% of the tasks, with 5% of slips. No table is held.
section("Scale", {
  scramble <- function(x) (sin(x) * 43758.5453) %% 1
  answer <- function(expert, task) {
    typical <- xor(scramble(task) < 0.5, expert %% 2 == 0 & scramble(task + 0.5) < 0.4)
    xor(typical, scramble(expert * 12.9898 + task * 78.233) < 0.05)
  }
  sizes <- data.frame(experts = c(100, 100, 1e4, 1e5), tasks = c(1e4, 1e6, 1e4, 1e4))
  by_row(sizes, function(size) {
    bandit <- bandit_function(answer, size$experts, size$tasks, bounds = 0:1)
    found <- over_seeds(if (size$experts > 100) 1 else runs, function() {
      seconds <- system.time(fit <- cluster_experts(bandit, 0.05, method_nearest(), 1e7))[[3]]
      c(queries = fit$queries, certified = mean(!is.na(fit$groups)), seconds = seconds)
    })
    cbind(
      size,
      queries = round(mean(found$queries)),
      `certified (%)` = percent(found$certified),
      seconds = round(mean(found$seconds), 2)
    )
  })
})
