hard_worlds <- list(
  gaussian = function() bandit_gaussian(sparse_instance(60, 5, 2, 0.5)),
  uniform = function() bandit_uniform(sparse_instance(60, 5, 2, 0.5), 1),
  bernoulli = function() bandit_bernoulli(sparse_instance(60, 5, 2, 0.2, baseline = 0.4)),
  sigmas = function() bandit_gaussian(sparse_instance(30, 4, 4, 1), c(0.5, 2, 10, 100)),
  two = function() bandit_gaussian(sparse_instance(2, 5, 1, 1)),
  three = function() bandit_gaussian(sparse_instance(3, 5, 1, 0.5)),
  one_task = function() bandit_gaussian(sparse_instance(40, 1, 1, 0.3)),
  loner = function() bandit_gaussian(sparse_instance(30, 5, 2, 1, theta = 0.01))
)

test_that("the error rate is at most delta, and every run ends", {
  design <- expand.grid(delta = c(0.5, 0.2, 0.05), world = names(hard_worlds))
  methods <- list(patient = method_sequential(), hasty = method_sequential(1))
  bandit <- function(world) hard_worlds[[world]]()
  found <- summary(run_experiment(design, bandit, methods, 500, seed = 1))
  expect_equal(found$completed, found$runs)
  for (row in seq_len(nrow(found))) {
    expect_rate_at_most(found$wrong[row], 500, found$delta[row])
  }
  # The check has teeth only if errors do occur.
  expect_gt(sum(found$wrong), 100)
})

test_that("one group is split in at most delta of runs", {
  design <- expand.grid(delta = c(0.5, 0.05), n = c(2, 3, 30))
  bandit <- function(n) bandit_gaussian(matrix(0, n, 3))
  found <- summary(run_experiment(design, bandit, replicates = 500, budget = 1e6, seed = 1))
  for (row in seq_len(nrow(found))) {
    expect_rate_at_most(found$wrong[row], 500, found$delta[row])
  }
})

test_that("labels and limits hold when answers go missing because they are low", {
  withr::local_seed(1)
  runs <- replicate(200, {
    inst <- sparse_instance(100, 3, 3, 1)
    honest <- gaussian_answers(inst)
    shy <- function(expert, task) {
      value <- honest(expert, task)
      replace(value, value < -2.2 & expert > 6, NA)
    }
    bandit <- bandit_function(shy, 100, 3, sigma = 1)
    fit <- cluster_experts(bandit, 0.1, unchecked(0.3), 2e4)
    c(is_faultless(fit, inst), sum(!is.na(fit$groups)), sum(is.na(raw_answers(fit)$value)))
  })
  expect_rate_at_most(sum(!runs[1, ]), 200, 0.1)
  # The check has teeth only if experts are labelled, and answers do go missing.
  expect_gt(mean(runs[2, ]), 50)
  expect_gt(mean(runs[3, ]), 10)
})

test_that("extending the budget again and again spends no more delta, and starves nothing", {
  withr::local_seed(1)
  faultless <- replicate(150, {
    inst <- sparse_instance(10, 2, 1, 1)
    bandit <- bandit_gaussian(inst)
    fit <- cluster_experts(bandit, 0.2, budget = 20)
    while (fit$status != "complete" && fit$budget < 2e4) {
      fit <- resume_clustering(fit, bandit, 37)
    }
    expect_identical(fit$status, "complete")
    is_faultless(fit, inst)
  })
  expect_rate_at_most(sum(!faultless), 150, 0.2)
})

test_that("no label comes sooner than its share of delta allows", {
  withr::local_seed(1)
  # An answer at its group's mean is worth gap^2 / 2 in log odds. Each expert needs log(n / delta).
  for (gap in c(0.5, 1)) {
    bandit <- bandit_function(function(expert, task) gap * (expert %% 2), 2000, 1, sigma = 1)
    fit <- suppressMessages(silent_fit(bandit, unchecked(), 0.5, 1e7))
    expect_identical(fit$status, "complete")
    expect_gte(min(fit$queries_by_expert) * gap^2 / 2, log(2000 / 0.5))
  }
})
