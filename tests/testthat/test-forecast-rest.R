test_that("a run that is resumed with its forecast mostly finishes, and spends much of it", {
  withr::local_seed(1)
  truth <- rep(1:2, 30)
  simulated <- function() bandit_gaussian(1.2 * outer(truth, rep(1:0, c(8, 12))))
  table <- function() {
    bandit_replay(matrix(rbinom(60 * 600, 1, matrix(rbeta(1200, 0.5, 0.5), 2)[truth, ]), 60))
  }
  jobs <- list(
    list(method_sequential(), simulated, 800),
    list(method_three_step(), simulated, 3e5),
    list(method_batched(), simulated, 3000),
    list(method_nearest(), table, 2000),
    list(method_mixture(confidence = 0.99), simulated, 350)
  )
  for (job in jobs) {
    runs <- replicate(12, {
      bandit <- job[[2]]()
      pilot <- unwarned(cluster_experts(bandit, method = job[[1]], budget = job[[3]]))
      forecast <- budget_forecast(pilot)
      fit <- unwarned(resume_clustering(pilot, bandit, forecast))
      c(fit$status %in% stopped_short, (fit$cost - pilot$cost) / forecast)
    })
    expect_rate_at_most(sum(runs[1, ]), 12, 0.12)
    expect_gt(mean(runs[2, ], na.rm = TRUE), 0.3)
  }
})

test_that("the print gives the forecast, in the unit of the prices, and changes nothing", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(sparse_instance(60, 20, 8, 1.2))
  pilot <- cluster_experts(bandit, budget = 800)
  seed <- .Random.seed
  expect_match(printed(pilot), paste("about", count_text(budget_forecast(pilot)), "more queries"))
  expect_identical(.Random.seed, seed)
  priced <- withr::with_seed(2, cluster_experts(bandit, budget = 8, prices = rep(0.01, 20)))
  plain <- withr::with_seed(2, cluster_experts(bandit, budget = 800))
  expect_equal(100 * budget_forecast(priced), budget_forecast(plain))
  expect_match(printed(priced), "more in cost")
})

test_that("a finished run needs nothing more, and a table needs its unread cells", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(sparse_instance(20, 10, 5, 2))
  expect_equal(budget_forecast(cluster_experts(bandit)), 0)
  part <- unwarned(cluster_experts(iris[1:4], budget = 400))
  expect_equal(budget_forecast(part), 200)
  expect_refusal(budget_forecast(part, delta = 0.1), "argument", "no other argument")
  greedy <- method_function(function(query, n, d) query(1:n, 1, 100), "greedy")
  short <- cluster_experts(bandit, method = greedy, budget = 10)
  expect_refusal(budget_forecast(short), "argument", "cannot be forecast")
})

test_that("a print names the few who have no label", {
  withr::local_seed(1)
  means <- outer(rep(0:1, 10), rep(2, 5))
  f <- function(expert, task) replace(rnorm(length(task), means[expert, 1]), expert == 7, NA)
  fit <- suppressMessages(cluster_experts(
    bandit_function(f, 20, 5, 1, missing = "close"),
    budget = 5000
  ))
  expect_match(printed(fit), '"7" is undecided. The undecided lack answers')
})
