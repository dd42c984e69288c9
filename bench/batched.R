# The batched method: its claim, its reach within a budget, the cost of few rounds, and its speed.
#   Rscript bench/batched.R [seeds = 200] [part of a title] [the folder of the CRUXEval counts]
source("bench/common.R")
source("bench/jobs.R")
source("bench/batched-jobs.R")
seeds <- setting(1, 200)
folder <- commandArgs(trailingOnly = TRUE)[3]

titles <- c(
  exact = "exact (%)",
  certified = "certified (%)",
  any = "any label (%)",
  wrong = "a wrong label (%)",
  in_core = "in a core (%)",
  false = "false claim (%)",
  failed = "a failed check (%)"
)
judge_jobs <- function(jobs, measures) {
  rows <- lapply(names(jobs), function(name) {
    job <- jobs[[name]]
    runs <- over_seeds(seeds, function() judge_run(job))
    shares <- stats::setNames(lapply(runs[measures], percent), titles[measures])
    spent <- round(mean(runs$queries))
    data.frame(job = name, budget = job$budget, spent = spent, shares, check.names = FALSE)
  })
  rows <- do.call(rbind, rows)
  cat("\nMeans:", round(colMeans(rows[-(1:3)]), 1), "\n")
  rows
}

# On one task, half of the experts are at 0 and half at 1, but for those who lie at `others`.
line_job <- function(others, k = 2, n = 200, gap = 2, budget = 4e4) {
  world <- function() {
    places <- c(others(), rep_len(0:1, n))[seq_len(n)]
    means <- cbind(outer(places, rep(gap, 5)), matrix(0, n, 15))
    new_job(means, match(places, unique(places)), bandit_gaussian(means))
  }
  batched_job(world, k, budget, 8, 0.5)
}
section("The claim at delta = 0.5", {
  at_half <- function(job) replace(job, "delta", 0.5)
  jobs <- list(
    `a continuum` = line_job(function() runif(200, -0.5, 1.5)),
    `a fifth just outside the faces` = line_job(function() rep(c(0.26, 0.74), 20)),
    `a fifth just inside the faces` = line_job(function() rep(c(0.24, 0.76), 20)),
    `one group` = line_job(function() numeric(200)),
    `two groups, k = 3` = line_job(function() NULL, 3),
    `three groups, k = 2` = at_half(batched_job(function() varied_job(200, 50, 3, 10, 0), 2, 4e4)),
    `five groups, k = 3` = at_half(batched_job(function() varied_job(200, 80, 5, 10, 0.1), 3, 8e4)),
    workers = at_half(varying_jobs(NA)$workers)
  )
  judge_jobs(jobs, c("any", "certified", "false"))
})

section(
  "Equal experts, instances used in tuning",
  judge_jobs(tuning_jobs(), c("exact", "false", "failed"))
)
sequential_queries <- function(job, haste = 0, runs = 40) {
  over_seeds(runs, function() {
    fit <- quiet_fit(job$world()$bandit, job$delta, method_sequential(haste), job$k, 1e9)
    c(queries = fit$queries, rounds = fit$rounds)
  })
}
section("Equal experts, other instances", {
  today <- function(id, job) {
    if (id %in% names(released_queries)) NA else mean(sequential_queries(job)$queries)
  }
  files <- c("instances.csv", "held-out.csv", "instances-groups.csv", "held-out-groups.csv")
  jobs <- unlist(lapply(files, equal_jobs, today), FALSE)
  judge_jobs(stats::setNames(jobs, make.unique(names(jobs), " ")), c("exact", "false"))
})

