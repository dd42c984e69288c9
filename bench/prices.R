# What prices, known experts and a tolerated share of mistakes save.
#   Rscript bench/prices.R [seeds = 300] [part of a title] [the folder of the CRUXEval counts]
source("bench/common.R")
source("bench/jobs.R")
source("bench/batched-jobs.R")
seeds <- setting(1, 300)
folder <- commandArgs(trailingOnly = TRUE)[3]

some_prices <- function(d) exp(runif(d, 0, log(50)))
bill <- function(fit, prices) sum(fit$queries_by_task * prices)
jobs_of <- function(files) unlist(lapply(files, equal_jobs, function(id, job) 1), FALSE)
tuned <- jobs_of(c("instances.csv", "instances-groups.csv"))
others <- jobs_of(c("held-out.csv", "held-out-groups.csv"))
sequential <- function(job, bandit, ..., delta = job$delta, budget = 1e12) {
  quiet_fit(bandit, delta, k = job$k, budget = budget, ...)
}
by_job <- function(jobs, measure) {
  data.frame(job = names(jobs), do.call(rbind, lapply(jobs, measure)), check.names = FALSE)
}

priced_runs <- function(job, prices_of = function(world) some_prices(ncol(world$means))) {
  over_seeds(seeds, function() {
    world <- job$world()
    prices <- prices_of(world)
    fit <- sequential(job, world$bandit, prices = prices)
    c(
      cost = fit$cost,
      ignoring = bill(sequential(job, world$bandit), prices),
      wrong = !same_partition(fit, world$truth),
      rounds = fit$rounds
    )
  })
}
price_columns <- function(runs) {
  means <- round(colMeans(runs))
  data.frame(
    cost = means[["cost"]],
    `ignoring prices` = means[["ignoring"]],
    rounds = means[["rounds"]],
    `errors (%)` = percent(runs$wrong),
    check.names = FALSE
  )
}
section("Prices, instances used in tuning", {
  ids <- c("sparse", "dense", "wide", "binary", "strict", "decay", "balanced", "trio", "grades")
  by_job(tuned[c(ids, "cloud")], function(job) price_columns(priced_runs(job)))
})
section("Prices, other instances", {
  jobs <- others[c("small", "throng", "coin", "peak", "dim", "seven", "steps", "fog")]
  by_job(jobs, function(job) price_columns(priced_runs(job)))
})

dearest_if_useful <- function(world) {
  useful <- apply(centres_of(world$inst), 2, function(means) diff(range(means)) > 0)
  sort(some_prices(length(useful)))[rank(useful, ties.method = "random")]
}
centres_of <- banditclust:::centres_of
section("The useful tasks are the dearest", {
  ids <- c("needle", "sparse", "wide", "binary", "strict", "balanced", "faint", "trio", "grades")
  by_job(c(tuned[ids], others[c("coin", "peak", "steps")]), function(job) {
    runs <- colMeans(priced_runs(job, dearest_if_useful))
    data.frame(
      cost = round(runs[["cost"]]),
      `times ignoring` = round(runs[["cost"]] / runs[["ignoring"]], 2),
      check.names = FALSE
    )
  })
})

# The run that ignores prices gets the queries that the bill buys at the mean price.
at_equal_bill <- function(title, world, method, k, queries, measure) {
  runs <- over_seeds(seeds, function() {
    made <- world()
    prices <- some_prices(ncol(made$means))
    blind <- quiet_fit(made$bandit, method = method, k = k, budget = queries)
    budget <- queries * mean(prices)
    fit <- quiet_fit(made$bandit, method = method, k = k, budget = budget, prices = prices)
    c(
      heeding = measure(fit, made),
      ignoring = measure(blind, made),
      cost = fit$cost,
      bill = bill(blind, prices)
    )
  })
  data.frame(
    job = title,
    heeding = with_error(runs$heeding),
    `its cost` = round(mean(runs$cost)),
    ignoring = with_error(runs$ignoring),
    `its bill` = round(mean(runs$bill)),
    check.names = FALSE
  )
}
certified <- function(fit, made) 100 * mean(!is.na(fit$groups))
misplaced <- function(fit, made) with(scores(fit$groups, made$truth), misplaced + undecided)
endpoints <- varying_jobs(folder)$endpoints$world
varied <- function() varied_job(200, 50, 2, 10, 0.2)
section("Equal bills, certified (%) by the batched method", {
  rbind(
    if (!is.na(folder)) {
      at_equal_bill("endpoints", endpoints, method_batched(10), 4, 5000, certified)
    },
    if (!is.na(folder)) {
      at_equal_bill("endpoints", endpoints, method_batched(10), 4, 10000, certified)
    },
    at_equal_bill("deviations of 0.2", varied, method_batched(10), 2, 10000, certified),
    at_equal_bill("workers", workers_job, method_batched(10), 2, 20000, certified)
  )
})
section("Equal bills, misplaced by the mixture", {
  rbind(
    if (!is.na(folder)) {
      at_equal_bill("endpoints", endpoints, method_mixture(rounds = 8), 4, 1500, misplaced)
    },
    at_equal_bill("crowd", crowd_job, method_mixture(rounds = 5), 3, 4000, misplaced),
    at_equal_bill("crowd", crowd_job, method_mixture(rounds = 5), 3, 12000, misplaced),
    at_equal_bill(
      "crowd, at most 40 each",
      crowd_job,
      method_mixture(rounds = 5, per_expert = 40),
      3,
      6000,
      misplaced
    ),
    at_equal_bill("deviations of 0.2", varied, method_mixture(rounds = 5), 2, 3000, misplaced)
  )
})

