# n = 10, d = 4, theta = 0.2, squared gaps 4, 1, 1, 0.
inst <- two_groups(numeric(4), c(1, -2, 0, 1), rep(1:2, c(8, 2)))

test_that("the lower bound matches values worked by hand", {
  # 2 * 4 / (0.2 * 6) * log(1 / 0.06) and 2 * 8 / 4 * log(1 / 0.048)
  bound <- budget_lower_bound(inst, 0.01)
  expect_equal(attr(bound, "terms"), c(search = 18.75607, classify = 12.14622), tolerance = 1e-6)
  expect_equal(c(bound), 18.75607, tolerance = 1e-6)
  expect_equal(c(budget_lower_bound(inst, 0.01, sigma = 2)), 4 * c(bound))
  expect_equal(c(budget_lower_bound(inst, 0.5)), 0)
})

test_that("the upper bound matches values worked by hand", {
  # 4 / (0.2 * 6) * log(100); at s = 1, 4 / 4 * log(100) and 10 / 4 * log(1000)
  bound <- budget_upper_bound(inst, 0.01)
  expect_equal(unname(attr(bound, "terms")), c(15.35057, 4.60517, 17.26939), tolerance = 1e-6)
  expect_equal(c(bound), 37.22513, tolerance = 1e-6)
  expect_identical(attr(bound, "s"), 1L)
  wide <- two_groups(numeric(1000), c(1.1, rep(1, 499), numeric(500)), 1:2)
  expect_identical(attr(budget_upper_bound(wide, 0.01), "s"), 500L)
})

test_that("effective sparsity meets its inequality", {
  withr::local_seed(1)
  expect_identical(effective_sparsity(two_groups(numeric(4), c(3, 2, 2, 0.1), 1:2)), 3L)
  for (case in 1:50) {
    gaps <- sort(rexp(d <- sample(50, 1))^runif(1, 0, 3), decreasing = TRUE)
    s <- effective_sparsity(two_groups(numeric(d), gaps, 1:2))
    expect_lte(sum(gaps^2), sum(1 / seq_len(d)) * s * gaps[s]^2 * (1 + 1e-12))
  }
})

test_that("one group cannot be split at any cost", {
  one <- two_groups(0, 1, c(1, 1))
  expect_equal(
    c(budget_lower_bound(one), budget_upper_bound(one), budget_forecast(one)),
    rep(Inf, 3)
  )
  expect_refusal(budget_forecast(as.matrix(one)), "argument", "inst")
})

test_that("forecasts are within a factor of 2.5 on random instances", {
  withr::local_seed(1)
  for (case in 1:12) {
    d <- round(10^runif(1, 0.5, 2.5))
    shape <- list(
      round(10^runif(1, 1, 2.5)),
      d,
      sample(d, 1),
      2^runif(1, -1, 2),
      runif(1, 0.05, 0.5)
    )
    bandit <- function() bandit_gaussian(do.call(sparse_instance, shape))
    measured <- summary(run_experiment(data.frame(delta = 0.05), bandit, pac_methods, 40))
    forecast <- vapply(
      pac_methods,
      function(method) {
        budget_forecast(do.call(sparse_instance, shape), method = method)
      },
      0
    )
    expect_lt(max(abs(log(forecast / measured$mean_completed))), log(2.5))
  }
})
