three_step_runs <- function(n, d, s, gap, delta, replicates) {
  bandit <- function() bandit_gaussian(sparse_instance(n, d, s, gap))
  design <- data.frame(delta = delta, budget = 2e7)
  run_experiment(design, bandit, method_three_step(), replicates, seed = 1)
}

test_that("mean queries are within 10% of the authors' implementation", {
  first <- summary(three_step_runs(20, 1000, 53, 15 / sqrt(53), 0.8, 1500))
  second <- summary(three_step_runs(50, 500, 10, 5, 0.05, 1500))
  expect_equal(first$mean_completed, 62300, tolerance = 0.1)
  expect_equal(second$mean_completed, 51500, tolerance = 0.1)
  # At delta = 0.8 the authors report errors in up to 2% of runs, and 1% of runs get stuck.
  expect_rate_at_most(first$wrong, 1500, 0.02)
  expect_rate_at_most(first$unfinished, 1500, 0.01)
  expect_rate_at_most(second$wrong + second$unfinished, 1500, 0.01)
})

test_that("the core agrees in distribution with the plain-R version", {
  withr::local_seed(1)
  plain <- replicate(600, simplify = FALSE, {
    plain_three_step(as.matrix(sparse_instance(10, 30, 4, 3)), 0.1, 2e7)$spent
  })
  plain <- do.call(rbind, plain)
  core <- as.data.frame(three_step_runs(10, 30, 4, 3, 0.1, 3000))
  core <- core[core$status == "complete", paste0("queries_", usual_steps)]
  for (step in 1:3) {
    # The costs are discrete, which makes the test conservative. Equal sets of costs are exact.
    expect_gt(suppressWarnings(ks.test(plain[, step], core[[step]])$p.value), 1e-3)
    expect_gt(mean(plain[, step] %in% core[[step]]), 0.98)
  }
})

test_that("an expert who lacks the deciding task stays undecided", {
  withr::local_seed(1)
  inst <- two_groups(c(0, 0), c(0, 4), rep(1:2, 4))
  bandit <- function_bandit(inst, missing = row(as.matrix(inst)) == 5)
  fit <- cluster_experts(bandit, method = method_three_step(), budget = 1e6)
  expect_identical(unname(fit$groups), c(1L, 2L, 1L, 2L, NA, 2L, 1L, 2L))
  expect_identical(fit$status, "data_exhausted")
})

test_that("the reference is the one given, or a table's fullest row", {
  withr::local_seed(1)
  means <- rbind(p = c(0, NA), q = c(1, NA), r = c(0, 0))
  run <- function(...) suppressMessages(find_representatives(bandit_replay(means), ...))
  expect_identical(run()$representatives, c("r", "q"))
  expect_identical(run(reference = "p")$representatives, c("p", "q"))
  expect_refusal(run(reference = "z"), "argument", "unknown id")
})

test_that("the steps chain into a fit with all their accounts", {
  withr::local_seed(1)
  inst <- sparse_instance(12, 20, 5, 4)
  spy <- spy_on(gaussian_answers(inst))
  bandit <- bandit_function(spy$f, 12, 20, sigma = 1)
  pair <- find_representatives(bandit, budget = 1e6)
  expect_setequal(inst$groups[pair$representatives], 1:2)
  task <- find_task(bandit, pair, budget = 1e6)
  expect_equal(summary(inst)$gaps[task$task], 4)
  expect_gt(abs(task$gap), 3 * task$tolerance)
  expect_match(printed(task), "Step 2 .* complete")
  fit <- classify_experts(bandit, task, budget = 1e6)
  expect_true(same_partition(fit, inst))
  expect_equal(fit$queries, nrow(spy$pairs()))
  expect_equal(unname(fit$queries_by_step), c(pair$queries, task$queries, 2 * 11 * task$draws))
  expect_equal(fit$delta, 0.05)
  expect_refusal(classify_experts(bandit, pair, 10), "argument", "Step 1")
})

test_that("a pair from one group ends Step 2 at the budget, and goes no further", {
  withr::local_seed(1)
  bandit <- bandit_gaussian(two_groups(0, 3, c(1, 1, 2)))
  task <- find_task(bandit, 1:2, budget = 1e5)
  expect_identical(task$status, "budget_spent")
  expect_refusal(classify_experts(bandit, task), "argument", "budget_spent")
})
