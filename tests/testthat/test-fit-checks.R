test_that("understated noise gives a warning and voids the guarantee", {
  withr::local_seed(1)
  bandit <- function_bandit(sparse_instance(40, 5, 3, 1), sd = 2)
  for (method in pac_methods) {
    expect_warning(
      fit <- cluster_experts(bandit, method = method, budget = 1e6),
      class = "banditclust_warning_model"
    )
    expect_false(fit$guaranteed)
    expect_equal(fit$checks$noise_ratio, 2, tolerance = 0.2)
    expect_match(printed(fit), "vary more than sigma allows")
  }
})

test_that("an expert far from both groups is named", {
  withr::local_seed(1)
  means <- matrix(c(rep(0:1, 200), 30), dimnames = list(c(1:400, "{odd}"), NULL))
  expect_warning(fit <- cluster_experts(bandit_gaussian(means)), "{odd}", fixed = TRUE)
  expect_identical(fit$checks$misfits, "{odd}")
})

test_that("sound runs do not fail the checks in 4% of runs", {
  withr::local_seed(1)
  passed <- replicate(150, {
    bandit <- function_bandit(sparse_instance(30, 4, 2, 1.5))
    suppressWarnings(cluster_experts(
      bandit,
      method = method_sequential(1),
      budget = 1e6
    ))$guaranteed
  })
  expect_rate_at_most(sum(!passed), 150, 1e-3)
})

test_that("a print says why a run has stopped with budget left", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(sparse_instance(20, 10, 10, 3))
  fit <- cluster_experts(bandit, method = method_three_step(), budget = 5000)
  expect_lt(fit$queries, 4900)
  expect_match(printed(fit), "budget_spent. The rest of the budget is too little")
  spent <- silent_fit(bandit, method_mixture(), budget = 200)
  expect_match(printed(spent), "budget_spent. The budget ran out.*Next: .*resume_clustering")
})
