read_whole <- function(data, k = 2) unwarned(cluster_experts(data, k = k))
rand_index <- function(fit, truth) partition_scores(unname(fit$groups), as.integer(truth))$ari

test_that("a whole table is read in one round, and the seed changes nothing", {
  fits <- lapply(1:2, function(seed) withr::with_seed(seed, read_whole(iris[1:4], 3)))
  expect_equal(fits[[1]]$rounds, 1)
  expect_identical(fits[[1]]$chances, fits[[2]]$chances)
  expect_gt(rand_index(fits[[1]], iris$Species), 0.9)
})

test_that("a size that all tasks share is a factor, and does not decide the groups", {
  withr::local_seed(1)
  truth <- rep(1:2, 100)
  sizes <- outer(stats::rnorm(200, sd = 4), rep(1, 5))
  fit <- read_whole(sizes + outer(truth, c(2, -2, 0, 1, -1)) + stats::rnorm(1000, sd = 0.5))
  expect_equal(fit$k_table$factors, 1)
  expect_gt(rand_index(fit, truth), 0.95)
  expect_equal(read_whole(outer(truth, rep(2, 5)) + stats::rnorm(1000))$k_table$factors, 0)
})

test_that("a factor does not take the place of a wide table's groups", {
  party <- factor(senate109$members$party)
  fit <- read_whole(senate109$votes)
  expect_gt(rand_index(fit, party), 0.95)
  expect_lt(glance(fit)$expected_wrong, 1)
})

test_that("a copied task counts about once, and a pair alone still sorts the experts", {
  withr::local_seed(1)
  counts <- rowMeans(replicate(10, {
    coins <- coin_table()
    opposite <- replace(1 - coins$data[, 1], 1:8, 0)
    fits <- lapply(list(NULL, coins$data[, 1], opposite), function(more) {
      read_whole(unname(cbind(coins$data, more)))
    })
    c(vapply(fits, misplaced, 0, coins$truth), glance(fits[[2]])$expected_wrong)
  }))
  expect_lt(max(counts[2:3]), 1.4 * counts[1])
  expect_gt(counts[4], counts[2] / 2)

  truth <- rep(0:1, 100)
  pair <- unname(cbind(truth, truth, matrix(stats::rbinom(2000, 1, 0.5), 200)))
  expect_true(same_partition(read_whole(pair), truth))
})

test_that("a rare group and careless respondents are set apart (a rate of 70% would show)", {
  withr::local_seed(1)
  missed <- function(table, k) !sets_apart(read_whole(table$data, k), table$truth)
  expect_rate_at_most(sum(replicate(10, missed(rare_six_table(), 1:4))), 10, 0.1)
  careless <- careless_table()
  expect_lte(misplaced(read_whole(careless$data), careless$truth), 3)
})

test_that("a newcomer comes before the experts who were waiting", {
  withr::local_seed(1)
  for (run in 1:5) {
    fit <- mixed(bandit_replay(senate109$votes[1:101, ]), 1010)
    more <- unwarned(add_experts(fit, bandit_replay(senate109$votes), 30))
    expect_gt(more$queries_by_expert[[102]], 0)
  }
})

test_that("the model of an earlier release predicts its own experts' groups", {
  paths <- Sys.glob(fixture_path("format-[678]", "*mixture-end-fit.rds"))
  expect_gte(length(paths), 8)
  for (path in paths) {
    fit <- readRDS(path)
    found <- unwarned(predict(fit, raw_answers(fit)[c("expert", "task", "value")]))
    sure <- fit$confidence[found$expert] > 0.9
    expect_gt(sum(sure), 5)
    expect_equal(found$guess[sure], unname(fit$groups[found$expert][sure]), label = path)
  }
})

test_that("pass/fail tasks of uneven difficulty do not pass for groups", {
  withr::local_seed(1)
  for (size in list(c(40, 100), c(300, 100))) {
    table <- noisy_copies(coin_rows(1, size[2]), rep(1, size[1]), 0.6)
    expect_equal(cluster_experts(table, k = 1:2)$k, 1)
    expect_warning(
      cluster_experts(table),
      "no better than one",
      class = "banditclust_warning_model"
    )
  }
})

test_that("faint groups on few answers are not called one group, and no groups still are", {
  withr::local_seed(1)
  is_doubted <- function(gap) {
    ease <- rep(rnorm(200, sd = 0.5), each = 300)
    signs <- outer(rep(c(-0.5, 0.5), 150), sample(c(-1, 0, 1), 200, TRUE))
    data <- 1 * (gap * signs + rnorm(6e4) > ease)
    data[runif(6e4) > 0.07] <- NA
    unwarned(cluster_experts(data, budget = 2400))$checks$one_group
  }
  expect_rate_at_most(sum(replicate(15, is_doubted(1.6))), 15, 0.1)
  expect_rate_at_most(sum(!replicate(15, is_doubted(0))), 15, 0.05)
})

test_that("members with heavy tails are not taken for strangers", {
  withr::local_seed(1)
  data <- rep(c(0, 4), 300) + matrix(rnorm(600 * 10), 600) / sqrt(rchisq(600, 4) / 4)
  expect_lte(sum(is.na(unwarned(cluster_experts(data, budget = 3600))$groups)), 3)
})
