test_that("queries and rounds stay within their targets", {
  bandit <- function() bandit_gaussian(sparse_instance(1000, 1000, 100, 1.5, 0.256))
  methods <- list(patient = method_sequential(), hasty = method_sequential(1))
  found <- summary(run_experiment(data.frame(delta = 0.05), bandit, methods, 200, seed = 1))
  expect_lt(found$mean[1], 15000)
  expect_lt(found$mean_rounds[1], 400)
  expect_lt(found$mean[2], 2.5 * found$mean[1])
  expect_lt(found$mean_rounds[2], 60)
})

test_that("the fit carries its evidence, on the task's own scale", {
  withr::local_seed(1)
  inst <- two_groups(c(0, 100, 0), c(0, 110, 0), rep(2:1, 25))
  fit <- cluster_experts(bandit_gaussian(inst, sigma = c(1, 5, 1)))
  expect_identical(fit$task, 2L)
  expect_identical(fit$limits$group, 1:2)
  expect_true(all(fit$limits$lower < c(110, 100) & c(110, 100) < fit$limits$upper))
  expect_identical(unname(fit$groups[fit$representatives]), 1:2)
  experts <- tidy(fit)
  expect_identical(experts$mean > 105, experts$group == 1)
  expect_true(all(experts$draws >= 1 & experts$draws <= experts$queries))
})

test_that("a much better task replaces the first one found", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(two_groups(numeric(50), c(rep(0.4, 49), 2), rep(1:2, 1000)))
  expect_rate_at_most(sum(replicate(50, cluster_experts(bandit)$task) != 50), 50, 0.05)
})

test_that("a spent budget keeps the certified labels, and guesses apart", {
  withr::local_seed(1)
  inst <- sparse_instance(300, 5, 5, 1)
  fit <- cluster_experts(bandit_gaussian(inst), budget = 4000)
  experts <- tidy(fit)
  decided <- !is.na(experts$group)
  expect_identical(fit$status, "budget_spent")
  expect_equal(fit$queries, 4000)
  expect_true(fit$guaranteed && no_wrong_label(fit, inst))
  expect_true(sum(decided) > 50 && sum(!decided) > 50)
  expect_identical(is.na(experts$guess), experts$draws == 0)
  expect_identical(experts$guess[decided], experts$group[decided])
})

test_that("experts who lack the deciding task are tried on another, or left undecided", {
  withr::local_seed(1)
  inst <- two_groups(c(0, 0, 0), c(4, 1, 0), rep(1:2, 20))
  missing <- array(FALSE, c(40, 3))
  missing[1:6, 1] <- TRUE
  missing[5:6, 2] <- TRUE
  fit <- cluster_experts(function_bandit(inst, missing = missing), budget = 1e6)
  expect_identical(fit$status, "data_exhausted")
  expect_identical(unname(which(is.na(fit$groups))), 5:6)
  expect_equal(fit$evidence$task[1:4], rep(2, 4))
  expect_true(no_wrong_label(fit, inst))
  expect_lt(fit$queries, 1e5)
})

test_that("a short last round is spread evenly", {
  withr::local_seed(1)
  inst <- two_groups(rep(0.88, 20), rep(0.52, 20), rep(1:2, c(210, 90)))
  fit <- cluster_experts(bandit_bernoulli(inst), method = method_sequential(1), budget = 12000)
  waiting <- tidy(fit)[is.na(fit$groups), ]
  expect_equal(fit$queries, 12000)
  expect_gt(nrow(waiting), 50)
  expect_gt(min(waiting$draws), 20)
  expect_lt(min(mean(fit$guess != inst$groups), mean(fit$guess == inst$groups)), 0.05)
})
