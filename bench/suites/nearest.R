# The nearest method. docs/nearest.md has the tables.
source("tests/testthat/helper-nearest.R", local = TRUE)

# A job has the complete `table`, the `truth`, a `bandit`, and perhaps `known` experts.
table_job <- function(table, truth = NA, known = NULL) {
  bandit <- bandit_replay(table, categorical = is.character(table))
  truth <- match(truth, unique(truth), incomparables = NA)
  list(table = table, truth = truth, bandit = bandit, known = known)
}
# The rest of these give functions that draw a job.
recorded <- function(table) {
  job <- table_job(table()$data, table()$truth)
  function() job
}
# The largest so many `families`, each with its first members as references.
with_references <- function(table, families, each) {
  table <- table()
  is_kept <- table$truth %in% head(names(sort(-table(table$truth))), families)
  truth <- table$truth[is_kept]
  first <- which(ave(seq_along(truth), truth, FUN = seq_along) <= each)
  job <- table_job(table$data[is_kept, ], truth, setNames(truth[first], first))
  function() job
}
first_answers <- function(draw, ...) {
  function() {
    job <- draw(...)
    table <- matrix(stats::rbinom(length(job$means), 1, job$means), nrow(job$means))
    f <- function(expert, task) table[cbind(expert, task)]
    bandit <- bandit_function(f, nrow(table), ncol(table), bounds = 0:1)
    c(list(table = table, bandit = bandit), job[c("truth", "known")])
  }
}

fit_job <- function(job, method, budget, delta = 0.05) {
  quiet_fit(job$bandit, delta, method, max(2, job$truth, na.rm = TRUE), budget, known = job$known)
}
differing <- function(fit, truth) {
  both <- !is.na(fit$groups) & !is.na(truth)
  if (any(both)) scores(fit$groups[both], truth[both])$misplaced / length(truth) else 0
}
# With a tolerance, an expert of no group should get no label.
is_honest <- function(job, method) !is.na(job$truth) | is.null(method$tolerance)

cost <- function(job, budget = 1e6, method = method_nearest()) {
  job <- job()
  fit <- fit_job(job, method, budget)
  honest <- is_honest(job, method)
  c(
    budget = budget,
    queries = fit$queries,
    cells = sum(!is.na(job$table)),
    exemplars = sum(fit$queries_by_expert[fit$exemplars$expert]),
    certified = mean(!is.na(fit$groups[honest])),
    differing = differing(fit, job$truth),
    odd = if (all(honest)) NA else all(which(!honest) %in% fit$checks$misfits)
  )
}
cost_figures <- list(
  queries = lower(~queries, TRUE),
  `of the table (%)` = shown(~ queries / cells),
  `exemplars (%)` = shown(~ exemplars / queries),
  `certified (%)` = higher(~certified),
  `differ (%)` = lower(~differing)
)

gateway_case <- function(fixed, budget, tolerance = NULL) {
  job <- first_answers(gateway_job, fixed, odd = !is.null(tolerance))
  case(job, budget, method_nearest(tolerance = tolerance), needs = "data/cruxeval")
}
jobs <- tuned(list(
  senate109 = case(recorded(senate_table()), 7500),
  hapmap = case(recorded(wide_table("hapmap")), 40000, needs = "data/hapmap"),
  `gateway, all fixed` = gateway_case(1, 3000),
  `gateway, half fixed` = gateway_case(0.5, 7000),
  labelling = case(first_answers(labelling_job), 25000, method_nearest(10, 150, 0.25)),
  `tolerance, all fixed` = gateway_case(1, 11000, 0.1),
  `tolerance, none fixed` = gateway_case(0, 18000, 0.1)
))
recorded_case <- function(name, ...) {
  case(recorded(folder_table(name)), ..., needs = paste0("data/", name))
}
families_case <- function(name, ...) {
  case(with_references(wide_table(name), ...), needs = paste0("data/", name))
}

