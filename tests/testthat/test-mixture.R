count_wrong <- function(groups, truth) min(sum(groups != truth), sum(groups == truth))

read_once <- function(table, budget = NULL, ...) {
  cluster_experts(bandit_replay(table), method = method_once(...), budget = budget)
}

noisy_table <- function(inst) as.matrix(inst) + rnorm(length(inst$groups) * length(inst$mu_a))

test_that("no cell is asked twice, even across an extension", {
  withr::local_seed(1)
  spy <- spy_on(gaussian_answers(sparse_instance(50, 40, 10, 2)))
  bandit <- bandit_function(spy$f, 50, 40)
  fit <- cluster_experts(bandit, method = method_once(), budget = 400)
  expect_identical(fit$status, "budget_spent")
  expect_false(anyNA(fit$groups))
  fit <- resume_clustering(fit, bandit, 1e4)
  expect_identical(fit$status, "complete")
  expect_equal(fit$queries, 2000)
  expect_equal(anyDuplicated(spy$pairs()), 0)
})

test_that("ten votes a member sort the Senate", {
  withr::local_seed(1)
  party <- senate109$members$party
  wrong <- replicate(50, {
    groups <- read_once(senate109$votes, 1020)$groups
    count_wrong(groups[party != "Indep"] == 1, party[party != "Indep"] == "D")
  })
  expect_lte(mean(wrong), 3.4)
})

test_that("labels of 95% confidence are right at least 93% of the time", {
  withr::local_seed(1)
  counts <- replicate(40, {
    inst <- sparse_instance(150, 40, 30, runif(30, 0.3, 1.5), theta = 0.35)
    fit <- read_once(noisy_table(inst), 1500)
    sure <- fit$confidence >= 0.95
    c(count_wrong(fit$groups[sure], inst$groups[sure]), sum(sure))
  })
  expect_gt(sum(counts[2, ]), 2000)
  expect_lt(sum(counts[1, ]) / sum(counts[2, ]), 0.07)
})

test_that("scales change nothing, and the ranking gives each gap's direction", {
  withr::local_seed(1)
  table <- noisy_table(two_groups(numeric(8), c(4, -3, 2, 0, 0, 0, 0, 0), rep(1:2, 100)))
  scales <- 2^c(-20, 20, 0, 30, 1:4)
  plain <- withr::with_seed(1, read_once(table, 1000))
  scaled <- withr::with_seed(1, read_once(sweep(table, 2, scales, `*`), 1000))
  expect_identical(scaled$groups, plain$groups)
  expect_identical(scaled$task_ranking$task[1:3], 1:3)
  expect_equal(scaled$task_ranking$gap[1:3] / scales[1:3], c(4, -3, 2), tolerance = 0.2)
})

test_that("constant columns, empty rows and sparse tables are handled", {
  withr::local_seed(1)
  inst <- sparse_instance(200, 150, 150, 4)
  table <- 1 * (noisy_table(inst) > 2)
  table[runif(length(table)) > 0.08] <- NA
  table <- cbind(table, 7, NA)
  table[3, ] <- NA
  fit <- read_once(table)
  expect_identical(fit$status, "data_exhausted")
  expect_equal(fit$queries, sum(!is.na(table)))
  expect_identical(unname(which(is.na(fit$groups))), 3L)
  expect_lte(count_wrong(fit$groups[-3], inst$groups[-3]), 2)
  expect_equal(fit$task_ranking$separation[fit$task_ranking$task == 151], 0, tolerance = 1e-6)
  expect_equal(unname(read_once(matrix(1, 4, 3))$confidence), rep(0.5, 4))
})

test_that("a requested confidence stops the run early", {
  withr::local_seed(1)
  fit <- read_once(noisy_table(sparse_instance(100, 200, 150, 2)), confidence = 0.99)
  expect_identical(fit$status, "complete")
  expect_gte(min(fit$confidence), 0.99)
  expect_lt(fit$queries, 2000)
})

test_that("plain splits are found in small tables, and among many idle tasks", {
  withr::local_seed(1)
  for (shape in list(list(10, 4, 1, 100), list(8, 3, 2, 20), list(100, 20, 1, 8))) {
    exact <- replicate(20, {
      inst <- do.call(sparse_instance, c(shape, theta = 0.4))
      same_partition(read_once(noisy_table(inst)), inst)
    })
    expect_rate_at_most(sum(!exact), 20, 0.05)
  }
})