examples <- function(truth, groups = unique(truth)) {
  experts <- vapply(
    groups,
    function(group) which(truth == group)[sample.int(sum(truth == group), 1)],
    0L
  )
  stats::setNames(letters[seq_along(groups)], experts)
}
# Two experts of the largest group.
false_names <- function(truth) {
  stats::setNames(c("a", "b"), sample(which(truth == which.max(tabulate(truth))), 2))
}
section("Known experts", {
  jobs <- c(
    tuned[c("loner", "rare", "strict", "sparse", "hidden", "five")],
    others[c("few", "scarce")]
  )
  by_job(jobs, function(job) {
    runs <- over_seeds(seeds, function() {
      world <- job$world()
      run <- function(known, ...) sequential(job, world$bandit, known = known, ...)
      fits <- list(
        none = run(NULL),
        true = run(examples(world$truth)),
        false = run(false_names(world$truth))
      )
      loose <- list(
        run(examples(world$truth), delta = 0.5),
        run(false_names(world$truth), delta = 0.5)
      )
      wrong <- function(fits) mean(!vapply(fits, same_partition, NA, world$truth))
      c(vapply(fits, `[[`, 0, "queries"), wrong = wrong(fits[-1]), loose = wrong(loose))
    })
    data.frame(
      `none known` = round(mean(runs$none)),
      `one of each group` = round(mean(runs$true)),
      `two names for one` = round(mean(runs$false)),
      `errors (%)` = percent(runs$wrong),
      `at delta = 0.5` = percent(runs$loose),
      check.names = FALSE
    )
  })
})
section("Known experts, few rounds", {
  rare <- function() {
    inst <- draw_instance("gaussian", 300, 60, 6, "flat", 15, 1.5)
    list(bandit = bandit_gaussian(inst), truth = inst$groups)
  }
  cases <- list(
    `batched, 6 of 300` = list(rare, method_batched(10), 2, 4e4, certified),
    `mixture, 6 of 300` = list(rare, method_mixture(rounds = 5), 2, 4000, misplaced),
    `mixture, crowd` = list(crowd_job, method_mixture(rounds = 5), 3, 6000, misplaced)
  )
  by_job(cases, function(case) {
    runs <- over_seeds(seeds / 3, function() {
      made <- case[[1]]()
      run <- function(known) {
        case[[5]](
          quiet_fit(made$bandit, 0.05, case[[2]], case[[3]], case[[4]], known = known),
          made
        )
      }
      c(
        `none known` = run(NULL),
        `one of each group` = run(examples(made$truth)),
        `two names for one` = run(false_names(made$truth))
      )
    })
    data.frame(lapply(runs, with_error), check.names = FALSE)
  })
})

tolerant <- function(
  job,
  mistakes = 0.02,
  delta = job$delta,
  method = method_sequential(),
  budget = 1e12,
  runs = seeds
) {
  runs <- over_seeds(runs, function() {
    world <- job$world()
    run <- function(share) quiet_fit(world$bandit, delta, method, job$k, budget, mistakes = share)
    fit <- run(mistakes)
    share <- misplaced(fit, world) / length(world$truth)
    c(exact = run(0)$queries, tolerant = fit$queries, share = share)
  })
  data.frame(
    delta = delta,
    mistakes = mistakes,
    queries = round(mean(runs$tolerant)),
    `times without` = round(mean(runs$tolerant) / mean(runs$exact), 2),
    `wrong (%)` = round(100 * mean(runs$share), 2),
    `runs with more (%)` = percent(runs$share > mistakes),
    check.names = FALSE
  )
}
resized <- function(n) {
  world <- function() {
    inst <- draw_instance("gaussian", n, 1000, 0.256 * n, "flat", 100, 1.5)
    list(bandit = bandit_gaussian(inst), truth = inst$groups)
  }
  batched_job(world, 2, NA)
}
section("Tolerated mistakes", {
  cases <- list(
    balanced = list(tuned$balanced),
    `likewise, 100,000 experts` = list(resized(1e5)),
    `balanced ` = list(tuned$balanced, delta = 0.5),
    `balanced  ` = list(tuned$balanced, 0.1, 0.5),
    family = list(tuned$family),
    `family ` = list(tuned$family, delta = 0.5),
    grades = list(tuned$grades, 0.05, 0.5),
    throng = list(others$throng),
    tall = list(others$tall),
    `balanced, batched` = list(tuned$balanced, method = method_batched(), budget = 4e4),
    `family, batched` = list(tuned$family, 0.05, 0.5, method_batched(10), 1e5),
    `balanced, mixture` = list(
      tuned$balanced,
      method = method_mixture(),
      budget = 2e4,
      runs = seeds / 10
    )
  )
  by_job(cases, function(case) do.call(tolerant, case))
})
