# The batched method. docs/batched.md has the tables.
source("tests/testthat/helper-cores.R", local = TRUE)

judge <- function(world, k, budget, rounds = 10, delta = 0.05) {
  world <- world()
  fit <- quiet_fit(world$bandit, delta, method_batched(rounds), k, budget)
  wrong <- has_wrong_label(fit, world$truth)
  c(
    budget = budget,
    queries = fit$queries,
    exact = !anyNA(fit$groups) && !wrong,
    certified = certified(fit),
    wrong = wrong,
    in_core = mean(rowSums(in_cores(fit, world$means))),
    false = !cores_claim_holds(fit, world$means),
    failed = fit$checked == "failed"
  )
}
budget_figures <- list(budget = shown(~budget), spent = lower(~queries))

varying_jobs <- tuned(list(
  `deviations of 0.2, on 10 of 50 tasks` = case(function() varied_job(200, 50, 2, 10, 0.2), 2, 3e4),
  `deviations of 0.4, on 30 of 60 tasks` = case(function() varied_job(200, 60, 2, 30, 0.4), 2, 3e4),
  `deviations of 0.2, four groups, 80 tasks` = case(
    function() varied_job(200, 80, 4, 10, 0.2),
    4,
    5e4
  ),
  workers = case(workers_job, 2, 6e4),
  endpoints = case(endpoints_job, 4, 15000, needs = "data/cruxeval")
))
other_varying_jobs <- list(
  `500 experts, deviations of 0.3, on 15 of 100 tasks` = case(
    function() varied_job(500, 100, 2, 15, 0.3),
    2,
    8e4
  ),
  `150 experts in three groups, with k = 2:6` = case(
    function() varied_job(150, 60, 3, 12, 0.25),
    2:6,
    5e4
  ),
  `60 workers, 8 tasks` = case(function() workers_job(40, 20, 8), 2, 2e4),
  `prompts, three models` = case(function() prompts_job(3), 3, 4e4),
  `90 endpoints of three other models` = case(
    function() endpoints_job(c("gpt-4-0613+cot", "deepseek-base-33b", "phi-2"), 90),
    3,
    2e4,
    needs = "data/cruxeval"
  )
)

listed_world <- function(id) {
  function() {
    world <- draw_world(instances[[id]])
    c(world, list(means = as.matrix(world$inst)))
  }
}
# About six times the sequential method's mean queries, and more where the tasks or a group are hard
# to find.
equal_budgets <- c(
  needle = 51000,
  sparse = 2400,
  dense = 23000,
  wide = 11000,
  balanced = 79000,
  binary = 6400,
  decay = 186000,
  faint = 1200000,
  strict = 76000,
  trio = 26000,
  five = 106000,
  grades = 78000,
  family = 147000,
  narrow = 38000,
  rare = 166000,
  hidden = 148000,
  few = 191000,
  scarce = 75000
)
with_rare_group <- c("rare", "hidden", "few", "scarce")
equal_case <- function(id) {
  row <- instances[[id]]
  rounds <- if (id %in% with_rare_group) {
    12
  } else if (groups_of(row) > 2) {
    10
  } else {
    8
  }
  case(listed_world(id), groups_of(row), equal_budgets[[id]], rounds, row$delta, tuned = TRUE)
}
equal_jobs <- sapply(names(equal_budgets), equal_case, simplify = FALSE)

# On five tasks, half of the experts are at 0 and half at 2, but for those who lie at `others`, as
# shares of the way.
line_case <- function(others, k = 2) {
  world <- function() {
    places <- c(others(), rep_len(0:1, 200))[1:200]
    means <- cbind(outer(places, rep(2, 5)), matrix(0, 200, 15))
    new_job(means, match(places, unique(places)), bandit_gaussian(means))
  }
  case(world, k, 4e4, 8, 0.5)
}

coins <- function(chances, ask = function(cells) runif(nrow(cells)) < chances[cells]) {
  bandit_function(function(i, t) ask(cbind(i, t)), nrow(chances), ncol(chances), bounds = 0:1)
}
# The README's job.
two_models <- function(n = 40, served = rep_len(1:2, n), sd = 0.3) {
  plogis(normal_matrix(max(served), 50)[served, ] + normal_matrix(n, 50, sd))
}
batched <- function(bandit, budget, ...) quiet_fit(bandit, 0.05, method_batched(10), 2, budget, ...)
readme_fit <- function(chances) {
  known <- c(`1` = "large", `2` = "small")
  batched(coins(chances), 100, prices = runif(50, 0.001, 0.02), known = known)
}
is_named_odd <- function(row) tidy(readme_fit(rbind(two_models(), row)))$verdict[41] == "unlike all"
is_cache_noticed <- function(misses) {
  chances <- two_models()
  kept <- runif(length(chances)) < chances
  ask <- function(cells) {
    ifelse(runif(nrow(cells)) < misses, runif(nrow(cells)) < chances[cells], kept[cells])
  }
  !batched(coins(chances, ask), 1e4)$guaranteed
}
checks <- list(
  `The README's job passes its checks.` = function() readme_fit(two_models())$checked != "failed",
  `An endpoint that always fails is unlike all.` = function() is_named_odd(0),
  `An endpoint of a third model is unlike all.` = function() is_named_odd(plogis(rnorm(50))),
  `Three models with k = 2 show a further group.` = function() {
    !is.null(batched(coins(two_models(60, rep(1:3, 20))), 2e4)$checks$further_group)
  },
  `200 workers whose skills are N(0.7, 0.1) get no guarantee.` = function() {
    !batched(coins(matrix(pmin(rnorm(200, 0.7, 0.1), 0.99), 200, 20)), 1e5)$guaranteed
  },
  `Fixed answers with 5% of cache misses get no guarantee.` = function() is_cache_noticed(0.05),
  `Endpoints that are each arbitrary on 2 of 50 prompts get no wrong label.` = function() {
    chances <- two_models(100, sd = 0)
    chances[cbind(rep(1:100, each = 2), c(replicate(100, sample(50, 2))))] <- rbinom(200, 1, 0.5)
    !has_wrong_label(batched(coins(chances), 3e4), rep_len(1:2, 100))
  }
)

