test_that("single draws follow their distributions", {
  withr::local_seed(1)
  means <- matrix(c(0.1, 0.2, 0.3, 0.8), 2)
  draws <- function(bandit) query_bandit(bandit, rep(2, 5000), 2)
  expect_gt(ks.test(draws(bandit_gaussian(means, c(1, 3))), "pnorm", 0.8, 3)$p.value, 1e-3)
  expect_gt(ks.test(draws(bandit_uniform(means, 2)), "punif", -1.2, 2.8)$p.value, 1e-3)
  expect_gt(binom.test(sum(draws(bandit_bernoulli(means))), 5000, 0.8)$p.value, 1e-3)
})

test_that("a mean of many draws has the right centre and variance", {
  withr::local_seed(1)
  means <- matrix(0.25, 2048)
  cases <- list(
    list(bandit_gaussian(means, 2), 4),
    list(bandit_bernoulli(means), 3 / 16),
    list(bandit_uniform(means, 3), 3),
    list(
      bandit_replay(data.frame(expert = 1:2048, task = 1, value = rep(c(0, 0, 0, 1), each = 2048))),
      3 / 16
    )
  )
  for (case in cases) {
    for (draws in c(3, 100, 1e10)) {
      rounds <- sequential_halving(case[[1]], 2048 * 11 * draws, history = TRUE)$history
      z <- (rounds$mean[rounds$round == 1] - 0.25) / sqrt(case[[2]] / draws)
      expect_lt(abs(mean(z)), qnorm(1 - 1e-4) / sqrt(2048))
      expect_equal(var(z), 1, tolerance = 0.13)
    }
  }
})

test_that("bad simulated bandits and queries are refused", {
  means <- matrix(0.5, 3, 2, dimnames = list(c("p", "q", "r"), NULL))
  for (sigma in list(0, -1, NA, Inf, "1", c(1, 1, 1))) {
    expect_refusal(bandit_gaussian(means, sigma), "argument", "sigma")
  }
  expect_refusal(bandit_gaussian(means[1, , drop = FALSE]), "argument", "at least two")
  expect_refusal(bandit_gaussian(means * NaN), "argument", "finite")
  expect_refusal(bandit_gaussian(means[c(1, 1), ]), "argument", "repeats")
  expect_refusal(bandit_bernoulli(means * 3), "argument", "probabilities")
  expect_refusal(bandit_uniform(means), "argument", "half_width")
  expect_refusal(query_bandit(bandit_gaussian(means), "z", 1), "argument", "unknown id")
  expect_refusal(query_bandit(bandit_gaussian(means), c("p", "q", "r"), 1:2), "argument")
})

test_that("an edited bandit gives an error, not a crash", {
  bandit <- bandit_gaussian(matrix(0, 3, 2))
  bandit$means <- 1
  expect_refusal(cluster_experts(bandit), "state")
})
