# Runs that stop short, and are resumed with their own forecast. docs/benchmarks.md has the table.

# Each job has a `bandit`, and perhaps its own `k` and `known`.
listed <- function(name) {
  function() c(draw_world(instances[[name]]), k = groups_of(instances[[name]]))
}
varied <- function(...) {
  function() {
    job <- varied_job(...)
    c(job, k = max(job$truth))
  }
}
workers <- function() workers_job(120, 30)
senate <- function() list(bandit = bandit_replay(senate109$votes))
votes <- function(n, d, k) {
  function() {
    chances <- matrix(stats::rbeta(k * d, 0.5, 0.5), k)[even_groups(n, k), ]
    list(bandit = bandit_replay(matrix(stats::rbinom(n * d, 1, chances), n)), k = k)
  }
}
gateway <- function() {
  job <- replies_job()
  list(bandit = job$bandit, known = job$references)
}
sure <- method_mixture(confidence = 0.99)

# The second argument is about what a whole run costs.
jobs <- c(
  tuned(list(
    `sequential, balanced` = case(listed("balanced"), 13000, method_sequential()),
    `sequential, dense` = case(listed("dense"), 4000, method_sequential()),
    `sequential, four groups` = case(varied(200, 60, 4, 8, 0), 13000, method_sequential()),
    `three-step, binary` = case(listed("binary"), 5e5, method_three_step()),
    `three-step, sparse` = case(listed("sparse"), 9e4, method_three_step()),
    `batched, workers` = case(workers, 25000, method_batched()),
    `batched, three groups` = case(varied(90, 40, 3, 8, 0.15), 20000, method_batched()),
    `nearest, senate109` = case(senate, 9500, method_nearest()),
    `nearest, a gateway` = case(
      gateway,
      1400,
      method_nearest(tolerance = 0.1),
      needs = "data/mmlupro"
    ),
    `mixture, three groups` = case(varied(90, 40, 3, 8, 0.15), 5000, sure),
    `mixture, workers` = case(workers, 3200, sure)
  )),
  list(
    `sequential, throng` = case(listed("throng"), 33000, method_sequential()),
    `sequential, coin` = case(listed("coin"), 9000, method_sequential()),
    `three-step, 60 experts` = case(varied(60, 30, 2, 6, 0, 1.5), 5e5, method_three_step()),
    `batched, 300 experts` = case(varied(300, 30, 2, 8, 0.1, 1.2), 20000, method_batched()),
    `nearest, four groups` = case(votes(80, 2000, 4), 12000, method_nearest()),
    `mixture, 300 experts` = case(varied(300, 30, 2, 8, 0.1, 1.2), 6000, sure)
  )
)

list(
  `forecast-rest` = benchmark(
    "method and job",
    jobs,
    function(job, whole, method) {
      job <- job()
      budget <- ceiling(whole * stats::runif(1, 0.2, 0.8))
      k <- if (is.null(job[["k"]])) 2 else job[["k"]]
      pilot <- quiet_fit(job$bandit, 0.05, method, k, budget, known = job$known)
      forecast <- budget_forecast(pilot)
      if (forecast > 0) {
        fit <- suppressWarnings(suppressMessages(resume_clustering(pilot, job$bandit, forecast)))
        c(
          finished = fit$status %in% c("complete", "data_exhausted"),
          spent = min(1, (fit$cost - pilot$cost) / forecast)
        )
      }
    },
    runs = 40,
    list(`finished (%)` = higher(~finished), `of the forecast spent (%)` = higher(~spent))
  )
)
