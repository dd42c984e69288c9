# What prices, known experts and a tolerated share of mistakes save. docs/prices.md has the tables.

some_prices <- function(d) exp(runif(d, 0, log(50)))
bill <- function(fit, prices) sum(fit$queries_by_task * prices)

# The run that ignores prices gets the queries that the other's budget buys at the mean price.
at_equal_bill <- function(judge) {
  function(world, method, k, queries) {
    world <- world()
    prices <- some_prices(ncol(world$means))
    blind <- quiet_fit(world$bandit, 0.05, method, k, queries)
    fit <- quiet_fit(world$bandit, 0.05, method, k, queries * mean(prices), prices = prices)
    c(
      queries = queries,
      heeding = judge(fit, world$truth),
      cost = fit$cost,
      ignoring = judge(blind, world$truth),
      bill = bill(blind, prices)
    )
  }
}
deviations <- function() varied_job(200, 50, 2, 10, 0.2)

one_of_each <- function(truth) {
  members <- split(seq_along(truth), truth)
  experts <- vapply(members, function(group) group[sample.int(length(group), 1)], 0L)
  stats::setNames(letters[seq_along(experts)], experts)
}
two_of_the_largest <- function(truth) {
  stats::setNames(c("a", "b"), sample(which(truth == which.max(tabulate(truth))), 2))
}

list(
  `prices-sequential` = benchmark(
    "instance",
    quick(
      instance_cases(c(
        c("sparse", "wide", "binary", "strict", "decay", "balanced", "trio", "grades"),
        c("small", "throng", "coin", "peak", "steps", "fog")
      )),
      "balanced"
    ),
    function(row) {
      world <- draw_world(row)
      prices <- some_prices(row$d)
      is_useful <- apply(banditclust:::centres_of(world$inst), 2, stats::sd) > 0
      adverse <- sort(prices)[rank(is_useful, ties.method = "random")]
      fit <- fit_row(row, world$bandit, prices = prices)
      blind <- fit_row(row, world$bandit)
      c(
        cost = fit$cost,
        ignoring = bill(blind, prices),
        wrong = !same_partition(fit, world$inst),
        adverse = fit_row(row, world$bandit, prices = adverse)$cost,
        ignoring_adverse = bill(blind, adverse)
      )
    },
    runs = 150,
    list(
      cost = lower(~cost, TRUE),
      `times ignoring` = shown(~ cost / ignoring),
      `errors (%)` = lower(~wrong),
      `times ignoring, if the useful tasks are the dearest` = lower(~ adverse / ignoring_adverse)
    )
  ),
  `prices-batched` = benchmark(
    "job",
    tuned(list(
      endpoints = case(endpoints_job, method_batched(10), 4, 5000, needs = "data/cruxeval"),
      `deviations of 0.2` = case(deviations, method_batched(10), 2, 10000, quick = TRUE),
      workers = case(workers_job, method_batched(10), 2, 20000)
    )),
    at_equal_bill(function(fit, truth) certified(fit)),
    runs = 50,
    list(
      queries = shown(~queries),
      `certified (%)` = higher(~heeding),
      `its cost` = lower(~cost),
      `ignoring prices (%)` = shown(~ignoring),
      `its bill` = shown(~bill)
    )
  ),
  `prices-mixture` = benchmark(
    "job",
    tuned(list(
      endpoints = case(endpoints_job, method_mixture(rounds = 8), 4, 1500, needs = "data/cruxeval"),
      crowd = case(crowd_job, method_mixture(rounds = 5), 3, 4000),
      `deviations of 0.2` = case(deviations, method_mixture(rounds = 5), 2, 3000)
    )),
    at_equal_bill(misplaced),
    runs = 20,
    list(
      queries = shown(~queries),
      misplaced = lower(~heeding, TRUE),
      `its cost` = shown(~cost),
      `ignoring prices` = shown(~ignoring, TRUE),
      `its bill` = shown(~bill)
    )
  ),
  `known-experts` = benchmark(
    "instance",
    quick(
      instance_cases(c("loner", "rare", "strict", "sparse", "hidden", "few", "scarce")),
      "rare"
    ),
    function(row) {
      world <- draw_world(row)
      names <- list(
        none = NULL,
        true = one_of_each(world$truth),
        false = two_of_the_largest(world$truth)
      )
      fits <- lapply(names, function(known) fit_row(row, world$bandit, known = known))
      c(
        vapply(fits, `[[`, 0, "queries"),
        wrong = mean(!vapply(fits[-1], same_partition, NA, world$inst))
      )
    },
    runs = 150,
    list(
      `none known` = shown(~none),
      `one of each group` = lower(~true),
      `two names for one` = lower(~false),
      `errors (%)` = lower(~wrong)
    )
  ),
  `tolerated-mistakes` = benchmark(
    "instance and method",
    list(
      `balanced, sequential` = case(instances$balanced, tuned = TRUE, quick = TRUE),
      `likewise, with 100,000 experts` = case(transform(
        instances$balanced,
        n = 1e5,
        minority = 25600
      )),
      `family, sequential` = case(instances$family, tuned = TRUE),
      `throng, sequential` = case(instances$throng),
      `tall, sequential` = case(instances$tall),
      `balanced, batched` = case(instances$balanced, method_batched(), 4e4, tuned = TRUE)
    ),
    function(row, method = method_sequential(), budget = 1e12) {
      world <- draw_world(row)
      fit <- fit_row(row, world$bandit, method, budget = budget, mistakes = 0.02)
      share <- misplaced(fit, world$truth) / row$n
      exact <- fit_row(row, world$bandit, method, budget = budget)
      c(queries = fit$queries, exact = exact$queries, share = share, over = share > 0.02)
    },
    runs = 40,
    list(
      queries = lower(~queries),
      `times without` = shown(~ queries / exact),
      `wrong (%)` = shown(~share),
      `runs with more (%)` = lower(~over)
    )
  )
)