# The first two rows are all 0 and all 1. The others have ones on these `shares` of `d` tasks.
line <- function(shares, d) {
  1 * t(vapply(c(0, 1, shares), function(share) sample(seq_len(d) <= share * d), logical(d)))
}
references <- c(`1` = "a", `2` = "b")
one_task <- function() {
  table <- matrix(rbinom(200, 1, 0.5), 40, 200, byrow = TRUE)
  replace(table, col(table) == 1, 0:1)
}
awkward <- list(
  `20 experts at 47% and 53% of the way, and 20 plain ones` = function() {
    table_job(line(rep(c(0.47, 0.53, 0.1, 0.9), 10), 1000), NA, references)
  },
  `30 experts at 49.9% and 50.1%` = function() {
    table_job(line(rep(c(0.499, 0.501), 15), 1000), NA, references)
  },
  `one informative task of 200` = function() table_job(one_task()),
  `likewise, with references and 5% of slips` = function() {
    table_job(abs(one_task() - (runif(8000) < 0.05)), NA, references)
  },
  `half of the 1s are missing` = function() {
    table <- line(runif(38), 500)
    table_job(replace(table, table == 1 & runif(length(table)) < 0.5, NA), NA, references)
  },
  `one group` = function() table_job(noisy_copies(coin_rows(1, 300), rep(1, 40), 0.6))
)

list(
  `nearest-claim` = benchmark(
    "table",
    lapply(awkward, case),
    function(job) {
      job <- job()
      fits <- lapply(
        c(strict = 0.05, loose = 0.5),
        fit_job,
        job = job,
        method = method_nearest(),
        budget = 1e6
      )
      is_false <- function(fit) length(false_verdicts(fit, job$table)) > 0
      c(vapply(fits, is_false, NA), certified = certified(fits$strict))
    },
    runs = 100,
    list(
      `false at δ = 0.05 (%)` = lower(~strict),
      `false at δ = 0.5 (%)` = lower(~loose),
      `labelled at δ = 0.05 (%)` = shown(~certified)
    )
  ),
  `nearest-cost` = benchmark(
    "job",
    quick(jobs, c("senate109", "gateway, all fixed", "labelling", "tolerance, all fixed")),
    cost,
    runs = 100,
    c(list(budget = shown(~budget)), cost_figures, list(`both odd ones named (%)` = higher(~odd)))
  ),
  `nearest-short` = benchmark(
    "job",
    jobs,
    function(job, budget, method = method_nearest()) {
      with_share <- function(share) cost(job, share * budget, method)[["certified"]]
      drawn <- job()
      mixture <- differing(fit_job(drawn, method_once(), budget %/% 4), drawn$truth)
      c(most = with_share(0.75), half = with_share(0.5), mixture = mixture)
    },
    runs = 16,
    list(
      `certified on three quarters (%)` = higher(~most),
      `on half (%)` = higher(~half),
      `the mixture differs, on a quarter (%)` = lower(~mixture)
    )
  ),
  `nearest-tables` = benchmark(
    "table",
    list(
      cattle = recorded_case("cattle", tuned = TRUE),
      `cattle, with a margin of 0.25` = recorded_case(
        "cattle",
        1e6,
        method_nearest(margin = 0.25),
        tuned = TRUE
      ),
      bluebirds = recorded_case("bluebirds"),
      brca = recorded_case("brca"),
      mice = recorded_case("mice"),
      `arc_llms, three families` = families_case("arc_llms", 3, 3),
      `mmlupro, two families` = families_case("mmlupro", 2, 2)
    ),
    cost,
    runs = 20,
    cost_figures
  ),
  `nearest-failures` = benchmark(
    "job",
    quick(jobs[names(jobs) != "hapmap"], "gateway, all fixed"),
    function(job, budget, method = method_nearest()) {
      job <- job()
      # A function under "retry" cannot say that a cell is absent.
      table <- replace(job$table, is.na(job$table), 0)
      run <- function(failing) {
        f <- flaky(function(expert, task) table[cbind(expert, task)], failing)
        job$bandit <- bandit_function(f, nrow(table), ncol(table), bounds = 0:1)
        fit_job(job, method, 1e6)
      }
      with_and_without_failures(run, function(fit) mean(!is.na(fit$groups[is_honest(job, method)])))
    },
    runs = 60,
    failure_figures
  )
)