varying <- c("certified", "wrong", "in_core", "false", "failed")
section("Experts who vary, jobs used in tuning", judge_jobs(varying_jobs(folder), varying))
section("Experts who vary, other jobs", {
  models <- c("gpt-4-0613+cot", "deepseek-base-33b", "phi-2")
  jobs <- list(
    `500 experts, 15 of 100 tasks` = batched_job(
      function() varied_job(500, 100, 2, 15, 0.3),
      2,
      8e4
    ),
    `three groups, k = 2:6` = batched_job(function() varied_job(150, 60, 3, 12, 0.25), 2:6, 5e4),
    `60 workers, 8 tasks` = batched_job(function() workers_job(40, 20, 8), 2, 2e4),
    `prompts, three models` = batched_job(function() prompts_job(3), 3, 4e4),
    `endpoints of other models` = batched_job(function() endpoints_job(folder, models, 90), 3, 2e4)
  )
  judge_jobs(if (is.na(folder)) jobs[-5] else jobs, varying)
})

# The least budget, in steps of a quarter, at which nine runs in ten are exact. It is a multiple of
# the sequential method's mean queries.
least_multiple <- function(job, is_exact) {
  for (step in 0:22) {
    budget <- round(job$sequential * 0.8 * 1.25^step)
    run <- function() c(exact = is_exact(budget))
    passes <- function(runs, share) mean(over_seeds(runs, run)$exact) >= share
    if (passes(6, 0.6) && passes(seeds / 5, 0.9)) {
      return(round(budget / job$sequential, 1))
    }
  }
  Inf
}
section("The cost of few rounds", {
  jobs <- tuning_jobs()[c("sparse", "binary", "strict", "balanced", "trio", "grades")]
  do.call(
    rbind,
    lapply(names(jobs), function(name) {
      job <- jobs[[name]]
      batched <- lapply(c(`4` = 4, `6` = 6, `8` = 8, `12` = 12), function(rounds) {
        least_multiple(job, function(budget) judge_run(job, rounds, budget)[["exact"]])
      })
      hasty <- colMeans(sequential_queries(job, 1))
      mixture <- least_multiple(job, function(budget) {
        world <- job$world()
        fit <- quiet_fit(
          world$bandit,
          method = method_mixture(rounds = 8),
          k = job$k,
          budget = budget
        )
        same_partition(fit$groups, world$truth)
      })
      forecast <- budget_forecast(
        job$world()$inst,
        job$delta,
        if (name == "binary") 0.5 else 1,
        method_batched()
      )
      data.frame(
        instance = name,
        batched,
        `forecast for 8` = round(forecast / job$sequential, 1),
        `haste = 1 (rounds)` = sprintf("%.1f (%.0f)", hasty[[1]] / job$sequential, hasty[[2]]),
        `mixture in 8` = mixture,
        check.names = FALSE
      )
    })
  )
})

section("Time", {
  do.call(
    rbind,
    lapply(c(1e4, 1e5), function(n) {
      bandit <- bandit_gaussian(sparse_instance(n, 1000, 100, 1.5, 0.25))
      seconds <- system.time(fit <- quiet_fit(bandit, 0.05, method_batched(), 2, 80 * n))[[
        "elapsed"
      ]]
      peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
      megabytes <- round(as.numeric(gsub("[^0-9]", "", peak)) / 1024)
      data.frame(
        experts = n,
        status = fit$status,
        seconds = seconds,
        `peak MB` = megabytes,
        check.names = FALSE
      )
    })
  )
})

# A tenth of the calls fail at random, and the budget is then 15% larger.
section("Failed calls", {
  jobs <- varying_jobs(folder)
  by_row(data.frame(job = names(jobs)), function(row) {
    job <- jobs[[row$job]]
    found <- over_seeds(seeds, function() {
      bandit <- job$world()$bandit
      run <- function(share) {
        f <- function(i, t) replace(query_bandit(bandit, i, t), runif(length(i)) < share, NA)
        source <- c(list(f), bandit[c("experts", "tasks", "sigma")], list(bounds = bandit$bounds))
        method <- method_batched(job$rounds)
        budget <- round(job$budget * if (share > 0) 1.15 else 1)
        fit <- quiet_fit(do.call(bandit_function, source), job$delta, method, job$k, budget)
        c(queries = fit$queries, certified = mean(!is.na(fit$groups)))
      }
      c(sound = run(0), failing = run(0.1))
    })
    cbind(row, failure_columns(found))
  })
})
