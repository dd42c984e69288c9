test_that("halving follows its schedule", {
  withr::local_seed(1)
  found <- sequential_halving(
    c(a = 1, b = 5, c = -9, d = 2, e = 3),
    300,
    history = TRUE,
    sigma = 1e-3
  )
  expect_identical(found$best, c(b = 2L))
  expect_identical(found$survivors, list(c(2L, 4L, 5L), c(2L, 5L), 2L))
  expect_equal(unique(found$history$draws), c(20, 33, 50))
  expect_equal(found$queries, 299)
  expect_match(printed(found), "arm 2 after 299 queries in 3 rounds")
  expect_identical(sequential_halving(c(1, 5, -9), 300, absolute = TRUE)$best, 3L)
})

test_that("each round keeps the better half, ties or not", {
  withr::local_seed(1)
  for (case in 1:40) {
    arms <- sample(2:3000, 1)
    means <- matrix(runif(arms))
    bandit <- if (case %% 2 == 0) bandit_gaussian(means) else bandit_bernoulli(means)
    rounds <- sequential_halving(bandit, 12 * arms, history = TRUE)$history
    sound <- vapply(split(rounds, rounds$round), FUN.VALUE = NA, function(round) {
      sum(round$kept) == ceiling(nrow(round) / 2) &&
        min(round$mean[round$kept]) >= max(round$mean[!round$kept])
    })
    expect_true(all(sound))
  }
})

test_that("bad halving arguments are refused", {
  expect_refusal(sequential_halving(1, 10), "argument", "arms")
  expect_refusal(sequential_halving(1:8, 23), "argument", "from 24")
  expect_refusal(sequential_halving(1:8, 99, absolute = NA), "argument", "absolute")
  expect_refusal(plot(sequential_halving(1:8, 99)), "argument", "history")
})