stranger_case <- function(...) case(c(...), needs = "data/cruxeval")
usual_models <- c("gpt-4-0613", "gpt-3.5-turbo-0613", "codellama-34b")

list(
  `batched-varying` = benchmark(
    "job",
    quick(c(varying_jobs, other_varying_jobs), c(names(varying_jobs)[1], "60 workers, 8 tasks")),
    judge,
    runs = 100,
    c(
      budget_figures,
      list(
        `certified (%)` = higher(~certified),
        `runs with a wrong label (%)` = lower(~wrong),
        `in a core (%)` = higher(~in_core),
        `false claim (%)` = lower(~false)
      )
    )
  ),
  `batched-failures` = benchmark(
    "job",
    varying_jobs,
    function(world, k, budget) {
      bandit <- world()$bandit
      with_and_without_failures(function(failing) {
        f <- flaky(function(expert, task) query_bandit(bandit, expert, task), failing)
        source <- bandit_function(f, bandit$experts, bandit$tasks, bandit$sigma, bandit$bounds)
        quiet_fit(source, 0.05, method_batched(10), k, round(budget * (1 + 0.15 * failing)))
      })
    },
    runs = 40,
    failure_figures
  ),
  `batched-equal` = benchmark(
    "instance",
    quick(equal_jobs, c("sparse", "wide", "binary", "trio")),
    judge,
    runs = 60,
    c(
      budget_figures,
      list(
        `exact (%)` = higher(~exact),
        `false claim (%)` = lower(~false),
        `a failed check (%)` = lower(~failed)
      )
    ),
    overall = overall_mean("exact (%)")
  ),
  `batched-rounds` = benchmark(
    "instance",
    equal_jobs[c("sparse", "binary", "strict", "trio", "grades")],
    function(world, k, budget, rounds, delta) {
      exact_in <- function(rounds) judge(world, k, budget, rounds, delta)[["exact"]]
      vapply(c(four = 4, six = 6, twelve = 12), exact_in, 0)
    },
    runs = 40,
    list(
      `4 rounds (%)` = higher(~four),
      `6 rounds (%)` = higher(~six),
      `12 rounds (%)` = higher(~twelve)
    )
  ),
  `batched-cap` = benchmark(
    "job",
    list(`285 careful workers and 15 guessers` = case(tuned = TRUE, quick = TRUE)),
    function() {
      bandit <- bandit_bernoulli(cbind(c(runif(285, 0.8, 0.95), rep(0.5, 15))))
      c(certified = certified(quiet_fit(bandit, 0.05, method_batched(per_expert = 100), 2, 3e4)))
    },
    runs = 100,
    list(`certified (%)` = higher(~certified, TRUE))
  ),
  `batched-claim` = benchmark(
    "world",
    list(
      `a continuum` = line_case(function() runif(200, -0.5, 1.5)),
      `a fifth just outside the faces` = line_case(function() rep(c(0.26, 0.74), 20)),
      `a fifth just inside the faces` = line_case(function() rep(c(0.24, 0.76), 20)),
      `one group` = line_case(function() numeric(200)),
      `two groups, with k = 3` = line_case(function() NULL, 3),
      `three groups, with k = 2` = case(function() varied_job(200, 50, 3, 10, 0), 2, 4e4, 10, 0.5)
    ),
    judge,
    runs = 100,
    list(`certified (%)` = shown(~certified), `false claim (%)` = lower(~false))
  ),
  `batched-checks` = benchmark(
    "what should happen",
    tuned(lapply(checks, case)),
    function(happens) c(happens = happens()),
    runs = 60,
    list(`runs (%)` = higher(~happens))
  ),
  strangers = benchmark(
    "fourth model",
    list(
      `phi-2` = stranger_case(usual_models, "phi-2"),
      `mistral-7b` = stranger_case(usual_models, "mistral-7b"),
      `starcoderbase-16b` = stranger_case(
        c("gpt-4-0613", "codellama-13b", "deepseek-instruct-33b"),
        "starcoderbase-16b"
      )
    ) |>
      tuned("phi-2") |>
      quick("phi-2"),
    function(models) {
      job <- gateway_job(models = models)
      unlike <- sapply(c("batched", "nearest", "mixture"), function(method) {
        tidy(fit_gateway(job, method, known = job$known))$verdict == "unlike all"
      })
      c(unlike[61, ], dead = mean(unlike[62, ]), honest = mean(unlike[1:60, ]))
    },
    runs = 40,
    list(
      `batched (%)` = higher(~batched),
      `nearest (%)` = higher(~nearest),
      `mixture (%)` = higher(~mixture),
      `the dead endpoint (%)` = higher(~dead),
      `honest ones (%)` = lower(~honest)
    )
  )
)
