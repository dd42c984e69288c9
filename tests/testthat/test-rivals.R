rivals <- list(method_ariu(), method_ariu(0.9), method_acb(), method_acb(0.8, gap = 1))
signs <- function(n, d, k) {
  centres <- 0.5 + Reduce(kronecker, rep(list(rbind(1, c(1, -1))), 3))[1:k, ] / 4
  many_groups(cbind(centres, matrix(0.25, k, d - 8)), rep_len(1:k, n))
}

test_that("the rivals find plain groups", {
  withr::local_seed(1)
  for (method in rivals) {
    for (k in 2:3) {
      inst <- signs(30, 10, k)
      fit <- cluster_experts(bandit_bernoulli(inst), method = method, k = k, budget = 4e4)
      expect_true(same_partition(fit, inst))
      expect_gt(fit$queries, 0.95 * 4e4)
      expect_false(fit$guaranteed)
    }
  }
})

test_that("the rivals label everyone within any budget, price or table", {
  withr::local_seed(1)
  for (case in 1:30) {
    k <- sample(2:5, 1)
    n <- sample(c(k, k + 1, 40), 1)
    d <- sample(c(8, 60), 1)
    prices <- if (case %% 2 == 0) stats::runif(d, 0.1, 1)
    means <- as.matrix(signs(n, d, k))
    table <- replace(1 * (stats::runif(n * d) < means), sample(n * d, n), NA)
    bandit <- if (case %% 3 == 0) bandit_replay(table) else bandit_bernoulli(means)
    budget <- round(100 * 10^stats::runif(1, 0, 3))
    for (method in rivals) {
      fit <- cluster_experts(bandit, method = method, k = k, budget = budget, prices = prices)
      expect_equal(fit$status, "complete")
      expect_lte(fit$cost, budget)
    }
  }
})

test_that("a rival says what it cannot do", {
  bandit <- bandit_gaussian(signs(30, 8, 2))
  for (method in rivals) {
    fit <- cluster_experts(bandit, method = method, budget = 20)
    expect_equal(fit[c("status", "queries")], list(status = "budget_spent", queries = 0))
  }
  expect_error(cluster_experts(bandit, method = method_ariu(), budget = 900), "from 0 to 1")
  expect_refusal(method_ariu(1), "argument", "even")
  expect_refusal(method_acb(gap = 0), "argument", "gap")
})
