test_that("a fit is the same on one thread as on two", {
  withr::local_seed(1)
  truth <- rep(1:3, 400)
  amounts <- outer(truth, rnorm(20)) + outer(rnorm(1200), runif(20)) + rnorm(24000)
  data <- cbind(amounts, 1 * (amounts[, 1:10] + rnorm(12000) > 0))
  fit_on <- function(threads, budget) {
    withr::local_options(banditclust.threads = threads)
    withr::with_seed(1, unwarned(cluster_experts(data, k = 2:4, budget = budget)))
  }
  expect_identical(fit_on(2, 36000), fit_on(1, 36000))
  expect_identical(fit_on(2, 12000), fit_on(1, 12000))
  expect_refusal(fit_on(0, 36000), "argument", "banditclust.threads")
})

test_that("so are a wide table's fit, a short form's errors, and a batched fit of many experts", {
  on_threads <- function(threads, code) {
    withr::local_options(banditclust.threads = threads)
    withr::with_seed(1, code())
  }
  wide <- function() cluster_experts(outer(1:30 %% 2, rep(1, 1600)) + rnorm(48000))
  expect_identical(on_threads(2, wide), on_threads(1, wide))
  fit <- cluster_experts(senate109$votes[, 1:60])
  form <- function() short_form(fit, 3, table = TRUE)
  expect_identical(on_threads(2, form), on_threads(1, form))
  batched <- function() {
    bandit <- bandit_gaussian(sparse_instance(12000, 20, 10, 2))
    cluster_experts(bandit, method = method_batched(), budget = 8e5)
  }
  expect_identical(on_threads(2, batched), on_threads(1, batched))
})
