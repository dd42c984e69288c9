# The sequential method on two groups. docs/benchmarks.md has the tables.

with_forecast <- function(cases) {
  lapply(cases, function(one) {
    row <- one$arguments()[[1]]
    case(row, sizes_of(row), tuned = one$tuned)
  })
}
sizes_of <- function(row) {
  inst <- draw_world(row)$inst
  sigma <- if (row$noise == "bernoulli") 0.5 else 1
  c(
    yardstick = yardstick(inst, row$delta, sigma),
    forecast = budget_forecast(inst, row$delta, sigma)
  )
}

headline <- c(
  sparse = "20 × 1,000, by 2.06 on 53 tasks",
  binary = "30 × 32, by 0.5 on 16 tasks, in binary answers",
  balanced = "1,000 × 1,000, by 1.5 on 100 tasks",
  rare = "likewise",
  faint = "200 × 100, by 0.2 on 5 tasks"
)

list(
  `sequential-queries` = benchmark(
    "instance",
    quick(
      with_forecast(instance_cases(ids_in("instances", "held-out"))),
      c("sparse", "dense", "balanced", "binary", "strict", "throng", "one_task")
    ),
    function(row, sizes) {
      world <- draw_world(row)
      fit <- fit_row(row, world$bandit)
      wrong <- !same_partition(fit, world$inst)
      c(queries = fit$queries, fit$queries_by_step, rounds = fit$rounds, wrong = wrong, sizes)
    },
    runs = 1000,
    list(
      queries = lower(~queries, TRUE),
      `search (%)` = shown(~ search / queries),
      rounds = lower(~rounds),
      `errors (%)` = lower(~wrong),
      `times the yardstick` = shown(~ queries / yardstick),
      forecast = shown(~forecast)
    ),
    overall = overall_geometric_mean("times the yardstick")
  ),
  `sequential-rivals` = benchmark(
    "instance",
    quick(instance_cases(ids_in("instances")), c("binary", "strict")),
    function(row) {
      fit <- fit_row(row, draw_world(row)$bandit, method_sequential(haste = 1))
      c(queries = fit$queries, rounds = fit$rounds, unlist(row[c("authors", "authors_runs")]))
    },
    runs = 300,
    list(
      `haste = 1` = lower(~queries, TRUE),
      `its rounds` = lower(~rounds),
      authors = shown(~authors),
      `their runs` = shown(~authors_runs)
    )
  ),
  `uniform-budget` = benchmark(
    "instance",
    instance_cases(names(headline)),
    function(row) {
      found <- least_budget(function() draw_world(row)$bandit, row$delta, replicates = 60)
      c(budget = found$budget)
    },
    runs = 1,
    list(budget = shown(~budget))
  ),
  headline = digest(function(figure) {
    ids <- names(headline)
    list(
      `Experts × tasks, and how the groups differ` = headline,
      `Smaller group` = vapply(instances[ids], `[[`, 0, "minority"),
      banditclust = figure("sequential-queries", ids, "queries"),
      `Uniform sampling` = figure("uniform-budget", ids, "budget"),
      `Published procedure (runs)` = sprintf(
        "%s (%s)",
        figure("sequential-rivals", ids, "authors"),
        figure("sequential-rivals", ids, "their runs")
      )
    )
  })
)
