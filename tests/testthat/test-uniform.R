test_that("the budget is spread evenly, over whole tasks", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(sparse_instance(10, 20, 20, 3))
  run <- function(budget) cluster_experts(bandit, method = method_uniform(), budget = budget)
  expect_equal(sort(unname(run(75)$queries_by_task)), rep(c(0, 10), c(13, 7)))
  expect_equal(unname(run(630)$queries_by_expert), rep(63, 10))
  expect_equal(run(630)$rounds, 1)
  expect_identical(run(9)$status, "no_split")
})

test_that("its clustering is as tight as that of kmeans() with many starts", {
  withr::local_seed(1)
  ratios <- replicate(40, {
    table <- as.matrix(sparse_instance(40, 30, 10, 1.2, 0.3)) + rnorm(1200)
    fit <- cluster_experts(bandit_replay(table, 1), method = method_uniform(), budget = 1200)
    sum((table - apply(table, 2, ave, fit$groups))^2) / kmeans(table, 2, nstart = 20)$tot.withinss
  })
  expect_lt(mean(ratios), 1.002)
})

test_that("least_budget() finds where the error rate crosses", {
  withr::local_seed(1)
  bandit <- function() bandit_gaussian(sparse_instance(10, 5, 2, 1))
  found <- least_budget(bandit, 0.1, replicates = 200)
  error_at <- function(budget) {
    runs <- run_experiment(data.frame(budget = budget), bandit, method_uniform(), 300)
    mean(!as.data.frame(runs)$correct)
  }
  expect_lte(found$error_rate, 0.1)
  expect_gt(error_at(round(found$budget / 2)), 0.1)
  expect_lt(error_at(found$budget * 2), 0.1)
  expect_identical(least_budget(bandit, 0.1, max_budget = 30)$budget, NA_real_)
})
