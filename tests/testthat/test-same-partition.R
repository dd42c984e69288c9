test_that("partitions match whatever the groups are called", {
  expect_true(same_partition(c(1, 1, 2), c("b", "b", "a")))
  expect_false(same_partition(c(1, 1, 2), c(1, 2, 2)))
  expect_false(same_partition(c(1, 1, 1), c(1, 1, 2)))
  expect_false(same_partition(c(1, NA, 2), c(1, NA, 2)))
})

test_that("names are matched where both sides have them", {
  expect_true(same_partition(c(p = 1, q = 1, r = 2), c(r = 1, p = 2, q = 2)))
  expect_false(same_partition(c(p = 1, q = 1, r = 2), c(1, 2, 2)))
  expect_refusal(same_partition(c(p = 1, q = 2), c(p = 1, z = 2)), "argument", "unknown id")
  expect_refusal(same_partition(1:2, 1:3), "argument")
})

test_that("the scores of a partition agree with their definitions", {
  withr::local_seed(1)
  orders <- expand.grid(rep(list(1:4), 4))
  orders <- orders[apply(orders, 1, anyDuplicated) == 0, ]
  for (case in 1:50) {
    truth <- sample(sample(2:4, 1), 12, TRUE)
    groups <- sample(c(seq_len(sample(4, 1)), NA), 12, TRUE)
    scores <- partition_scores(groups, truth)
    wrong <- apply(orders, 1, function(order) sum(order[groups] != truth, na.rm = TRUE))
    expect_equal(c(scores$misplaced, scores$undecided), c(min(wrong), sum(is.na(groups))))

    paired <- function(labels) c(stats::dist(labels)) %in% 0
    a <- paired(groups)
    b <- paired(truth)
    chance <- mean(a) * mean(b)
    expect_equal(scores$ari, (mean(a & b) - chance) / ((mean(a) + mean(b)) / 2 - chance))
  }
  expect_equal(partition_scores(c(2, 2, 1), c(5, 5, 7))$ari, 1)
})
