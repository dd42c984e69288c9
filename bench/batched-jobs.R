# Jobs for the batched method. Each has a `world()`, with `k`, `delta`, `rounds` and a `budget`.
source("tests/testthat/helper-cores.R")

batched_job <- function(world, k, budget, rounds = 10, delta = 0.05) as.list(environment())

# The mean queries of release 632196a's sequential method.
released_queries <- c(
  needle = 3211,
  sparse = 406,
  dense = 3903,
  wide = 701,
  balanced = 13122,
  binary = 1069,
  decay = 31050,
  spike = 22654,
  faint = 201391,
  strict = 12652,
  trio = 4292,
  five = 17643,
  grades = 13040,
  family = 24462,
  cloud = 20807,
  narrow = 6266,
  careful = 20257
)

# A job for each row of a list of instances. `queries(job)` gives the sequential method's.
equal_jobs <- function(file, queries) {
  rows <- read.csv(file.path("bench", file))
  jobs <- lapply(split(rows, factor(rows$id, rows$id)), function(row) {
    world <- function() {
      draw <- if (is.null(row$groups)) draw_instance else draw_groups
      inst <- do.call(draw, row[names(formals(draw))])
      bandit <- if (identical(row$noise, "bernoulli")) bandit_bernoulli else bandit_gaussian
      list(inst = inst, means = as.matrix(inst), truth = inst$groups, bandit = bandit(inst))
    }
    k <- if (is.null(row$groups)) 2 else row$groups
    job <- batched_job(world, k, NA, if (k > 2) 10 else 8, row$delta)
    job$sequential <- unname(queries(row$id, job))
    job$budget <- round(job$sequential * if (row$id %in% c("needle", "wide")) 16 else 6)
    job
  })
  Filter(function(job) !is.na(job$budget), jobs)
}

tuning_jobs <- function() {
  released <- function(id, job) released_queries[id]
  c(equal_jobs("instances.csv", released), equal_jobs("instances-groups.csv", released))
}

# `folder` has the CRUXEval counts, or is NA.
varying_jobs <- function(folder) {
  models <- c("gpt-4-0613", "gpt-3.5-turbo-0613", "codellama-34b", "mistral-7b")
  jobs <- list(
    `10 of 50 tasks, deviations 0.2` = batched_job(
      function() varied_job(200, 50, 2, 10, 0.2),
      2,
      3e4
    ),
    `30 of 60 tasks, deviations 0.4` = batched_job(
      function() varied_job(200, 60, 2, 30, 0.4),
      2,
      3e4
    ),
    `four groups, deviations 0.2` = batched_job(function() varied_job(200, 80, 4, 10, 0.2), 4, 5e4),
    workers = batched_job(workers_job, 2, 6e4),
    endpoints = batched_job(function() endpoints_job(folder, models), 4, 15000)
  )
  if (is.na(folder)) jobs[-5] else jobs
}

judge_run <- function(job, rounds = job$rounds, budget = job$budget) {
  world <- job$world()
  fit <- quiet_fit(world$bandit, job$delta, method_batched(rounds), job$k, budget)
  inside <- in_cores(fit, world$means)
  labelled <- which(!is.na(fit$groups))
  astray <- rowSums(inside)[labelled] > inside[cbind(labelled, fit$groups[labelled])]
  wrong <- has_wrong_label(fit, world$truth)
  c(
    exact = !anyNA(fit$groups) && !wrong,
    certified = mean(!is.na(fit$groups)),
    any = length(labelled) > 0,
    wrong = wrong,
    in_core = mean(rowSums(inside)),
    false = length(labelled) > 0 &&
      (any(astray) || !all(inside[cbind(fit$representatives, seq_len(fit$k))])),
    failed = fit$checked == "failed",
    queries = fit$queries,
    rounds = fit$rounds,
    fit$queries_by_step
  )
}
