# Whom audit_groups() names, and how often it flags a model. docs/tables.md has the results.
#   Rscript bench/audit.R [runs = 200] [part of a title] [the folder of the CRUXEval counts]
source("bench/common.R")
source("bench/jobs.R")
runs <- setting(1, 200)
folder <- commandArgs(trailingOnly = TRUE)[3]

methods <- list(
  sequential = method_sequential(),
  batched = method_batched(),
  nearest = method_nearest(),
  mixture = method_mixture()
)
budgets <- c(sequential = 30000, batched = 30000, nearest = 12000, mixture = 10000)

# The audit of a fit once a random expert has the means `change(means, truth, expert)`.
audit_after <- function(fit, job, change, budget) {
  expert <- sample(which(!is.na(fit$groups)), 1)
  means <- job$means
  means[expert, ] <- change(means, job$truth, expert)
  moved <- audit_groups(fit, bandit_bernoulli(means), budget)$moved
  to <- unname(fit$groups[-expert][colSums(t(job$means[-expert, ]) != means[expert, ]) == 0][1])
  c(
    named = expert %in% moved$expert,
    placed = identical(moved$to[moved$expert == expert], to),
    others = any(moved$expert != expert)
  )
}

if (!is.na(folder)) {
  fourth <- model_chances(folder)["phi-2", ]
  changes <- list(
    swapped = function(means, truth, expert) means[sample(which(truth != truth[expert]), 1), ],
    dead = function(means, truth, expert) 0,
    fourth = function(means, truth, expert) fourth
  )
  section("The gateway", {
    cases <- data.frame(method = c(names(methods), "nearest"), fixed = c(0, 0, 0, 0, 1))
    by_row(cases, function(row) {
      found <- over_seeds(runs, function() {
        job <- gateway_job(folder, row$fixed, odd = FALSE)
        fit <- quiet_fit(job$bandit, 0.05, methods[[row$method]], 3, budgets[[row$method]])
        if (sum(!is.na(fit$groups)) < 2) {
          return(NULL)
        }
        each <- sapply(changes, audit_after, fit = fit, job = job, budget = 1500)
        large <- audit_after(fit, job, changes$swapped, 1e5)
        c(
          each["named", ],
          placed = mean(each["placed", 1:2]),
          others = mean(each["others", ]),
          at_100000 = large[["others"]]
        )
      })
      data.frame(row, lapply(found, percent))
    })
  })
}

section("Experts who vary, and have not changed", {
  jobs <- list(
    workers = list(workers_job, 2, 6e4),
    prompts = list(function() prompts_job(3), 3, 4e4),
    deviations = list(function() varied_job(200, 60, 2, 30, 0.4), 2, 3e4),
    labelling = list(labelling_job, 2, 3e4)
  )
  cases <- data.frame(
    job = c("workers", "prompts", "deviations", "prompts", "labelling", "workers"),
    method = rep(c("batched", "nearest", "mixture"), c(3, 2, 1))
  )
  by_row(cases, function(row) {
    found <- over_seeds(runs, function() {
      job <- jobs[[row$job]]
      bandit <- job[[1]]()$bandit
      fit <- quiet_fit(bandit, 0.05, methods[[row$method]], job[[2]], job[[3]])
      if (sum(!is.na(fit$groups)) > 1) c(anyone = nrow(audit_groups(fit, bandit, 1e5)$moved) > 0)
    })
    data.frame(row, `runs that name anyone (%)` = percent(found$anyone), check.names = FALSE)
  })
})

# 60 experts on 40 tasks, with gaps of 1. The user states sigma = 1, or bounds for binary answers.
section("Faults of the model, on 5,000 queries", {
  flagged <- function(s = 40, noise = 1, third = 0, deviation = 0, binary = FALSE) {
    found <- over_seeds(runs, function() {
      means <- as.matrix(sparse_instance(60, 40, s, gap = 1)) + rnorm(2400, sd = deviation)
      members <- which(rowSums(means) == rowSums(means)[1])[seq_len(third)]
      means[members, 1:10] <- means[members, 1:10] + 1
      answer <- function(expert, task) rnorm(length(expert), means[cbind(expert, task)], noise)
      bandit <- bandit_function(answer, 60, 40, sigma = 1)
      if (binary) {
        bandit <- bandit_bernoulli(0.25 + means / 2)
      }
      fit <- quiet_fit(bandit, method = method_sequential(0.5, verify = 0), budget = 1e6)
      c(failed = !audit_groups(fit, bandit, 5000)$passed)
    })
    percent(found$failed)
  }
  cases <- c(
    `the model holds` = flagged(),
    `likewise, with a gap on 10 tasks only` = flagged(s = 10),
    `likewise, with binary answers` = flagged(binary = TRUE),
    `noise of twice sigma` = flagged(noise = 2),
    `a third group of ten differs by 1 on ten tasks` = flagged(third = 10),
    `each cell deviates with a standard deviation of 0.5` = flagged(deviation = 0.5)
  )
  data.frame(case = names(cases), `flagged (%)` = cases, check.names = FALSE)
})
