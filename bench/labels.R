# Does a label mean what its reader takes it to mean? docs/batched.md has the results.
#   Rscript bench/labels.R [runs = 200] [part of a title] [the folder of the CRUXEval counts]
source("bench/common.R")
source("bench/jobs.R")
source("bench/batched-jobs.R")
runs <- setting(1, 200)
folder <- commandArgs(trailingOnly = TRUE)[3]

coins <- function(chances, ask = function(cells) runif(nrow(cells)) < chances[cells]) {
  bandit_function(function(i, t) ask(cbind(i, t)), nrow(chances), ncol(chances), bounds = 0:1)
}
# The README's job.
two_models <- function(n = 40, d = 50, served = rep_len(1:2, n), sd = 0.3) {
  plogis(normal_matrix(max(served), d)[served, ] + normal_matrix(n, d, sd))
}
batched <- function(bandit, budget, ..., rounds = 10) {
  quiet_fit(bandit, method = method_batched(rounds), budget = budget, ...)
}
share_table <- function(cases) {
  shares <- vapply(cases, function(case) percent(over_seeds(runs, function() c(x = case()))$x), 0)
  data.frame(case = names(cases), `runs (%)` = shares, check.names = FALSE)
}

if (!is.na(folder)) {
  invisible(model_chances(folder))
  section("Unlike all", {
    methods <- list(
      batched = method_batched(),
      nearest = method_nearest(),
      mixture = method_mixture()
    )
    budgets <- c(batched = 30000, nearest = 12000, mixture = 10000)
    usual <- c("gpt-4-0613", "gpt-3.5-turbo-0613", "codellama-34b")
    models <- list(
      c(usual, "phi-2"),
      c(usual, "mistral-7b"),
      c("gpt-4-0613+cot", "deepseek-base-33b", "mistral-7b", "gpt-3.5-turbo-0613"),
      c("gpt-4-0613", "codellama-13b", "deepseek-instruct-33b", "starcoderbase-16b")
    )
    by_row(expand.grid(method = names(methods), set = seq_along(models)), function(row) {
      found <- over_seeds(runs, function() {
        job <- gateway_job(folder, models = models[[row$set]])
        fit <- quiet_fit(
          job$bandit,
          0.05,
          methods[[row$method]],
          3,
          budgets[[row$method]],
          known = job$known
        )
        unlike <- tidy(fit)$verdict == "unlike all"
        c(
          dead = unlike[62],
          fourth = unlike[61],
          lost = mean(unlike[1:60]),
          open = mean(is.na(fit$groups[1:60]))
        )
      })
      data.frame(stranger = models[[row$set]][4], method = row$method, lapply(found, percent))
    })
  })
}

section("Labels that would say too much", {
  odd_one <- function(row) {
    function() {
      chances <- rbind(two_models(), row())
      known <- c(`1` = "large", `2` = "small")
      fit <- batched(coins(chances), 100, prices = runif(50, 0.001, 0.02), known = known)
      tidy(fit)$verdict[41] == "unlike all"
    }
  }
  cached <- function(served, misses) {
    function() {
      chances <- two_models(served = served)
      kept <- runif(length(chances)) < chances
      ask <- function(cells) {
        ifelse(runif(nrow(cells)) < misses, runif(nrow(cells)) < chances[cells], kept[cells])
      }
      fit <- batched(coins(chances, ask), 1e4)
      fit$checks$fixed && !fit$guaranteed
    }
  }
  share_table(list(
    `an endpoint that always fails is unlike all` = odd_one(function() 0),
    `one that always passes` = odd_one(function() 1),
    `one of a third model` = odd_one(function() plogis(rnorm(50))),
    `three groups with k = 2: a further group` = function() {
      !is.null(batched(varied_job(200, 50, 3, 10, 0)$bandit, 4e4)$checks$further_group)
    },
    `three models with k = 2: likewise` = function() {
      !is.null(batched(coins(two_models(60, served = rep(1:3, 20))), 2e4)$checks$further_group)
    },
    `skills of N(0.7, 0.1): no guarantee` = function() {
      !batched(coins(matrix(pmin(rnorm(200, 0.7, 0.1), 0.99), 200, 20)), 1e5)$guaranteed
    },
    `fixed answers are noticed` = cached(rep(1:2, 20), 0),
    `also with 5% of misses` = cached(rep(1:2, 20), 0.05),
    `also with no groups` = cached(rep(1, 40), 0.05),
    `arbitrary on 2 of 50 prompts: no wrong label` = function() {
      chances <- two_models(100, sd = 0)
      chances[cbind(rep(1:100, each = 2), c(replicate(100, sample(50, 2))))] <- rbinom(200, 1, 0.5)
      !has_wrong_label(batched(coins(chances), 3e4), rep_len(1:2, 100))
    },
    `the README's job passes its checks` = function() {
      fit <- batched(coins(two_models()), 100, prices = runif(50, 0.001, 0.02))
      fit$checked != "failed"
    }
  ))
})

section("Rare groups", {
  # The sequential method's mean queries, from docs/prices.md.
  queries <- c(rare = 20759, few = 23834, hidden = 18440, scarce = 9354)
  files <- c("instances.csv", "held-out.csv", "instances-groups.csv", "held-out-groups.csv")
  jobs <- unlist(lapply(files, equal_jobs, function(id, job) queries[id]), FALSE)[names(queries)]
  share_table(lapply(jobs, function(job) {
    function() judge_run(job, 12, 8 * job$sequential)[["exact"]]
  }))
})

section("A cap", {
  capped <- function() {
    bandit <- bandit_bernoulli(cbind(c(runif(285, 0.8, 0.95), rep(0.5, 15))))
    mean(!is.na(quiet_fit(bandit, 0.05, method_batched(per_expert = 100), 2, 3e4)$groups))
  }
  share_table(list(`experts certified` = capped))
})

# Each instance has one draw of prices, since a forecast takes seconds.
section("Priced forecasts", {
  jobs <- tuning_jobs()[c("sparse", "wide", "strict", "trio")]
  by_row(expand.grid(instance = names(jobs), dearest = c(FALSE, TRUE)), function(row) {
    job <- jobs[[as.character(row$instance)]]
    world <- job$world()
    prices <- exp(runif(ncol(world$means), 0, log(50)))
    if (row$dearest) {
      prices <- sort(prices)[rank(apply(world$means, 2, sd), ties.method = "random")]
    }
    budget <- budget_forecast(world$inst, job$delta, method = method_batched(), prices = prices)
    ends <- function(budget) {
      fit <- quiet_fit(world$bandit, job$delta, method_batched(), job$k, budget, prices = prices)
      fit$status == "complete"
    }
    found <- over_seeds(runs, function() c(whole = ends(budget), half = ends(budget / 2)))
    data.frame(row, lapply(found, percent))
  })
})
